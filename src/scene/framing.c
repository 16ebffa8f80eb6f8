#include "scene/framing.h"

#include "base/affine.h"
#include "base/numbers.h"
#include "scene/camera.h"
#include "scene/transfer.h"
#include "volume/volume.h"

/* The view is a pyramid with four sides (a prism, if orthographic). Each is pushed in until it
 * touches what is visible. Two more planes, facing the camera and away, find its depth. */
enum { LEFT, RIGHT, BOTTOM, TOP, NEAR, FAR, SIDES };
enum { BINS = 1024, WEIGHT_STEPS = 256 };

static const double FILL = 0.92;          /* of the image's width or height */
static const double STRAY_SHARE = 0.0003; /* of what is visible, which may stick out on a side */

typedef struct {
    double normals[SIDES][3]; /* outward, in the world */
    double reach;             /* no voxel is further from the box's centre along a normal */
    float weights[SIDES][BINS];
    double total;
} extent_tally;

/* How much each value shows, over the scene's range. */
static void weigh_values(const vxm_scene *scene, double weights[WEIGHT_STEPS + 1]) {
    double span[2];
    vxm_transfer_span(&scene->transfer, span);
    for (int i = 0; i <= WEIGHT_STEPS; i++) {
        const double place = (double)i / WEIGHT_STEPS;
        if (scene->mode == VXM_COMPOSITE)
            weights[i] =
                fmin(transfer_opacity(&scene->transfer, mix(span[0], span[1], place)), 0.1);
        else
            weights[i] = scene->mode == VXM_MIP ? fmax(0, place - 0.1) : 1;
    }
}

static void add_voxel(extent_tally *tally, const vxm_volume *volume, const double index[3],
                      double weight) {
    double from_centre[3], position[3];
    for (int axis = 0; axis < 3; axis++)
        from_centre[axis] = index[axis] - (volume->info.dims[axis] - 1) / 2.0;
    affine_vector(volume->info.affine, from_centre, position);
    for (int side = 0; side < SIDES; side++) {
        const double place = (dot3(position, tally->normals[side]) / tally->reach + 1) / 2;
        tally->weights[side][(int)clamp(place * BINS, 0, BINS - 1)] += (float)weight;
    }
    tally->total += weight;
}

static void add_visible(extent_tally *tally, const vxm_scene *scene, const vxm_volume *volume,
                        const volume_survey *survey) {
    double weights[WEIGHT_STEPS + 1];
    weigh_values(scene, weights);
    const double scale = WEIGHT_STEPS / (scene->range[1] - scene->range[0]);
    const int *counts = survey->counts, *dims = volume->info.dims;
    for (int i = 0; i < (int)survey->count; i++) {
        const double value = survey->values[i];
        const double weight =
            weights[(int)clamp((value - scene->range[0]) * scale, 0, WEIGHT_STEPS)];
        if (weight == 0 || isnan(value))
            continue;
        const double index[3] = {survey_voxel(i % counts[0], counts[0], dims[0]),
                                 survey_voxel(i / counts[0] % counts[1], counts[1], dims[1]),
                                 survey_voxel(i / counts[0] / counts[1], counts[2], dims[2])};
        add_voxel(tally, volume, index, weight);
    }
}

/* How far the visible part reaches along a side's normal, from the box's centre. */
static double extent_along(const extent_tally *tally, int side, const vxm_volume *volume,
                           const volume_survey *survey) {
    int bin = BINS - 1;
    for (double outside = 0; bin > 0; bin--) {
        outside += tally->weights[side][bin];
        if (outside > STRAY_SHARE * tally->total)
            break;
    }
    double extent = ((bin + 1) * 2.0 / BINS - 1) * tally->reach;
    /* A sample stands for the block of voxels around it. */
    for (int axis = 0; axis < 3; axis++) {
        double half_block[3] = {0}, in_world[3];
        half_block[axis] = volume->info.dims[axis] / 2.0 / survey->counts[axis];
        affine_vector(volume->info.affine, half_block, in_world);
        extent += fabs(dot3(in_world, tally->normals[side]));
    }
    return extent;
}

void framing_fit(vxm_scene *scene, const vxm_volume *volume, const volume_survey *survey) {
    const vxm_camera camera = camera_of(scene, volume);
    const double half_sizes[2] = {camera.half_width * FILL, camera.half_height * FILL};
    const double *const across[2] = {camera.right, camera.up};
    const double spreads[2] = {half_sizes[0] / camera.distance, half_sizes[1] / camera.distance};

    extent_tally tally = {.reach = volume->radius * hypot(1, fmax(spreads[0], spreads[1]))};
    for (int i = 0; i < 3; i++) {
        for (int side = LEFT; side <= TOP; side++)
            tally.normals[side][i] =
                (side % 2 ? 1 : -1) * across[side / 2][i] - spreads[side / 2] * camera.forward[i];
        tally.normals[NEAR][i] = -camera.forward[i];
        tally.normals[FAR][i] = camera.forward[i];
    }
    add_visible(&tally, scene, volume, survey);
    if (tally.total == 0)
        return;

    double extents[SIDES];
    for (int side = 0; side < SIDES; side++)
        extents[side] = extent_along(&tally, side, volume, survey);
    const double depth = (extents[FAR] - extents[NEAR]) / 2;
    volume_centre(volume, scene->target);
    double shrink = 0;
    for (int axis = 0; axis < 2; axis++) {
        const double low = extents[2 * axis], high = extents[2 * axis + 1];
        shrink = fmax(shrink, ((low + high) / 2 + spreads[axis] * depth) / half_sizes[axis]);
        for (int i = 0; i < 3; i++)
            scene->target[i] += across[axis][i] * (high - low) / 2 + camera.forward[i] * depth / 2;
    }
    scene->zoom = clamp(scene->zoom / shrink, 0.1, 1000);
}
