/* Scene files, on disk and in PNGs: their JSON, whose keys are the names of the settings, and how
 * each finds its volume. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/input.h"
#include "base/numbers.h"
#include "base/output.h"
#include "image/image.h"
#include "settings/settings.h"

/* A new key needs no new version, as an older program names it. A changed meaning does. */
enum { VERSION = 1 };

/* Both structs are whole and checked. */
typedef struct {
    char volume[PATH_MAX]; /* as the file spells it; may be empty */
    vxm_read_options read;
    vxm_scene scene;
} scene_record;

static void *parameters_of(scene_record *record, const vxm_setting *setting) {
    return setting->group == VXM_GROUP_READ ? (void *)&record->read : &record->scene;
}

/* Either may be NULL, for the defaults. */
static vxm_status begin_record(const vxm_read_options *options, const vxm_scene *scene,
                               scene_record *record, vxm_report *report) {
    record->volume[0] = '\0';
    TRY(settings_import(VXM_GROUP_READ, options, &record->read, report));
    return settings_import(VXM_GROUP_SCENE, scene, &record->scene, report);
}

/* ---- Paths ---- */

static vxm_status join(char *path, size_t size, const char *folder, const char *name,
                       vxm_report *report) {
    text_builder text = text_begin(path, size);
    text_append(&text, "%s%s", folder, name);
    if (text.length >= size)
        return FAIL(report, VXM_ERROR_FILE, "the path of %.200s is too long; move it", name);
    return VXM_OK;
}

/* The start of `path` through its last slash, which may be nothing. */
static void folder_of(const char *path, char folder[PATH_MAX]) {
    text_builder text = text_begin(folder, PATH_MAX);
    text_append(&text, "%.*s", (int)(text_file_name(path) - path), path);
}

/* From the root, with no link among its folders. A file keeps its own name even if it is a link,
 * since a raw file's name holds its shape. */
static bool make_absolute(const char *path, char absolute[PATH_MAX]) {
    const char *name = text_file_name(path);
    if (!*name || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return realpath(path, absolute);
    char folder[PATH_MAX], real[PATH_MAX + 1];
    folder_of(path, folder);
    if (!realpath(*folder ? folder : ".", real))
        return false;
    if (real[1])
        memcpy(real + strlen(real), "/", 2);
    return join(absolute, PATH_MAX, real, name, NULL) == VXM_OK;
}

/* The way to `volume` from the folder of the absolute path `from`, or from the root if that is
 * empty, as for a pipe. What is no file stays as it is. */
static vxm_status relate(const char *volume, const char *from, char relative[PATH_MAX],
                         vxm_report *report) {
    char to[PATH_MAX];
    if (access(volume, F_OK) != 0 || !make_absolute(volume, to))
        return join(relative, PATH_MAX, "", volume, report);
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        shared = from[i] == '/' ? i + 1 : shared;
    char ups[PATH_MAX];
    text_builder text = text_begin(ups, sizeof ups);
    for (const char *c = from + shared; *c; c++)
        text_append(&text, "%s", *c == '/' ? "../" : "");
    return join(relative, PATH_MAX, ups, to + shared, report);
}

/* ---- Telling a scene file from any other ---- */

/* By the keys of its outermost object, as no parser takes a damaged file. Much other JSON has a
 * "version", so that alone is not enough. */
static bool has_scene_keys(const char *text) {
    bool has_version = false, has_volume = false;
    int depth = 0, known = 0, unknown = 0;
    for (; *text; text++) {
        depth += (*text == '{' || *text == '[') - (*text == '}' || *text == ']');
        if (*text != '"')
            continue;
        const char *start = ++text;
        for (; *text && *text != '"' && *text != '\n'; text++)
            text += text[0] == '\\' && text[1];
        if (!*text)
            break;
        const char *value = text + 1;
        if (depth != 1 || !text_skip_one_of(&value, ":"))
            continue;
        char key[32];
        snprintf(key, sizeof key, "%.*s", (int)(text - start), start);
        const bool is_version = strcmp(key, "version") == 0 && isdigit(*value & 255);
        const bool is_volume = strcmp(key, "volume") == 0 && *value == '"';
        has_version |= is_version;
        has_volume |= is_volume;
        if (is_version || is_volume || strcmp(key, "layers") == 0 || vxm_setting_find(key))
            known++;
        else
            unknown++;
    }
    return (has_version && has_volume) || ((has_version || has_volume) && known > 2 * unknown);
}

typedef enum { NO_SCENE, SCENE_JSON, SCENE_PNG } scene_carrier;

static scene_carrier carrier_of(const char *path) {
    struct stat facts;
    input_file file;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || /* to open a pipe ends its writer */
        input_open(&file, path, NULL) != VXM_OK)
        return NO_SCENE;
    char head[512] = "";
    input_read(&file, 0, head, min_size(file.size, sizeof head - 1), NULL);
    const char first = head[strspn(head, "\xef\xbb\xbf \t\r\n")];
    const size_t size = min_size(file.size, 1 << 20);
    char *text = first == '{' || first == '/' ? calloc(size + 1, 1) : NULL;
    const bool is_json =
        text && input_read(&file, 0, text, size, NULL) == VXM_OK && has_scene_keys(text);
    input_close(&file);
    /* We write the chunk first, so it shows even if it cannot be read. */
    const bool is_png = strncmp(head, "\x89PNG", 4) == 0 &&
                        (memmem(head, sizeof head, "Xtvoxmarch", sizeof "Xtvoxmarch") ||
                         png_scene_read(path, &text, NULL) == VXM_OK);
    free(text);
    return is_json ? SCENE_JSON : is_png ? SCENE_PNG : NO_SCENE;
}

