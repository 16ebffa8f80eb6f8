/* voxmarch FILE -o OUT.png */
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "cli/commands.h"
#include "cli/input.h"
#include "cli/terminal.h"

static bool is_same_file(const char *path, const char *other) {
    struct stat a, b;
    return other && stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* Before the load, so that a mistake shows at once. */
static vxm_status check_output(const arguments *given, vxm_report *report) {
    const char *path = given->output, *dot = strrchr(path, '.');
    if (is_same_file(path, given->input) || is_same_file(path, given->transfer_text))
        return fail(report, VXM_ERROR_FILE,
                    "%s: it is an input, which is never overwritten; choose another name", path);
    TRY(vxm_check_output(path, NULL, report));
    if (dot && !strchr(dot, '/') && strcasecmp(dot, ".png") != 0)
        return fail(report, VXM_ERROR_ARGUMENT, "%s: pictures are PNG; end the name with .png",
                    path);
    return VXM_OK;
}

static vxm_status render_to_file(const arguments *given, const vxm_volume *volume,
                                 vxm_report *report) {
    TRY(vxm_check_output(given->output, volume, report));
    vxm_renderer_options options = given->renderer;
    options.only_scene = &given->scene;
    vxm_renderer *renderer;
    TRY(vxm_renderer_create(volume, &options, &renderer, report));
    vxm_image *image = NULL;
    vxm_status status = vxm_render(renderer, &given->scene, &image, report);
    if (status == VXM_OK)
        status = vxm_image_write_png(image, given->output, report);
    vxm_image_destroy(image);
    vxm_renderer_destroy(renderer);
    return status;
}

vxm_status run_render(const arguments *given, vxm_report *report) {
    TRY(check_output(given, report));
    vxm_volume *volume;
    TRY(open_input_for_rendering(given, &volume, report));
    const vxm_status status = render_to_file(given, volume, report);
    vxm_volume_destroy(volume);
    return status;
}
