#include "render/renderer.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/machine.h"
#include "base/numbers.h"
#include "base/report.h"
#include "figure/overlay.h"
#include "image/image.h"
#include "render/choice.h"
#include "render/passes.h"
#include "scene/scene.h"
#include "settings/settings.h"
#include "volume/volume.h"

static void name_device(vxm_renderer *renderer) {
    memcpy(renderer->device, renderer->bricks.holder->device, sizeof renderer->device);
}

vxm_status vxm_renderer_create(const vxm_volume *volume, const vxm_renderer_options *options,
                               vxm_renderer **renderer, vxm_report *report) {
    *renderer = calloc(1, sizeof **renderer);
    if (!*renderer)
        return FAIL_OUT_OF_MEMORY(report);
    vxm_renderer *created = *renderer;
    created->volume = volume;
    created->process = getpid();
    vxm_status status = settings_import(VXM_GROUP_RENDERER, options, &created->options, report);
    if (status == VXM_OK)
        status = start_chosen_backend(volume, &created->options, &created->bricks, report);
    if (status == VXM_OK)
        name_device(created);
    created->options.only_scene = NULL; /* the caller may free it now */
    if (status != VXM_OK) {
        free(created);
        *renderer = NULL;
    }
    return status;
}

vxm_status renderer_check_process(const vxm_renderer *renderer, vxm_report *report) {
    if (renderer->process == getpid())
        return VXM_OK;
    return FAIL(report, VXM_ERROR_UNAVAILABLE,
                "this renderer belongs to the process that this one was forked from; create "
                "another after the fork");
}

void vxm_renderer_destroy(vxm_renderer *renderer) {
    /* What is on the GPU is the parent's to free. */
    if (renderer &&
        (renderer->process == getpid() || vxm_renderer_backend(renderer) == VXM_BACKEND_CPU))
        stop_backend(&renderer->bricks);
    free(renderer);
}

vxm_backend vxm_renderer_backend(const vxm_renderer *renderer) {
    return renderer->bricks.holder->does->kind;
}

const char *vxm_renderer_device(const vxm_renderer *renderer) {
    return renderer->device;
}

bool vxm_renderer_streams(const vxm_renderer *renderer) {
    return renderer->bricks.grid.slots < renderer->bricks.grid.count;
}

uint64_t vxm_renderer_bytes_loaded(const vxm_renderer *renderer) {
    return renderer->bricks.bytes_loaded;
}

static vxm_status refuse_light(const vxm_renderer *renderer, const vxm_scene *scene,
                               vxm_report *report) {
    const bool shared = renderer->volume->team.size > 1;
    const bool on_gpu = vxm_renderer_backend(renderer) == VXM_BACKEND_GPU;
    return FAIL(report, shared ? VXM_ERROR_UNAVAILABLE : VXM_ERROR_MEMORY,
                "%s needs the whole volume at once, and this one is %s; use `shade=phong` with "
                "another mode%s",
                scene->mode == VXM_PATH ? "`mode=path`" : "`shade=soft`",
                shared   ? "shared among processes"
                : on_gpu ? "too large for the GPU"
                         : "too large for `memory`",
                !shared && on_gpu && !renderer->volume->paged ? ", or `backend=cpu`" : "");
}

/* Brings the backend up to date with a scene, and describes a pass for it to run. */
static vxm_status prepare(vxm_renderer *renderer, const vxm_scene *scene, render_pass *pass,
                          vxm_report *report) {
    residency *bricks = &renderer->bricks;
    backend *holder = bricks->holder;
    if (!bricks->grid.whole && bricks->grid.margin < brick_margin_for(scene->step))
        TRY(residency_plan(bricks, brick_margin_for(scene->step), report));
    const uint64_t maps_before = renderer->table.shape_number;
    if (table_update(&renderer->table, renderer->volume, scene))
        renderer->table_is_set = false;
    if (renderer->table.shape_number != maps_before)
        residency_forget_maps(bricks);
    pass->bricks = bricks;
    pass->source = (frame_source){renderer->volume, scene, &renderer->table, holder->fetch};
    pass->plain = renderer->options.plain;
    TRY(describe_frame(&pass->source, &pass->frame, report));
    const bool all_is_cut = cuts_leave_nothing(&pass->frame.bounds);
    if (all_is_cut && !renderer->all_is_cut)
        report_note(report,
                    "nothing of the volume is left after `crop` and `clip`; a plane A,B,C,D "
                    "keeps the points of the world where Ax + By + Cz is at most D");
    renderer->all_is_cut = all_is_cut;
    const march_style style = pass->frame.style;
    if (!bricks->grid.whole && (style.mode == MARCH_PATH || style.lighting == LIGHT_SOFT))
        return refuse_light(renderer, scene, report);
    if (!renderer->table_is_set && holder->does->set_table)
        TRY(holder->does->set_table(holder, &renderer->table, report));
    renderer->table_is_set = true;
    return VXM_OK;
}

