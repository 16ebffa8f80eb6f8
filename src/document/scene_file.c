/* Scene files on disk and in PNGs, and how each finds its volumes, masks and tables. */
#include <stdlib.h>
#include <unistd.h>

#include "base/input.h"
#include "base/output.h"
#include "document/document.h"
#include "image/image.h"
#include "scene/light_sets.h"
#include "settings/settings.h"

/* ---- Paths ---- */

enum { PATHS_OF_LAYER = 3 };

bool setting_names_file(const vxm_setting *setting, const char *text) {
    if (!(setting_flags(setting) & PATH) || !*text || strcmp(text, setting->default_text) == 0)
        return false;
    return strcmp(setting->name, "environment") != 0 || environment_is_file(text);
}

char *document_file_at(const vxm_document *document, int index) {
    const int past_layers = index - PATHS_OF_LAYER * document->layer_count;
    char *environment = (char *)document->view.environment;
    if (past_layers >= 0)
        return past_layers == 0 && environment_is_file(environment) ? environment : NULL;
    document_layer *layer = document->layers[index / PATHS_OF_LAYER];
    return (char *[]){layer->path, layer->look.mask,
                      layer->look.label_colors}[index % PATHS_OF_LAYER];
}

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
    text_append(&text, "%.*s", folder_length(path), path);
}

/* From the root, with no link among its folders. A file keeps its own name even if it is a link,
 * since a raw file's name holds its shape. */
static bool make_absolute(const char *given, char absolute[PATH_MAX]) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", (int)length_without_slashes(given), given);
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
    if (is_url(volume) || !path_may_exist(volume) || !make_absolute(volume, to))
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

/* Where the last `count` names of a path start. */
static const char *last_names(const char *path, int count) {
    const char *start = path + strlen(path);
    while (start > path && (start[-1] != '/' || --count > 0))
        start--;
    return start;
}

/* How many of a path's last names reach up to the store that it lies in; 1 if there is none. */
static int names_from_store(const char *path) {
    const char *end = strcasestr(path, ".zarr/");
    int count = 1;
    for (end = end ? end : strcasestr(path, ".n5/"); end && *end; end++)
        count += *end == '/';
    return count;
}

/* A picture tells no more of its folders than it takes to tell its files apart. A part of a store
 * goes with the store's name, and a URL is of use only whole. */
static const char *shortest_name(const vxm_document *document, int index) {
    const char *absolute = document_file_at(document, index), *other;
    int count = absolute ? names_from_store(absolute) : 1;
    for (int i = 0; absolute && (other = document_file_at(document, i)); i++)
        while (strcmp(other, absolute) != 0 &&
               strcmp(last_names(other, count), last_names(absolute, count)) == 0)
            count++;
    return !absolute ? "" : is_url(absolute) ? absolute : last_names(absolute, count);
}

/* ---- Telling a scene file from any other ---- */

typedef enum { NO_SCENE, SCENE_JSON, SCENE_PNG, NO_MEMORY } scene_carrier;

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
    const bool may_be_json = first == '{' || first == '/';
    char *text = may_be_json ? calloc(size + 1, 1) : NULL;
    const bool is_json =
        text && input_read(&file, 0, text, size, NULL) == VXM_OK && has_scene_keys(text);
    input_close(&file);
    if (may_be_json && !text)
        return NO_MEMORY;
    /* We write the chunk first, so it shows even if it cannot be read. */
    const bool is_png = strncmp(head, "\x89PNG", 4) == 0 &&
                        (memmem(head, sizeof head, "Xtvoxmarch", sizeof "Xtvoxmarch") ||
                         png_scene_read(path, &text, NULL) == VXM_OK);
    free(text);
    return is_json ? SCENE_JSON : is_png ? SCENE_PNG : NO_SCENE;
}

bool vxm_is_scene_file(const char *path) {
    const scene_carrier carrier = carrier_of(path);
    return carrier == SCENE_JSON || carrier == SCENE_PNG;
}

/* ---- Writing ---- */

