#include "render/frame_setup.h"

#include "base/affine.h"
#include "base/numbers.h"
#include "base/report.h"
#include "scene/camera.h"
#include "volume/volume.h"

/* Step numbers are floats, and the marcher's rounding is exact only up to here. */
static const double MOST_STEPS = 4e6;

voxel_type voxel_type_of(const vxm_volume *volume) {
    return volume->level_type == VXM_UINT8    ? VOXELS_UINT8
           : volume->level_type == VXM_UINT16 ? VOXELS_UINT16
                                              : VOXELS_FLOAT;
}

march_volume describe_volume(const vxm_volume *volume) {
    march_volume described = {.voxels = volume->levels.bytes};
    int64_t pitch = 1;
    for (int axis = 0; axis < 3; axis++) {
        const int voxels = volume->info.dims[axis];
        described.size[axis] = (float)voxels;
        described.last[axis] = nextafterf((float)(voxels - 1), 0);
        described.pitch[axis] = voxels > 1 ? pitch : 0;
        pitch *= voxels;
    }
    return described;
}

static march_style describe_style(const vxm_volume *volume, const vxm_scene *scene) {
    return (march_style){
        .mode = scene->mode == VXM_COMPOSITE ? MARCH_COMPOSITE
                : scene->mode == VXM_AVERAGE ? MARCH_AVERAGE
                                             : MARCH_PEAK,
        .shaded = scene->mode == VXM_COMPOSITE && scene->shade == VXM_SHADE_PHONG,
        .type = voxel_type_of(volume),
        .nearest = scene->filter == VXM_FILTER_NEAREST,
        .huge = voxel_count(volume->info.dims) > INT32_MAX,
    };
}

static void to_texels(const vxm_volume *volume, const double direction[3], double length,
                      float texels[3]) {
    double in_index[3];
    affine_vector(volume->world_to_index, direction, in_index);
    for (int axis = 0; axis < 3; axis++)
        texels[axis] = (float)(in_index[axis] * length);
}

static march_view describe_view(const vxm_volume *volume, const vxm_scene *scene) {
    const vxm_camera camera = camera_of(scene, volume);
    const double step = scene->step * volume->unit, pixel = 2 * camera.half_height / scene->size[1];
    march_view view = {
        .width = scene->size[0],
        .height = scene->size[1],
        .covered = {0, 0, scene->size[0], scene->size[1]},
        .convergence = (float)(step / camera.distance),
        .pixel_angle = (float)(pixel / camera.distance),
        .eye = (float)(-camera.distance / step),
    };
    to_texels(volume, camera.right, pixel, view.right);
    to_texels(volume, camera.up, pixel, view.up);
    to_texels(volume, camera.forward, step, view.forward);
    double target[3];
    affine_point(volume->world_to_index, camera.target, target);
    for (int i = 0; i < 3; i++) {
        view.target[i] = (float)clamp(target[i] + 0.5, -1e18, 1e18);
        view.background[i] = (float)(scene->background[i] * scene->background[3]);
    }
    view.background[3] = (float)scene->background[3];
    return view;
}

static march_table describe_table(const vxm_volume *volume, const baked_table *table,
                                  double fetch_gain) {
    const double first = volume_level_of(volume, table->values[0]) * fetch_gain;
    const double last = volume_level_of(volume, table->values[1]) * fetch_gain;
    const double scale = copysign(clamp(1 / fabs(last - first), 1e-18, 1e18), last - first);
    return (march_table){
        .entries = table->entries,
        .intervals = table->intervals,
        .scale = (float)scale,
        .bias = (float)clamp(-first * scale, -1e36, 1e36),
        .clear_until = table->entries[0].alpha > 0 ? -INFINITY : 0,
    };
}

static march_light describe_light(const vxm_volume *volume, const vxm_scene *scene,
                                  double fetch_gain) {
    march_light light = {.ambient = (float)scene->ambient,
                         .diffuse = (float)scene->diffuse,
                         .specular = (float)scene->specular,
                         .specular_power = (float)scene->specular_power};
    const double step = scene->step * volume->unit;
    for (int axis = 0; axis < 3; axis++) {
        const double *row = &volume->world_to_index[4 * axis];
        const double *next_row = &volume->world_to_index[4 * ((axis + 1) % 3)];
        light.metric[axis] = (float)(dot3(row, row) * step * step);
        light.metric[3 + axis] = (float)(2 * dot3(row, next_row) * step * step);
    }
    /* Anything smaller is rounding, and would light a flat region with speckle. */
    const double noise = 1e-6 * (scene->range[1] - scene->range[0]) / volume->slope * fetch_gain;
    light.flat = (float)clamp(pow(noise * scene->step, 2), 1e-37, 1e37);
    return light;
}