static vxm_status wait_for(backend *self, vxm_report *report) {
    return self->does->wait ? self->does->wait(self, report) : VXM_OK;
}

vxm_status renderer_run(vxm_renderer *renderer, const vxm_scene *scene, int first, int end,
                        film_target target, vxm_report *report) {
    enum { PASSES_IN_FLIGHT = 8 }; /* few enough that progress and cancelling keep up with a GPU */
    const int passes = scene_passes(scene), pixels = scene->size[0] * scene->size[1];
    const bool follows = first == renderer->passes_done && pixels == renderer->pixels_summed;
    if (first >= end || end > passes || (first != 0 && !follows))
        return FAIL(
            report, VXM_ERROR_ARGUMENT,
            "passes %d up to %d do not follow the %d of %d that are done; start again from 0",
            first, end, renderer->passes_done, passes);
    render_pass work;
    TRY(prepare(renderer, scene, &work, report));
    renderer->passes_done = 0; /* until they are all there */
    target.sums_passes = passes > 1;
    for (int pass = first; pass < end; pass++) {
        describe_pass(scene, pass, &work.frame);
        report_part part;
        vxm_report *inner =
            report_part_begin(&part, report, NULL, (double)(pass - first) / (end - first),
                              (double)(pass + 1 - first) / (end - first));
        const film_target unread = {.sums_passes = true};
        TRY(report_part_end(&part, pass_run(&work, pass + 1 < end ? unread : target, inner)));
        if ((pass + 1 - first) % PASSES_IN_FLIGHT == 0)
            TRY(wait_for(renderer->bricks.holder, report));
    }
    renderer->passes_done = end;
    renderer->pixels_summed = pixels;
    return VXM_OK;
}

static vxm_status run_into_image(vxm_renderer *renderer, const vxm_scene *scene, int first, int end,
                                 vxm_image **image, vxm_report *report) {
    TRY(image_resize(image, scene->size[0], scene->size[1], report));
    const film_target target = {.pixels = (uint32_t *)(*image)->pixels.bytes};
    vxm_report own = {0};
    report = report ? report : &own;
    const vxm_status status = renderer_run(renderer, scene, first, end, target, report);
    const bool cpu_may_do = status == VXM_ERROR_MEMORY ||
                            (status == VXM_ERROR_UNAVAILABLE && renderer->volume->team.size <= 1);
    if (!cpu_may_do || first > 0 || renderer->options.backend != VXM_BACKEND_AUTO ||
        vxm_renderer_backend(renderer) != VXM_BACKEND_GPU)
        return status;
    TRY(fall_back_to_cpu(&renderer->options, &renderer->bricks, report));
    name_device(renderer);
    return renderer_run(renderer, scene, first, end, target, report);
}

vxm_status vxm_refine(vxm_renderer *renderer, const vxm_scene *scene, int first, int end,
                      vxm_image **image, vxm_report *report) {
    TRY(renderer_check_process(renderer, report));
    vxm_scene resolved;
    TRY(scene_resolve(scene, renderer->volume, &resolved, report));
    return run_into_image(renderer, &resolved, first, end, image, report);
}

vxm_status vxm_render(vxm_renderer *renderer, const vxm_scene *scene, vxm_image **image,
                      vxm_report *report) {
    TRY(renderer_check_process(renderer, report));
    vxm_scene resolved;
    TRY(scene_resolve(scene, renderer->volume, &resolved, report));
    TRY(run_into_image(renderer, &resolved, 0, scene_passes(&resolved), image, report));
    TRY(buffer_check_file(&renderer->volume->levels, report));
    return overlay_draw(renderer->volume, &resolved, *image, report);
}

vxm_status vxm_time_frames(vxm_renderer *renderer, const vxm_scene *const *scenes, int count,
                           double *seconds, vxm_report *report) {
    TRY(renderer_check_process(renderer, report));
    const double start = seconds_now();
    for (int i = 0; i < count; i++) {
        vxm_scene resolved;
        TRY(scene_resolve(scenes[i], renderer->volume, &resolved, report));
        TRY(renderer_run(renderer, &resolved, 0, scene_passes(&resolved), (film_target){0},
                         report));
    }
    TRY(wait_for(renderer->bricks.holder, report));
    *seconds = seconds_now() - start;
    return VXM_OK;
}
