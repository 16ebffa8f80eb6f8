/* What a pixel shows: its one ray is marched again and again, to ever more exact depths. */
#include <stdlib.h>

#include "base/affine.h"
#include "cpu/kernels.h"
#include "render/frame_setup.h"

typedef struct {
    scene_layer layer;
    scene_view view;
    baked_table table;
    march_frame frame;
    vxm_camera camera;
} probe;

/* The opacity, or the maximum, that the ray has reached at a depth beyond the target. */
static float gathered_by(const probe *ray, double depth) {
    march_frame frame = ray->frame;
    packed_rgba partial = {0};
    frame.film.partials = &partial;
    const vxm_camera *camera = &ray->camera;
    add_plane(&ray->view, ray->layer.volume, camera->forward,
              dot3(camera->forward, camera->target) + depth, &frame);
    march_tile_scalar(&frame, 0, 0);
    return frame.style.mode & KEEPS_MAXIMUM ? partial.red : partial.alpha;
}

static void describe_hit(const probe *ray, int x, int y, double depth, vxm_hit *hit) {
    const vxm_volume *volume = ray->layer.volume;
    const vxm_camera *camera = &ray->camera;
    const int *size = ray->view.size;
    const double spread = 1 + depth / camera->distance;
    const double right = ((2 * x + 1.0) / size[0] - 1) * camera->half_width * spread;
    const double up = (1 - (2 * y + 1.0) / size[1]) * camera->half_height * spread;
    for (int i = 0; i < 3; i++)
        hit->position[i] = camera->target[i] + depth * camera->forward[i] +
                           right * camera->right[i] + up * camera->up[i];
    double index[3];
    affine_point(volume->world_to_index, hit->position, index);
    for (int axis = 0; axis < 3; axis++)
        hit->voxel[axis] = (int)clamp(round(index[axis]), 0, volume->info.dims[axis] - 1);
    hit->value = vxm_volume_value(volume, hit->voxel[0], hit->voxel[1], hit->voxel[2]);
    hit->found = true;
}

/* Describes a frame of the one pixel, in the simplest style that has the same depths. */
static vxm_status aim(probe *ray, int x, int y, vxm_report *report) {
    scene_view *view = &ray->view;
    view->mode = view->mode == VXM_PATH      ? VXM_COMPOSITE
                 : view->mode == VXM_AVERAGE ? VXM_MIP
                                             : view->mode;
    view->shade = VXM_SHADE_NONE;
    view->filter = view->filter == VXM_FILTER_CUBIC ? VXM_FILTER_LINEAR : view->filter;
    view->supersample = 1;
    ray->camera = view_camera(view);
    TRY(describe_view(view, ray->layer.volume, &ray->frame, report));
    table_update(&ray->table, &ray->layer, view, ray->frame.style);
    describe_layer(&(layer_source){&ray->layer, &ray->table, {.gain = 1}}, view, &ray->frame);
    ray->frame.layers->volume.voxels = ray->layer.volume->levels.bytes;
    ray->frame.view.width = ray->frame.view.height = 1;
    ray->frame.view.covered[2] = ray->frame.view.covered[3] = 1;
    ray->frame.view.centre[0] -= (float)x;
    ray->frame.view.centre[1] -= (float)y;
    ray->frame.brick = (march_brick){.low = {-1e9f, -1e9f, -1e9f}, .high = {1e9f, 1e9f, 1e9f}};
    return VXM_OK;
}

static void search(const probe *ray, int x, int y, vxm_hit *hit) {
    const view_space *space = &ray->view.space;
    const double middle =
        dot3(ray->camera.forward, space->centre) - dot3(ray->camera.forward, ray->camera.target);
    double near = middle - space->radius, far = middle + space->radius;
    const float total = gathered_by(ray, far);
    if (total < 0.01f)
        return;
    const float wanted = ray->frame.style.mode & KEEPS_MAXIMUM ? total - 1e-3f : total / 2;
    while (far - near > space->unit / 8 && (near + far) / 2 > near && (near + far) / 2 < far)
        *(gathered_by(ray, (near + far) / 2) >= wanted ? &far : &near) = (near + far) / 2;
    describe_hit(ray, x, y, far, hit);
}

vxm_status vxm_scene_pick(const vxm_scene *scene, const vxm_volume *volume, int x, int y,
                          vxm_hit *hit, vxm_report *report) {
    *hit = (vxm_hit){0};
    if (vxm_volume_is_paged(volume))
        return FAIL(report, VXM_ERROR_UNAVAILABLE,
                    "a volume that stays on disk cannot be picked; pick in a reduced copy");
    probe *ray = calloc(1, sizeof *ray);
    if (!ray)
        return FAIL_OUT_OF_MEMORY(report);
    vxm_status status = scene_import(scene, volume, &ray->layer, &ray->view, report);
    if (status == VXM_OK)
        status = aim(ray, x, y, report);
    if (status == VXM_OK)
        search(ray, x, y, hit);
    free(ray);
    return status;
}
