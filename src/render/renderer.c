#include "render/renderer.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "base/report.h"
#include "figure/overlay.h"
#include "render/choice.h"
#include "render/frame_setup.h"
#include "render/image.h"
#include "scene/scene.h"
#include "scene/settings.h"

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

static vxm_status rebuild_skip_map(vxm_renderer *renderer, const march_frame *frame,
                                   vxm_report *report) {
    backend *self = renderer->backend;
    const bool peaks = frame->style.mode == MARCH_PEAK;
    int smallest = self->does->smallest_cell[peaks], most = self->does->most_cells[peaks];
    if (getenv("V_CELL"))
        smallest = atoi(getenv("V_CELL")); // TUNING
    if (getenv("V_MOST"))
        most = atoi(getenv("V_MOST")); // TUNING
    const cell_grid grid = choose_cell_grid(renderer->volume, smallest, most);
    if (grid.size != renderer->grid.size) {
        renderer->grid.size = 0;
        TRY(self->does->measure_cells(self, grid, report));
        renderer->grid = grid;
    }
    const cell_test test = {frame->style.mode, frame->table, renderer->table.showing_before};
    return self->does->map_cells(self, grid, &test, &renderer->present, report);
}

vxm_status renderer_prepare(vxm_renderer *renderer, const vxm_scene *scene, march_frame *frame,
                            vxm_report *report) {
    backend *self = renderer->backend;
    vxm_scene resolved;
    TRY(scene_resolve(scene, renderer->volume, &resolved, report));
    if (table_update(&renderer->table, &resolved))
        renderer->backend_ready = false;
    TRY(describe_frame(renderer->volume, &resolved, &renderer->table, self->fetch_gain, frame,
                       report));

    const bool skips = !renderer->plain && frame->style.mode != MARCH_AVERAGE;
    if (!renderer->backend_ready) {
        if (self->does->set_table)
            TRY(self->does->set_table(self, &frame->table, report));
        if (skips)
            TRY(rebuild_skip_map(renderer, frame, report));
        renderer->backend_ready = true;
    }
    if (skips)
        describe_skip_map(renderer->grid, renderer->present, frame);
    if (!renderer->plain)
        narrow_coverage(renderer->volume, &resolved, frame);
    return VXM_OK;
}

int vxm_scene_passes(const vxm_scene *scene) {
    (void)scene;
    return 1;
}

vxm_status vxm_render(vxm_renderer *renderer, const vxm_scene *scene, vxm_image **image,
                      vxm_report *report) {
    vxm_scene resolved;
    TRY(scene_resolve(scene, renderer->volume, &resolved, report));
    TRY(vxm_refine(renderer, &resolved, 0, vxm_scene_passes(&resolved), image, report));
    return overlay_draw(renderer->volume, &resolved, *image, report);
}

vxm_status vxm_refine(vxm_renderer *renderer, const vxm_scene *scene, int first, int end,
                      vxm_image **image, vxm_report *report) {
    (void)first, (void)end;
    march_frame frame;
    TRY(renderer_prepare(renderer, scene, &frame, report));
    TRY(image_resize(image, frame.view.width, frame.view.height, report));
    return renderer->backend->does->march(renderer->backend, &frame,
                                          (uint32_t *)(*image)->pixels.bytes, report);
}

vxm_status vxm_time_frames(vxm_renderer *renderer, const vxm_scene *const *scenes, int count,
                           double *seconds, vxm_report *report) {
    backend *self = renderer->backend;
    const double start = seconds_now();
    for (int i = 0; i < count; i++) {
        march_frame frame;
        TRY(renderer_prepare(renderer, scenes[i], &frame, report));
        TRY(self->does->march(self, &frame, NULL, report));
    }
    if (self->does->wait)
        TRY(self->does->wait(self, report));
    *seconds = seconds_now() - start;
    return VXM_OK;
}
