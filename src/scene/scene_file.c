/* Scene files on disk and in PNGs, and how each finds its volume. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/input.h"
#include "base/json.h"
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

/* The way to `volume` from the folder of `scene_path`. What is no file stays as it is. */
static vxm_status relate(const char *volume, const char *scene_path, char relative[PATH_MAX],
                         vxm_report *report) {
    char from[PATH_MAX], to[PATH_MAX];
    if (access(volume, F_OK) != 0 || !make_absolute(volume, to) ||
        !(realpath(scene_path, from) || make_absolute(scene_path, from)))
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

static vxm_status record_to_text(const vxm_read_options *options, const vxm_scene *scene,
                                 scene_record *record, char **text, vxm_report *report) {
    TRY(settings_import(VXM_GROUP_READ, options, &record->read, report));
    TRY(settings_import(VXM_GROUP_SCENE, scene, &record->scene, report));
    return scene_to_json(record, text, report);
}

static vxm_status save(const char *path, const char *volume_path, const vxm_read_options *options,
                       const vxm_scene *scene, vxm_report *report) {
    struct stat old, volume;
    if (stat(path, &old) == 0 && stat(volume_path, &volume) == 0 && old.st_dev == volume.st_dev &&
        old.st_ino == volume.st_ino)
        return FAIL(report, VXM_ERROR_FILE,
                    "it is the volume, which is never overwritten; choose another name");
    scene_record record;
    char *text;
    TRY(relate(volume_path, path, record.volume, report));
    TRY(record_to_text(options, scene, &record, &text, report));
    output_file file;
    vxm_status status = output_open(&file, path, report);
    if (status == VXM_OK)
        status = output_close(&file, output_write(&file, text, strlen(text), report), report);
    free(text);
    return status;
}

vxm_status vxm_scene_save(const char *path, const char *volume_path,
                          const vxm_read_options *options, const vxm_scene *scene,
                          vxm_report *report) {
    return report_about(report, save(path, volume_path, options, scene, report), path);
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
