#include "cli/outputs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/terminal.h"
#include "cli/video.h"

static bool is_same_file(const char *path, const char *other) {
    struct stat a, b;
    return other && stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* --tf may be FILE:NAME, with colons in either part. */
static bool is_transfer_file(const char *path, const char *transfer_text) {
    char file[PATH_MAX];
    snprintf(file, sizeof file, "%s", transfer_text ? transfer_text : "");
    for (char *colon; !is_same_file(path, file); *colon = '\0')
        if (!(colon = strrchr(file, ':')))
            return false;
    return true;
}

static vxm_status check_path(const char *path, const arguments *given, const vxm_volume *volume,
                             vxm_report *report) {
    if (is_same_file(path, given->input) || is_same_file(path, given->scene_file) ||
        is_transfer_file(path, given->transfer_text))
        return fail(report, VXM_ERROR_FILE,
                    "%s: it is an input, which is never overwritten; choose another name", path);
    return vxm_check_output(path, volume, report);
}

/* From the name's last dot, or the empty string at its end. */
static const char *ending_of(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : path + strlen(path);
}

void name_frame(const arguments *given, int frame, char path[PATH_MAX]) {
    const char *name = given->output, *mark = strrchr(name, '%');
    char *after = NULL;
    const long width = mark ? strtol(mark + 1, &after, 10) : 0;
    if (after && *after == 'd' && !strchr(after, '/') && width >= 0 && width < 10) {
        snprintf(path, PATH_MAX, "%.*s%0*d%s", (int)(mark - name), name, (int)width, frame,
                 after + 1);
        return;
    }
    const char *ending = ending_of(name);
    const int digits = snprintf(NULL, 0, "%03d", given->turntable - 1);
    const bool is_folder = ending > name && ending[-1] == '/';
    snprintf(path, PATH_MAX, "%.*s%s%0*d%s", (int)(ending - name), name, is_folder ? "" : "_",
             digits, frame, *ending ? ending : ".png");
}

static vxm_status check_frames(const arguments *given, const vxm_volume *volume,
                               vxm_report *report) {
    for (int frame = 0; frame < given->turntable; frame++) {
        char path[PATH_MAX];
        name_frame(given, frame, path);
        if (frame == 0 || access(path, F_OK) == 0)
            TRY(check_path(path, given, volume, report));
    }
    return VXM_OK;
}

static vxm_status check_pictures(const arguments *given, const vxm_volume *volume,
                                 vxm_report *report) {
    const char *path = given->output, *ending = ending_of(path);
    if (given->turntable && video_is_named(path)) {
        TRY(check_path(path, given, volume, report));
        return video_check(path, report);
    }
    TRY(given->turntable ? check_frames(given, volume, report)
                         : check_path(path, given, volume, report));
    if (*ending && strcasecmp(ending, ".png") != 0)
        return fail(report, VXM_ERROR_ARGUMENT, "%s: pictures are PNG; end the name with .png%s",
                    path, video_is_named(path) ? ", or add --turntable N for a video" : "");
    return VXM_OK;
}

vxm_status check_outputs(const arguments *given, const vxm_volume *volume, vxm_report *report) {
    const char *scene = given->saved_scene;
    if (given->output)
        TRY(check_pictures(given, volume, report));
    if (!scene)
        return VXM_OK;
    if (given->output && (strcmp(scene, given->output) == 0 || is_same_file(scene, given->output)))
        return fail(report, VXM_ERROR_ARGUMENT, "-o and --save-scene need different names");
    return check_path(scene, given, volume, report);
}

vxm_status write_picture(const arguments *given, const vxm_scene *scene, vxm_image *image,
                         const char *path, vxm_report *report) {
    TRY(vxm_image_attach_scene(image, given->input, &given->read, scene, report));
    return vxm_image_write_png(image, path, report);
}