bool vxm_is_scene_file(const char *path) {
    return carrier_of(path) != NO_SCENE;
}

/* ---- Writing ---- */

/* JSON is UTF-8, and a path is any bytes. Those of another encoding are written as in a URL. */
static json_object *with_volume(json_object *root, const char *path) {
    char printable[PATH_MAX], chars[3 * PATH_MAX];
    vxm_make_printable(memcpy(printable, path, strlen(path) + 1));
    text_builder encoded = text_begin(chars, sizeof chars);
    bool is_utf8 = true;
    for (size_t i = 0; path[i]; i++) {
        const unsigned char byte = (unsigned char)path[i];
        const bool is_stray = byte >= 0x80 && printable[i] == '?';
        text_append(&encoded, is_stray || byte == '%' ? "%%%02X" : "%c", byte);
        is_utf8 &= !is_stray;
    }
    root = json_with(root, "volume", json_object_new_string(is_utf8 ? path : chars));
    return is_utf8 ? root : json_with(root, "volume-encoding", json_object_new_string("percent"));
}

static bool is_left_out(const vxm_setting *setting, const void *parameters) {
    char value[64] = "";
    if (setting_flags(setting) & IF_SET)
        vxm_setting_format(setting, parameters, value, sizeof value);
    return !(setting_flags(setting) & SAVED) || strcmp(value, setting->default_text) == 0;
}

/* The caller frees `*text`. */
static vxm_status scene_to_text(const char *volume, const vxm_read_options *options,
                                const vxm_scene *scene, char **text, vxm_report *report) {
    scene_record record;
    TRY(begin_record(options, scene, &record, report));
    json_object *root = with_volume(
        json_with(json_object_new_object(), "version", json_object_new_int(VERSION)), volume);
    const vxm_setting *setting;
    for (size_t i = 0; (setting = vxm_setting_at(i)); i++) {
        const void *parameters = parameters_of(&record, setting);
        if (!is_left_out(setting, parameters))
            root = json_with(root, setting->name, setting_to_json(setting, parameters));
    }
    *text = json_write(root, true);
    return *text ? VXM_OK : FAIL_OUT_OF_MEMORY(report);
}

static vxm_status check_replaceable(const char *path, const char *volume_path, vxm_report *report) {
    struct stat old, volume;
    if (stat(path, &old) != 0 || !S_ISREG(old.st_mode))
        return VXM_OK;
    if (stat(volume_path, &volume) == 0 && old.st_dev == volume.st_dev &&
        old.st_ino == volume.st_ino)
        return FAIL(report, VXM_ERROR_FILE,
                    "it is the volume, which is never overwritten; choose another name");
    if (old.st_size > 0 && !output_is_in_place(path) && carrier_of(path) != SCENE_JSON)
        return FAIL(report, VXM_ERROR_FILE,
                    "it is not a scene file, so it is never overwritten by one; choose another "
                    "name, or delete it first");
    return VXM_OK;
}

static vxm_status write_scene(output_file *file, const char *volume_path,
                              const vxm_read_options *options, const vxm_scene *scene,
                              vxm_report *report) {
    char volume[PATH_MAX], *text;
    TRY(relate(volume_path, file->path, volume, report));
    TRY(scene_to_text(volume, options, scene, &text, report));
    const vxm_status status = output_write(file, text, strlen(text), report);
    free(text);
    return status;
}

vxm_status vxm_check_scene_output(const char *path, vxm_report *report) {
    return report_about(report, check_replaceable(path, "", report), path);
}

vxm_status vxm_scene_save(const char *path, const char *volume_path,
                          const vxm_read_options *options, const vxm_scene *scene,
                          vxm_report *report) {
    output_file file;
    vxm_status status = check_replaceable(path, volume_path, report);
    if (status == VXM_OK)
        status = output_open(&file, path, report);
    if (status == VXM_OK)
        status =
            output_close(&file, write_scene(&file, volume_path, options, scene, report), report);
    return report_about(report, status, path);
}

vxm_status vxm_image_attach_scene(vxm_image *image, const char *volume_path,
                                  const vxm_read_options *options, const vxm_scene *scene,
                                  vxm_report *report) {
    char absolute[PATH_MAX], *text;
    const char *name =
        text_file_name(make_absolute(volume_path, absolute) ? absolute : volume_path);
    TRY(scene_to_text(name, options, scene, &text, report));
    free(image->scene);
    image->scene = text;
    return VXM_OK;
}

