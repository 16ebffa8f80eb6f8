#include "render/skip_setup.h"

#include "base/affine.h"
#include "base/numbers.h"
#include "scene/camera.h"
#include "volume/volume.h"

cell_grid choose_cell_grid(const int dims[3], march_style style, int smallest, int most) {
    const int largest = 1024; /* no volume that fits in memory needs more */
    for (cell_grid grid = {.size = smallest, .reach = style.filter == FILTER_CUBIC};;
         grid.size *= 2) {
        for (int axis = 0; axis < 3; axis++)
            grid.counts[axis] = (dims[axis] - 1) / grid.size + 2;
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
                            .per_texel = 1 / size};
    for (int axis = 0; axis < 3; axis++)
        map->bias[axis] = 0.5f - (frame->volume.origin[axis] + 0.5f) / size;
    for (int axis = 0; axis < 3 && present.first[axis] <= present.last[axis]; axis++) {
        const float origin = frame->volume.origin[axis];
        map->low[axis] = origin + fmaxf((float)(present.first[axis] - 1) * size + 0.25f, -0.25f);
        map->high[axis] = origin + fminf((float)present.last[axis] * size + 0.75f,
                                         frame->volume.size[axis] + 0.25f);
    }
    frame->style.skips = true;
}

void narrow_coverage(const frame_source *source, const float low[3], const float high[3],
                     march_view *view) {
    const vxm_volume *volume = source->volume;
    const vxm_scene *scene = source->scene;
    const vxm_camera camera = camera_of(scene, volume);
    double least[2] = {INFINITY, INFINITY}, most[2] = {-INFINITY, -INFINITY};
    for (int corner = 0; corner < 8; corner++) {
        double index[3], offset[3];
        for (int axis = 0; axis < 3; axis++)
            index[axis] = (corner >> axis & 1 ? high : low)[axis] - 0.5;
        affine_point(volume->info.affine, index, offset);
        for (int axis = 0; axis < 3; axis++)
            offset[axis] -= camera.target[axis];
        const double depth = 1 + dot3(offset, camera.forward) / camera.distance;
        if (depth < 1e-3)
            return; /* it reaches behind the eye */
        const double seen_at[2] = {dot3(offset, camera.right) / depth / camera.half_width,
                                   -dot3(offset, camera.up) / depth / camera.half_height};
        for (int axis = 0; axis < 2; axis++) {
            least[axis] = fmin(least[axis], seen_at[axis]);
            most[axis] = fmax(most[axis], seen_at[axis]);
        }
    }
    for (int axis = 0; axis < 2; axis++) {
        const double pixels = scene->size[axis];
        view->covered[axis] = (int)clamp((least[axis] + 1) / 2 * pixels - 1, 0, pixels);
        view->covered[2 + axis] = (int)clamp((most[axis] + 1) / 2 * pixels + 2, 0, pixels);
    }
}
