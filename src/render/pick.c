/* What a pixel shows: its one ray is marched again and again, to ever more exact depths. */
#include <stdlib.h>

#include "base/affine.h"
#include "base/numbers.h"
#include "base/report.h"
#include "cpu/tile.h"
#include "render/frame_setup.h"
#include "scene/camera.h"
#include "scene/scene.h"
#include "volume/volume.h"

typedef struct {
    frame_source source;
    march_frame frame;
    vxm_camera camera;
} probe;

/* The opacity, or the peak, that the ray has reached at a depth beyond the target. */
static float gathered_by(const probe *ray, double depth) {
    march_frame frame = ray->frame;
    stored_color partial = {0};
    frame.film.partials = &partial;
    const vxm_camera *camera = &ray->camera;
    add_plane(&ray->source, camera->forward, dot3(camera->forward, camera->target) + depth, &frame);
    march_tile_scalar(&frame, 0, 0);
    return frame.style.mode == MARCH_PEAK ? partial.red : partial.alpha;
}

static void describe_hit(const probe *ray, int x, int y, double depth, vxm_hit *hit) {
    const vxm_volume *volume = ray->source.volume;
    const vxm_camera *camera = &ray->camera;
    const int *size = ray->source.scene->size;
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

static vxm_status search(probe *ray, int x, int y, vxm_hit *hit, vxm_report *report) {
    const vxm_volume *volume = ray->source.volume;
    TRY(describe_frame(&ray->source, &ray->frame, report));
    ray->frame.volume.voxels = volume->levels.bytes;
    ray->frame.view.width = ray->frame.view.height = 1;
    ray->frame.view.covered[2] = ray->frame.view.covered[3] = 1;
    ray->frame.view.centre[0] -= (float)x;
    ray->frame.view.centre[1] -= (float)y;
    ray->frame.brick = (march_brick){.low = {-1e9f, -1e9f, -1e9f}, .high = {1e9f, 1e9f, 1e9f}};

    double centre[3];
    volume_centre(volume, centre);
    const double middle =
        dot3(ray->camera.forward, centre) - dot3(ray->camera.forward, ray->camera.target);
    double near = middle - volume->radius, far = middle + volume->radius;
    const float whole = gathered_by(ray, far);
    if (whole < 0.01f)
        return VXM_OK;
    const float wanted = ray->frame.style.mode == MARCH_PEAK ? whole - 1e-3f : whole / 2;
    while (far - near > volume->unit / 8 && (near + far) / 2 > near && (near + far) / 2 < far)
        *(gathered_by(ray, (near + far) / 2) >= wanted ? &far : &near) = (near + far) / 2;
    describe_hit(ray, x, y, far, hit);
    return VXM_OK;
}

vxm_status vxm_scene_pick(const vxm_scene *scene, const vxm_volume *volume, int x, int y,
                          vxm_hit *hit, vxm_report *report) {
    *hit = (vxm_hit){0};
    if (volume->paged)
        return FAIL(report, VXM_ERROR_UNAVAILABLE,
                    "a volume that stays on disk cannot be picked; pick in a reduced copy");
    vxm_scene simple;
    TRY(scene_resolve(scene, volume, &simple, report));
    simple.mode = simple.mode == VXM_PATH      ? VXM_COMPOSITE
                  : simple.mode == VXM_AVERAGE ? VXM_MIP
                                               : simple.mode;
    simple.shade = VXM_SHADE_NONE;
    simple.filter = simple.filter == VXM_FILTER_CUBIC ? VXM_FILTER_LINEAR : simple.filter;
    simple.supersample = 1;

    baked_table *table = calloc(1, sizeof *table);
    if (!table)
        return FAIL_OUT_OF_MEMORY(report);
    table_update(table, volume, &simple);
    probe ray = {.source = {volume, &simple, table, {.gain = 1}},
                 .camera = camera_of(&simple, volume)};
    const vxm_status status = search(&ray, x, y, hit, report);
    free(table);
    return status;
}