/* ---- Reading ---- */

static vxm_status check_version(const json_object *root, vxm_report *report) {
    const double version = json_number_at(root, "version", NAN);
    if (version > VERSION)
        return FAIL(
            report, VXM_ERROR_FORMAT,
            "it is a scene of version %.15g, and voxmarch %s reads up to version %d; update "
            "voxmarch",
            version, vxm_version(), VERSION);
    if (version != VERSION)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "it lacks \"version\": %d, so it is no scene file; save one with voxmarch",
                    VERSION);
    return VXM_OK;
}

static vxm_status read_volume(const json_object *root, json_object *value, scene_record *record,
                              vxm_report *report) {
    const char *encoding = json_text(root, "volume-encoding", NULL);
    if (encoding && strcmp(encoding, "percent") != 0)
        return FAIL(report, VXM_ERROR_FORMAT, "\"volume-encoding\" can only be \"percent\"");
    const char *given = json_text(root, "volume", "");
    text_builder path = text_begin(record->volume, sizeof record->volume);
    for (const char *c = given; *c; c++) {
        const bool is_code = encoding && *c == '%' && isxdigit(c[1] & 255) && isxdigit(c[2] & 255);
        text_append(&path, "%c", is_code ? (int)strtol((char[3]){c[1], c[2]}, NULL, 16) : *c);
        c += is_code ? 2 : 0;
    }
    if (!json_object_is_type(value, json_type_string) || strlen(record->volume) != path.length ||
        strlen(given) != (size_t)json_object_get_string_len(value))
        return FAIL(report, VXM_ERROR_FORMAT, "\"volume\" is not a path; correct it");
    return VXM_OK;
}

static vxm_status read_setting(const char *key, json_object *value, const char *folder,
                               scene_record *record, vxm_report *report) {
    const vxm_setting *setting = vxm_setting_find(key);
    if (!setting)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "the key \"%.80s\" is unknown to voxmarch %s; correct or remove it (the keys "
                    "are the flags of voxmarch --help), or update voxmarch",
                    key, vxm_version());
    if (!(setting_flags(setting) & SAVED))
        return FAIL(report, VXM_ERROR_FORMAT,
                    "the key \"%s\" is about the machine, not the picture; give it as `%s`", key,
                    key);
    return setting_from_json(setting, parameters_of(record, setting), value, folder, report);
}

/* Replaces every setting that is saved. `folder` is where the path of a transfer function starts.
 */
static vxm_status read_record(json_object *root, const char *folder, scene_record *record,
                              vxm_report *report) {
    TRY(check_version(root, report));
    const vxm_setting *setting;
    for (size_t i = 0; (setting = vxm_setting_at(i)); i++)
        if (setting_flags(setting) & SAVED)
            vxm_setting_parse(setting, parameters_of(record, setting), setting->default_text, NULL);
    json_object *tf; /* comes first, as a Slicer file brings lighting that other keys override */
    if (json_object_object_get_ex(root, "tf", &tf))
        TRY(read_setting("tf", tf, folder, record, report));
    json_object_object_foreach(root, key, value) {
        if (strcmp(key, "volume") == 0)
            TRY(read_volume(root, value, record, report));
        else if (strcmp(key, "version") != 0 && strcmp(key, "tf") != 0 &&
                 strcmp(key, "volume-encoding") != 0)
            TRY(read_setting(key, value, folder, record, report));
    }
    return VXM_OK;
}

static vxm_status load(const char *path, char *volume_path, size_t volume_path_size,
                       scene_record *record, vxm_report *report) {
    char *text, real[PATH_MAX], folder[PATH_MAX];
    TRY(png_scene_read(path, &text, report));
    const bool from_png = text != NULL;
    if (!from_png)
        TRY(input_read_text(path, MAX_JSON_BYTES, &text, report));
    struct stat facts;
    const bool is_link = lstat(path, &facts) == 0 && S_ISLNK(facts.st_mode);
    folder_of(is_link && realpath(path, real) ? real : path, folder);
    json_object *root = NULL;
    vxm_status status = json_parse(text, &root, report);
    if (status == VXM_OK)
        status = read_record(root, folder, record, report);
    json_object_put(root);
    free(text);
    TRY(status == VXM_ERROR_ARGUMENT ? VXM_ERROR_FORMAT : status);
    /* A path starts beside the scene file. A PNG's volume may also be in the current folder. */
    const char *name = record->volume;
    TRY(join(volume_path, volume_path_size, *name && *name != '/' ? folder : "", name, report));
    if (from_png && access(volume_path, F_OK) != 0)
        return join(volume_path, volume_path_size, "", name, report);
    return VXM_OK;
}

vxm_status vxm_scene_load(const char *path, char *volume_path, size_t volume_path_size,
                          vxm_read_options *options, vxm_scene *scene, vxm_report *report) {
    scene_record record;
    TRY(begin_record(options, scene, &record, report));
    TRY(report_about(report, load(path, volume_path, volume_path_size, &record, report), path));
    settings_export(&record.read, options);
    settings_export(&record.scene, scene);
    return VXM_OK;
}
