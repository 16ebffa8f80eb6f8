/* voxmarch FILE -o OUT.png */
#include "base/report.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/outputs.h"
#include "cli/turntable.h"

static vxm_status render_picture(const arguments *given, vxm_renderer *renderer,
                                 const vxm_scene *scene, vxm_report *report) {
    vxm_image *image = NULL;
    vxm_status status = vxm_render(renderer, scene, &image, report);
    if (status == VXM_OK)
        status = write_picture(given, scene, image, given->output, report);
    vxm_image_destroy(image);
    return status;
}

/* Of a team, only the first member writes anything. */
static bool leads(const arguments *given) {
    return !given->read.team || given->read.team->rank == 0;
}

static vxm_status render_for_leader(const arguments *given, vxm_renderer *renderer,
                                    const vxm_scene *scene, vxm_report *report) {
    vxm_image *unused = NULL;
    vxm_status status = VXM_OK;
    for (int frame = 0; status == VXM_OK && (frame == 0 || frame < given->turntable); frame++) {
        const vxm_scene turned = turntable_scene(scene, frame, given->turntable);
        status = vxm_refine(renderer, &turned, 0, vxm_scene_passes(&turned), &unused, report);
    }
    vxm_image_destroy(unused);
    return status;
}

static vxm_status render(const arguments *given, const video_format *format,
                         const vxm_volume *volume, const vxm_scene *scene, vxm_report *report) {
    vxm_renderer_options options = given->renderer;
    options.only_scene = given->turntable ? NULL : scene;
    vxm_renderer *renderer;
    TRY(vxm_renderer_create(volume, &options, &renderer, report));
    const vxm_status status = !leads(given) ? render_for_leader(given, renderer, scene, report)
                              : given->turntable
                                  ? render_turntable(given, format, renderer, scene, report)
                                  : render_picture(given, renderer, scene, report);
    vxm_renderer_destroy(renderer);
    return status;
}

static vxm_status write_outputs(const arguments *given, const video_format *format,
                                const vxm_volume *volume, vxm_report *report) {
    if (leads(given))
        TRY(check_outputs(given, volume, report));
    vxm_scene scene = given->scene;
    if (given->turntable && given->scene_file && !scene.fit && !isnan(scene.zoom))
        report_note(report, "the scene fixes the camera; to keep everything in view all "
                            "the way round, add --fit");
    TRY(given->turntable ? vxm_scene_resolve_orbit(&scene, volume, report)
                         : vxm_scene_resolve(&scene, volume, report));
    if (given->output)
        TRY(render(given, format, volume, &scene, report));
    if (given->saved_scene && leads(given))
        TRY(vxm_scene_save(given->saved_scene, given->input, &given->read, &scene, report));
    return VXM_OK;
}

vxm_status run_render(const arguments *given, vxm_report *report) {
    if (leads(given))
        TRY(check_outputs(given, NULL, report)); /* so that a mistake shows before the load */
    const video_format *format = NULL;
    if (leads(given) && given->turntable && video_is_named(given->output))
        TRY(video_choose_format(given->output, &format, report));
    vxm_volume *volume;
    TRY(open_input_for_rendering(given, &volume, report));
    const vxm_status status = write_outputs(given, format, volume, report);
    vxm_volume_destroy(volume);
    return status;
}