static vxm_status check_no_input(const vxm_document *document, const char *path,
                                 vxm_report *report) {
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode))
        return VXM_OK;
    for (int i = 0; document_file_at(document, i); i++)
        if (is_same_file(path, document_file_at(document, i)))
            return FAIL(report, VXM_ERROR_FILE,
                        "%s: it is an input, which is never overwritten; choose another name",
                        path);
    return VXM_OK;
}

vxm_status vxm_document_check_output(const vxm_document *document, const char *path,
                                     vxm_report *report) {
    TRY(check_no_input(document, path, report));
    for (int i = 0; i < document->layer_count; i++) {
        const layer_data *data = &document->layers[i]->data;
        TRY(vxm_check_output(path, data->volume, report));
        TRY(data->mask ? vxm_check_output(path, data->mask, report) : VXM_OK);
    }
    return document->layer_count > 0 ? VXM_OK : vxm_check_output(path, NULL, report);
}

vxm_status vxm_check_scene_output(const char *path, vxm_report *report) {
    struct stat old;
    if (stat(path, &old) != 0 || !S_ISREG(old.st_mode) || old.st_size == 0 ||
        output_is_in_place(path))
        return VXM_OK;
    const scene_carrier carrier = carrier_of(path);
    if (carrier == NO_MEMORY)
        return FAIL_OUT_OF_MEMORY(report);
    if (carrier != SCENE_JSON)
        return FAIL(report, VXM_ERROR_FILE,
                    "%s: it is not a scene file, so it is never overwritten by one; choose another "
                    "name, or delete it first",
                    path);
    return VXM_OK;
}

/* With its paths from the folder of the file `from`, or as a PNG names them if that is NULL. */
static vxm_status text_of(const vxm_document *document, const char *from, char **text,
                          vxm_report *report) {
    vxm_document *absolute = NULL, *spelt = NULL;
    vxm_status status = vxm_document_copy(document, &absolute, report);
    if (status == VXM_OK)
        status = vxm_document_copy(document, &spelt, report);
    for (int i = 0; status == VXM_OK && !from && document_file_at(document, i); i++) {
        char path[PATH_MAX];
        const char *given = document_file_at(document, i);
        if (*given && !is_url(given) && make_absolute(given, path))
            memcpy(document_file_at(absolute, i), path, strlen(path) + 1);
    }
    for (int i = 0; status == VXM_OK && document_file_at(document, i); i++)
        status =
            from ? relate(document_file_at(document, i), from, document_file_at(spelt, i), report)
                 : join(document_file_at(spelt, i), PATH_MAX, "", shortest_name(absolute, i),
                        report);
    if (status == VXM_OK)
        status = document_to_json(spelt, text, report);
    vxm_document_destroy(absolute);
    vxm_document_destroy(spelt);
    return status;
}

static vxm_status save(const vxm_document *document, const char *path, vxm_report *report) {
    output_file file;
    char *text = NULL;
    TRY(output_open(&file, path, report));
    vxm_status status = text_of(document, file.path, &text, report);
    if (status == VXM_OK)
        status = output_write(&file, text, strlen(text), report);
    free(text);
    return output_close(&file, status, report);
}

vxm_status vxm_document_save(const vxm_document *document, const char *path, vxm_report *report) {
    TRY(check_no_input(document, path, report));
    TRY(vxm_check_scene_output(path, report));
    return report_about(report, save(document, path, report), path);
}

vxm_status vxm_image_attach_document(vxm_image *image, const vxm_document *document,
                                     vxm_report *report) {
    char *text;
    TRY(text_of(document, NULL, &text, report));
    free(image->scene);
    image->scene = text;
    return VXM_OK;
}

/* ---- Reading ---- */

/* A path starts beside the scene file. Those of a PNG may also start in the current folder. */
static vxm_status locate_files(vxm_document *document, const char *folder, bool from_png,
                               vxm_report *report) {
    char *path, beside[PATH_MAX];
    for (int i = 0; (path = document_file_at(document, i)); i++) {
        if (is_url(path) && i < PATHS_OF_LAYER * document->layer_count) {
            document->layers[i / PATHS_OF_LAYER]->has_scene_url = true;
            continue;
        }
        TRY(join(beside, sizeof beside, *path && *path != '/' ? folder : "", path, report));
        if (!from_png || path_may_exist(beside))
            memcpy(path, beside, strlen(beside) + 1);
    }
    return VXM_OK;
}

