/* Scene files on disk and in PNGs, and how each finds its volume. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/input.h"
#include "base/json.h"
#include "base/numbers.h"
#include "image/image.h"
#include "image/png_scene.h"
#include "scene/scene_json.h"
#include "settings/settings.h"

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

/* The way to `volume` from the folder of `scene_path`, or from the root if that is empty, as for
 * a pipe. What is no file stays as it is. */
static vxm_status relate(const char *volume, const char *scene_path, char relative[PATH_MAX],
                         vxm_report *report) {
    char from[PATH_MAX], to[PATH_MAX];
    if (access(volume, F_OK) != 0 || !make_absolute(volume, to))
        return join(relative, PATH_MAX, "", volume, report);
    if (!*scene_path || !make_absolute(scene_path, from))
        return join(relative, PATH_MAX, "", to, report);
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        shared = from[i] == '/' ? i + 1 : shared;
    char ups[PATH_MAX];
    text_builder text = text_begin(ups, sizeof ups);
    for (const char *c = from + shared; *c; c++)
        text_append(&text, "%s", *c == '/' ? "../" : "");
    return join(relative, PATH_MAX, ups, to + shared, report);
}

typedef enum { NO_SCENE, SCENE_JSON, SCENE_PNG } scene_carrier;

static scene_carrier carrier_of_open(const char *path, const input_file *file) {
    char head[512] = "";
    input_read(file, 0, head, min_size(file->size, sizeof head - 1), NULL);
    if (strncmp(head, "\x89PNG", 4) == 0) {
        /* We write the chunk first, so it shows even if it cannot be read. */
        char *text = NULL;
        const bool carries = memmem(head, sizeof head, "Xtvoxmarch", sizeof "Xtvoxmarch") ||
                             png_scene_read(path, &text, NULL) == VXM_OK;
        free(text);
        return carries ? SCENE_PNG : NO_SCENE;
    }
    const char first = head[strspn(head, "\xef\xbb\xbf \t\r\n")];
    const size_t size = min_size(file->size, 1 << 20);
    char *text = first == '{' || first == '/' ? calloc(size + 1, 1) : NULL;
    const bool matches =
        text && input_read(file, 0, text, size, NULL) == VXM_OK && scene_json_matches(text);
    free(text);
    return matches ? SCENE_JSON : NO_SCENE;
}

static scene_carrier carrier_of(const char *path) {
    struct stat facts;
    input_file file;
    /* Even to open a pipe would end its writer. */
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) ||
        input_open(&file, path, NULL) != VXM_OK)
        return NO_SCENE;
    const scene_carrier carrier = carrier_of_open(path, &file);
    input_close(&file);
    return carrier;
}

bool vxm_is_scene_file(const char *path) {
    return carrier_of(path) != NO_SCENE;
}

static vxm_status check_replaceable(const char *path, const char *volume_path, vxm_report *report) {
    struct stat old, volume;
    if (stat(path, &old) != 0 || !S_ISREG(old.st_mode))
        return VXM_OK;
    if (stat(volume_path, &volume) == 0 && old.st_dev == volume.st_dev &&
        old.st_ino == volume.st_ino)
        return FAIL(report, VXM_ERROR_FILE,
                    "it is the volume, which is never overwritten; choose another name");
    if (old.st_size > 0 && !is_written_directly(path) && carrier_of(path) != SCENE_JSON)
        return FAIL(report, VXM_ERROR_FILE,
                    "it is not a scene file, so it is never overwritten by one; choose another "
                    "name, or delete it first");
    return VXM_OK;
}

static vxm_status record_to_text(const vxm_read_options *options, const vxm_scene *scene,
                                 scene_record *record, char **text, vxm_report *report) {
    TRY(settings_import(VXM_GROUP_READ, options, &record->read, report));
    TRY(settings_import(VXM_GROUP_SCENE, scene, &record->scene, report));
    return scene_to_json(record, text, report);
}

static vxm_status write_scene(output_file *file, const char *volume_path,
                              const vxm_read_options *options, const vxm_scene *scene,
                              vxm_report *report) {
    scene_record record;
    char *text;
    TRY(relate(volume_path, file->path, record.volume, report));
    TRY(record_to_text(options, scene, &record, &text, report));
    const vxm_status status = output_write(file, text, strlen(text), report);
    free(text);
    return status;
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
    scene_record record;
    TRY(join(record.volume, sizeof record.volume, "", name, report));
    TRY(record_to_text(options, scene, &record, &text, report));
    free(image->scene);
    image->scene = text;
    return VXM_OK;
}

/* A path starts beside the scene file. A PNG's volume may also be in the current folder. */
static vxm_status locate_volume(const char *stored, const char *folder, bool from_png, char *path,
                                size_t size, vxm_report *report) {
    TRY(join(path, size, *stored && *stored != '/' ? folder : "", stored, report));
    if (from_png && access(path, F_OK) != 0)
        return join(path, size, "", stored, report);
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
    const vxm_status status = scene_from_json(text, folder, record, report);
    free(text);
    TRY(status);
    return locate_volume(record->volume, folder, from_png, volume_path, volume_path_size, report);
}

vxm_status vxm_scene_load(const char *path, char *volume_path, size_t volume_path_size,
                          vxm_read_options *options, vxm_scene *scene, vxm_report *report) {
    scene_record record;
    TRY(settings_import(VXM_GROUP_READ, options, &record.read, report));
    TRY(settings_import(VXM_GROUP_SCENE, scene, &record.scene, report));
    TRY(report_about(report, load(path, volume_path, volume_path_size, &record, report), path));
    settings_export(&record.read, options);
    settings_export(&record.scene, scene);
    return VXM_OK;
}