vxm_status describe_frame(const vxm_volume *volume, const vxm_scene *scene,
                          const baked_table *table, double fetch_gain, march_frame *frame,
                          vxm_report *report) {
    const double most_steps = 2 * volume->radius / (scene->step * volume->unit);
    if (most_steps > MOST_STEPS)
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "a ray would take %.3g steps, past the limit of %.0f; raise --step or check "
                    "--spacing",
                    most_steps, MOST_STEPS);
    *frame = (march_frame){
        .style = describe_style(volume, scene),
        .view = describe_view(volume, scene),
        .volume = describe_volume(volume),
        .table = describe_table(volume, table, fetch_gain),
        .light = describe_light(volume, scene, fetch_gain),
    };
    frame->volume.most_steps = (float)(most_steps + 1);
    return VXM_OK;
}

cell_grid choose_cell_grid(const vxm_volume *volume, int smallest, int most) {
    const int largest = 1024; /* no volume that fits in memory needs more */
    for (cell_grid grid = {.size = smallest};; grid.size *= 2) {
        for (int axis = 0; axis < 3; axis++)
            grid.counts[axis] = (volume->info.dims[axis] - 1) / grid.size + 2;
        if (voxel_count(grid.counts) <= (size_t)most || grid.size == largest) {
            grid.count = (int)voxel_count(grid.counts);
            return grid;
        }
    }
}

void describe_skip_map(cell_grid grid, cell_box present, march_frame *frame) {
    const float size = (float)grid.size;
    march_skip_map *map = &frame->skip;
    *map = (march_skip_map){.cell_count = grid.count,
                            .row_cells = (float)grid.counts[0],
                            .slice_cells = (float)(grid.counts[0] * grid.counts[1]),
                            .cell_size = size,
                            .per_texel = 1 / size,
                            .bias = 0.5f - 0.5f / size};
    for (int axis = 0; axis < 3 && present.first[axis] <= present.last[axis]; axis++) {
        map->low[axis] = fmaxf((float)(present.first[axis] - 1) * size + 0.25f, -0.25f);
        map->high[axis] =
            fminf((float)present.last[axis] * size + 0.75f, frame->volume.size[axis] + 0.25f);
    }
    frame->style.skips = true;
}

void narrow_coverage(const vxm_volume *volume, const vxm_scene *scene, march_frame *frame) {
    const vxm_camera camera = camera_of(scene, volume);
    const bool only_content = frame->style.skips && frame->style.mode == MARCH_COMPOSITE;
    const float origin[3] = {0}, *const ends[2] = {only_content ? frame->skip.low : origin,
                                                   only_content ? frame->skip.high
                                                                : frame->volume.size};
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (int corner = 0; corner < 8; corner++) {
        double index[3], offset[3];
        for (int axis = 0; axis < 3; axis++)
            index[axis] = ends[corner >> axis & 1][axis] - 0.5;
        affine_point(volume->info.affine, index, offset);
        for (int axis = 0; axis < 3; axis++)
            offset[axis] -= camera.target[axis];
        const double depth = 1 + dot3(offset, camera.forward) / camera.distance;
        if (depth < 1e-3)
            return; /* it reaches behind the eye */
        const double seen_at[2] = {dot3(offset, camera.right) / depth / camera.half_width,
                                   -dot3(offset, camera.up) / depth / camera.half_height};
        for (int axis = 0; axis < 2; axis++) {
            low[axis] = fmin(low[axis], seen_at[axis]);
            high[axis] = fmax(high[axis], seen_at[axis]);
        }
    }
    for (int axis = 0; axis < 2; axis++) {
        const double pixels = scene->size[axis];
        frame->view.covered[axis] = (int)clamp((low[axis] + 1) / 2 * pixels - 1, 0, pixels);
        frame->view.covered[2 + axis] = (int)clamp((high[axis] + 1) / 2 * pixels + 2, 0, pixels);
    }
}