static vxm_status load(const char *path, vxm_document **document, int *version,
                       vxm_report *report) {
    *document = NULL;
    char *text, real[PATH_MAX], folder[PATH_MAX];
    TRY(png_scene_read(path, &text, report));
    const bool from_png = text != NULL;
    if (!from_png)
        TRY(input_read_text(path, MAX_JSON_BYTES, &text, report));
    struct stat facts;
    const bool is_link = lstat(path, &facts) == 0 && S_ISLNK(facts.st_mode);
    folder_of(is_link && realpath(path, real) ? real : path, folder);
    vxm_status status = vxm_document_create(document, report);
    if (status == VXM_OK)
        status = document_from_json(text, folder, *document, version, report);
    if (status == VXM_OK)
        status = locate_files(*document, folder, from_png, report);
    free(text);
    if (status != VXM_OK) {
        vxm_document_destroy(*document);
        *document = NULL;
    }
    return status;
}

vxm_status vxm_document_load(const char *path, vxm_document **document, vxm_report *report) {
    int version;
    return report_about(report, load(path, document, &version, report), path);
}

/* ---- A vxm_scene, as a document of one scalar layer ---- */

/* The caller destroys the document, even after a failure. */
static vxm_status document_of(const char *volume_path, const vxm_read_options *options,
                              const vxm_scene *scene, vxm_document **document, vxm_report *report) {
    vxm_scene checked;
    TRY(vxm_document_create(document, report));
    TRY(vxm_document_add_file(*document, volume_path, options, report));
    TRY(settings_import(VXM_GROUP_SCENE, scene, &checked, report));
    document_take_scene(*document, 0, &checked);
    (*document)->layers[0]->look.labels = VXM_CHOICE_OFF;
    return VXM_OK;
}

vxm_status vxm_scene_save(const char *path, const char *volume_path,
                          const vxm_read_options *options, const vxm_scene *scene,
                          vxm_report *report) {
    vxm_document *document;
    vxm_status status =
        report_about(report, document_of(volume_path, options, scene, &document, report), path);
    if (status == VXM_OK)
        status = vxm_document_save(document, path, report);
    vxm_document_destroy(document);
    return status;
}

vxm_status vxm_image_attach_scene(vxm_image *image, const char *volume_path,
                                  const vxm_read_options *options, const vxm_scene *scene,
                                  vxm_report *report) {
    vxm_document *document;
    vxm_status status = document_of(volume_path, options, scene, &document, report);
    if (status == VXM_OK)
        status = vxm_image_attach_document(image, document, report);
    vxm_document_destroy(document);
    return status;
}

vxm_status vxm_scene_load(const char *path, char *volume_path, size_t volume_path_size,
                          vxm_read_options *options, vxm_scene *scene, vxm_report *report) {
    vxm_read_options kept;
    vxm_scene loaded;
    TRY(settings_import(VXM_GROUP_READ, options, &kept, report));
    TRY(settings_import(VXM_GROUP_SCENE, scene, &loaded, report));
    vxm_document *document;
    int version = 0;
    const vxm_status loading = load(path, &document, &version, report);
    if (loading != VXM_OK)
        return report_about(report, loading, path);
    const char *own_path = vxm_document_path(document, 0);
    vxm_status status = VXM_OK;
    if (version != 1)
        status = FAIL(report, VXM_ERROR_FORMAT,
                      "it is a scene of version 2, whose layers a vxm_scene cannot hold; open it "
                      "with vxm_document_load");
    else if (is_url(own_path) && !kept.allow_urls)
        status = fail_to_fetch(own_path, report);
    else
        status = join(volume_path, volume_path_size, "", own_path, report);
    if (status == VXM_OK) {
        vxm_read_options *read = &document->layers[0]->source;
        read->map = kept.map;
        read->memory = kept.memory;
        read->team = kept.team;
        read->on_demand = kept.on_demand;
        read->allow_urls = kept.allow_urls;
        loaded = document_layer_scene(document, 0);
        settings_export(read, options);
        settings_export(&loaded, scene);
    }
    vxm_document_destroy(document);
    return report_about(report, status, path);
}
