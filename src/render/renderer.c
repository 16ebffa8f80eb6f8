#include "render/renderer.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "base/report.h"
#include "figure/overlay.h"
#include "render/choice.h"
#include "render/image.h"
#include "render/skip_setup.h"
#include "scene/scene.h"
#include "scene/settings.h"
#include "volume/volume.h"

vxm_status vxm_renderer_create(const vxm_volume *volume, const vxm_renderer_options *options,
                               vxm_renderer **renderer, vxm_report *report) {
    *renderer = NULL;
    vxm_renderer_options checked;
    TRY(settings_import(VXM_GROUP_RENDERER, options, &checked, report));
    backend *chosen = NULL;
    TRY(create_chosen_backend(volume, &checked, &chosen, report));
    *renderer = calloc(1, sizeof **renderer);
    if (!*renderer) {
        chosen->does->destroy(chosen);
        return FAIL_OUT_OF_MEMORY(report);
    }
    (*renderer)->volume = volume;
    (*renderer)->backend = chosen;
    (*renderer)->plain = checked.plain;
    return VXM_OK;
}

void vxm_renderer_destroy(vxm_renderer *renderer) {
    if (renderer)
        renderer->backend->does->destroy(renderer->backend);
    free(renderer);
}

vxm_backend vxm_renderer_backend(const vxm_renderer *renderer) {
    return renderer->backend->does->kind;
}

const char *vxm_renderer_device(const vxm_renderer *renderer) {
    return renderer->backend->device;
}

static bool tests_alike(const cell_test *a, const cell_test *b) {
    const march_table *x = &a->table, *y = &b->table;
    return a->style.mode == b->style.mode && a->style.logarithmic == b->style.logarithmic &&
           x->intervals == y->intervals && x->scale == y->scale && x->bias == y->bias &&
           x->log_gain == y->log_gain && x->log_offset == y->log_offset && x->iso == y->iso;
}

static vxm_status update_skip_map(vxm_renderer *renderer, const march_frame *frame,
                                  vxm_report *report) {
    backend *self = renderer->backend;
    const bool peaks = frame->style.mode == MARCH_PEAK;
    int smallest = self->does->smallest_cell[peaks], most = self->does->most_cells[peaks];
    if (getenv("V_CELL"))
        smallest = atoi(getenv("V_CELL")); // TUNING
    if (getenv("V_MOST"))
        most = atoi(getenv("V_MOST")); // TUNING
    const cell_grid grid =
        choose_cell_grid(renderer->volume->info.dims, frame->style, smallest, most);
    if (grid.size != renderer->grid.size || grid.reach != renderer->grid.reach) {
        renderer->grid.size = renderer->mapped.table.intervals = 0;
        TRY(self->does->measure_cells(self, grid, report));
        renderer->grid = grid;
    }
    const cell_test test = {frame->style, frame->table, renderer->table.showing_before};
    if (!tests_alike(&test, &renderer->mapped)) {
        renderer->mapped.table.intervals = 0;
        TRY(self->does->map_cells(self, grid, &test, &renderer->present, report));
        renderer->mapped = test;
    }
    return VXM_OK;
}

/* Brings the backend up to date with a scene, and describes the frame for it to march. */
static vxm_status prepare(vxm_renderer *renderer, const vxm_scene *scene, march_frame *frame,
                          vxm_report *report) {
    backend *self = renderer->backend;
    if (table_update(&renderer->table, renderer->volume, scene)) {
        renderer->table_is_set = false;
        renderer->mapped.table.intervals = 0;
    }
    const frame_source source = {renderer->volume, scene, &renderer->table, self->fetch};
    TRY(describe_frame(&source, frame, report));
    if (!renderer->table_is_set && self->does->set_table)
        TRY(self->does->set_table(self, &frame->table, report));
    renderer->table_is_set = true;
    if (renderer->plain)
        return VXM_OK;

    const march_mode mode = frame->style.mode;
    if (mode != MARCH_AVERAGE) {
        TRY(update_skip_map(renderer, frame, report));
        describe_skip_map(renderer->grid, renderer->present, frame);
    }
    /* A projection shows the whole box, and a cap may lie where no surface is. */
    if (mode == MARCH_COMPOSITE || mode == MARCH_PATH || (mode == MARCH_ISO && !frame->style.cuts))
        narrow_coverage(&source, frame->skip.low, frame->skip.high, &frame->view);
    else
        narrow_coverage(&source, frame->bounds.low, frame->bounds.high, &frame->view);
    return VXM_OK;
}

