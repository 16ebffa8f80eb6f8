#include "cli/outputs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output.h"
#include "cli/terminal.h"

/* From the name's last dot, or the empty string at its end. */
static const char *ending_of(const char *path) {
    const char *dot = strrchr(text_file_name(path), '.');
    return dot ? dot : path + strlen(path);
}

/* --tf may be FILE:NAME, with colons in either part. */
static bool is_transfer_file(const char *path, const char *transfer_text) {
    char file[PATH_MAX];
    snprintf(file, sizeof file, "%s", transfer_text);
    for (char *colon; !is_same_file(path, file); *colon = '\0')
        if (!(colon = strrchr(file, ':')))
            return false;
    return true;
}

/* It must be writable, and no volume, mask, table, scene or preset that is read. */
static vxm_status check_path(const char *path, const arguments *given, vxm_report *report) {
    bool is_input = given->scene_file && is_same_file(path, given->scene_file);
    for (int i = 0; i < given->flag_count; i++)
        is_input |= given->flags[i].setting->kind == VXM_KIND_TRANSFER &&
                    is_transfer_file(path, given->flags[i].value);
    char key[VXM_PATH_SIZE];
    for (const char *rest = given->keys; next_key_path(&rest, key);)
        is_input |= is_same_file(path, key);
    if (is_input)
        return FAIL(report, VXM_ERROR_FILE,
                    "%s: it is an input, which is never overwritten; choose another name", path);
    return vxm_document_check_output(given->document, path, report);
}

static bool is_device(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISCHR(facts.st_mode);
}

static bool is_terminal(const char *path) {
    output_file file;
    if (!is_device(path) || output_open(&file, path, NULL) != VXM_OK)
        return false;
    const bool terminal = isatty(file.descriptor);
    output_close(&file, VXM_CANCELLED, NULL);
    return terminal;
}

vxm_status check_binary_output(const arguments *given, vxm_report *report) {
    const char *path = given->output;
    TRY(check_path(path, given, report));
    /* mpirun forwards standard output through a terminal of its own, wherever that then goes. */
    if (!given->team && is_terminal(path))
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "%s: it is a terminal, which cannot show binary data; redirect it to a file or "
                    "a pipe",
                    path);
    if (is_same_file(path, "/dev/stderr") && output_is_in_place(path))
        terminal_silence();
    return VXM_OK;
}

/* Whether writing both would lose or mix them. `other` may be NULL. */
static bool collides(const char *path, const char *other) {
    return other && !is_device(other) &&
           (is_same_file(other, path) ||
            strcmp(output_locate(other).path, output_locate(path).path) == 0);
}

/* For a picture, a frame or a video. */
static vxm_status check_image_path(const char *path, const arguments *given, vxm_report *report) {
    TRY(check_path(path, given, report));
    if (collides(path, given->saved_scene))
        return FAIL(report, VXM_ERROR_ARGUMENT, "-o and --save-scene need different names");
    if (collides(path, given->measurements))
        return FAIL(report, VXM_ERROR_ARGUMENT, "-o and --measurements need different names");
    return VXM_OK;
}

static vxm_status check_frames(const arguments *given, const vxm_film *film, vxm_report *report) {
    char path[VXM_PATH_SIZE];
    vxm_film_picture_path(film, given->output, 0, path);
    if (output_is_in_place(given->output) || output_locate(path).is_descriptor)
        return FAIL(
            report, VXM_ERROR_ARGUMENT,
            "%s: numbered frames cannot go to a descriptor, a device or a pipe; name files, "
            "such as turn.png, or a video, such as turn.mp4",
            given->output);
    const char *scene = given->saved_scene ? text_file_name(given->saved_scene) : "";
    for (int frame = 0; frame < (film ? vxm_film_length(film) : 1); frame++) {
        vxm_film_picture_path(film, given->output, frame, path);
        if (frame == 0 || access(path, F_OK) == 0 || strcmp(text_file_name(path), scene) == 0)
            TRY(check_image_path(path, given, report));
    }
    return VXM_OK;
}

static vxm_status check_images(const arguments *given, const vxm_film *film, vxm_report *report) {
    const char *path = given->output, *ending = ending_of(path);
    const bool is_video = makes_film(given) && vxm_is_video_path(path);
    const bool is_numbered = makes_film(given) && !is_video;
    TRY(is_numbered ? check_frames(given, film, report) : check_image_path(path, given, report));
    const bool is_tiff = text_ends_with(path, ".tif") || text_ends_with(path, ".tiff");
    if (is_tiff && is_numbered)
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "%s: numbered pictures are PNG; end the name with .png", path);
    if (!is_video && !is_tiff && *ending && strcasecmp(ending, ".png") != 0)
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "%s: pictures are PNG or TIFF; end the name with .png or .tif%s", path,
                    vxm_is_video_path(path) ? ", or add --frames all or --turntable N for a video"
                                            : "");
    return is_numbered ? VXM_OK : check_binary_output(given, report);
}

/* The flag may be taken for a switch, and the scan after it must not be lost. */
static vxm_status check_table(const arguments *given, vxm_report *report) {
    const char *path = given->measurements, *ending = ending_of(path);
    TRY(check_path(path, given, report));
    if (collides(path, given->saved_scene))
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "--measurements and --save-scene need different names");
    if (strcasecmp(ending, ".csv") != 0 && !output_is_in_place(path))
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "%s: measurements are CSV; end the name with .csv, or give - to print them",
                    path);
    return VXM_OK;
}

vxm_status check_outputs(const arguments *given, const vxm_film *film, vxm_report *report) {
    const char *scene = given->saved_scene;
    if (!writes_outputs(given))
        return VXM_OK;
    if (given->output)
        TRY(check_images(given, film, report));
    if (given->measurements)
        TRY(check_table(given, report));
    if (!scene)
        return VXM_OK;
    TRY(check_path(scene, given, report));
    return vxm_check_scene_output(scene, report);
}