static int passes_of(const vxm_scene *scene) {
    return scene->mode == VXM_PATH ? scene->samples : scene->supersample * scene->supersample;
}

int vxm_scene_passes(const vxm_scene *scene) {
    vxm_scene checked;
    if (settings_import(VXM_GROUP_SCENE, scene, &checked, NULL) != VXM_OK)
        return 1; /* rendering it will say what is wrong */
    return passes_of(&checked);
}

static vxm_status wait_for(backend *self, vxm_report *report) {
    return self->does->wait ? self->does->wait(self, report) : VXM_OK;
}

vxm_status renderer_run(vxm_renderer *renderer, const vxm_scene *scene, int first, int end,
                        film_target target, vxm_report *report) {
    enum { PASSES_IN_FLIGHT = 8 }; /* few enough that progress and cancelling keep up with a GPU */
    const int passes = passes_of(scene), pixels = scene->size[0] * scene->size[1];
    const bool follows = first == renderer->passes_done && pixels == renderer->pixels_summed;
    if (first >= end || end > passes || (first != 0 && !follows))
        return FAIL(
            report, VXM_ERROR_ARGUMENT,
            "passes %d up to %d do not follow the %d of %d that are done; start again from 0",
            first, end, renderer->passes_done, passes);
    backend *self = renderer->backend;
    march_frame frame;
    TRY(prepare(renderer, scene, &frame, report));
    renderer->passes_done = 0; /* until they are all there */
    target.sums_passes = passes > 1;
    for (int pass = first; pass < end; pass++) {
        describe_pass(scene, pass, &frame);
        report_part part;
        vxm_report *inner =
            report_part_begin(&part, report, "rendering", (double)(pass - first) / (end - first),
                              (double)(pass + 1 - first) / (end - first));
        const film_target unread = {.sums_passes = true};
        TRY(report_part_end(
            &part, self->does->march(self, &frame, pass + 1 < end ? unread : target, inner)));
        if ((pass + 1 - first) % PASSES_IN_FLIGHT == 0)
            TRY(wait_for(self, report));
    }
    renderer->passes_done = end;
    renderer->pixels_summed = pixels;
    return VXM_OK;
}

static vxm_status run_into_image(vxm_renderer *renderer, const vxm_scene *scene, int first, int end,
                                 vxm_image **image, vxm_report *report) {
    TRY(image_resize(image, scene->size[0], scene->size[1], report));
    const film_target target = {.pixels = (uint32_t *)(*image)->pixels.bytes};
    return renderer_run(renderer, scene, first, end, target, report);
}

vxm_status vxm_refine(vxm_renderer *renderer, const vxm_scene *scene, int first, int end,
                      vxm_image **image, vxm_report *report) {
    vxm_scene resolved;
    TRY(scene_resolve(scene, renderer->volume, &resolved, report));
    return run_into_image(renderer, &resolved, first, end, image, report);
}

vxm_status vxm_render(vxm_renderer *renderer, const vxm_scene *scene, vxm_image **image,
                      vxm_report *report) {
    vxm_scene resolved;
    TRY(scene_resolve(scene, renderer->volume, &resolved, report));
    TRY(run_into_image(renderer, &resolved, 0, passes_of(&resolved), image, report));
    return overlay_draw(renderer->volume, &resolved, *image, report);
}

vxm_status vxm_time_frames(vxm_renderer *renderer, const vxm_scene *const *scenes, int count,
                           double *seconds, vxm_report *report) {
    const double start = seconds_now();
    for (int i = 0; i < count; i++) {
        vxm_scene resolved;
        TRY(scene_resolve(scenes[i], renderer->volume, &resolved, report));
        TRY(renderer_run(renderer, &resolved, 0, passes_of(&resolved), (film_target){0}, report));
    }
    TRY(wait_for(renderer->backend, report));
    *seconds = seconds_now() - start;
    return VXM_OK;
}
