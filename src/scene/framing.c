#include "scene/framing.h"

#include "base/affine.h"
#include "base/numbers.h"
#include "base/pool.h"
#include "base/report.h"
#include "scene/camera.h"
#include "scene/value_scale.h"
#include "transfer/transfer.h"
#include "volume/volume.h"

/* The view is a pyramid with four sides (a prism, if orthographic). Each is pushed in until it
 * touches what is visible. Two more planes, facing the camera and away, find its depth. */
enum { LEFT, RIGHT, BOTTOM, TOP, NEAR, FAR, SIDES };
enum { BINS = 1024, WEIGHT_STEPS = 256, ORBIT_VIEWS = 16 };

static const double FILL = 0.92;          /* of the image's width or height */
static const double STRAY_SHARE = 0.0003; /* of what is visible, which may stick out on a side */

/* What is visible, as one camera sees it. */
typedef struct {
    vxm_camera camera;
    double half_sizes[2];     /* of the part of the image to fill, at the target */
    double normals[SIDES][3]; /* outward, in the world */
    double extents[SIDES];    /* along them, from the box's centre */
    bool found;
} outline;

typedef struct {
    const outline *seen;
    double reach; /* no voxel is further from the box's centre along a normal */
    float weights[SIDES][BINS];
    double total;
} extent_tally;

/* How much each value shows, over the scene's range. */
static void weigh_values(const vxm_scene *scene, double weights[WEIGHT_STEPS + 1]) {
    double span[2];
    vxm_transfer_span(&scene->transfer, span);
    for (int i = 0; i <= WEIGHT_STEPS; i++) {
        const double place = (double)i / WEIGHT_STEPS;
        if (is_projection(scene->mode))
            weights[i] = scene->mode == VXM_MIP ? fmax(0, place - 0.1) : 1;
        else
            weights[i] =
                fmin(transfer_opacity(&scene->transfer, mix(span[0], span[1], place)), 0.1);
    }
}

static bool is_cut_away(const vxm_scene *scene, const vxm_volume *volume, const double index[3]) {
    for (int axis = 0; axis < 3; axis++) {
        const double share = (index[axis] + 0.5) / volume->info.dims[axis];
        if (share < scene->crop[2 * axis] || share > scene->crop[2 * axis + 1])
            return true;
    }
    double position[3];
    for (int i = 0; i < scene->clip.count; i++) {
        affine_point(volume->info.affine, index, position);
        if (dot3(scene->clip.planes[i], position) > scene->clip.planes[i][3])
            return true;
    }
    return false;
}

static void add_voxel(extent_tally *tally, const vxm_volume *volume, const double index[3],
                      double weight) {
    double from_centre[3], position[3];
    for (int axis = 0; axis < 3; axis++)
        from_centre[axis] = index[axis] - (volume->info.dims[axis] - 1) / 2.0;
    affine_vector(volume->info.affine, from_centre, position);
    for (int side = 0; side < SIDES; side++) {
        const double place = (dot3(position, tally->seen->normals[side]) / tally->reach + 1) / 2;
        tally->weights[side][(int)clamp(place * BINS, 0, BINS - 1)] += (float)weight;
    }
    tally->total += weight;
}

static void add_visible(extent_tally *tally, const vxm_scene *scene, const vxm_volume *volume,
                        const volume_survey *survey) {
    double weights[WEIGHT_STEPS + 1];
    weigh_values(scene, weights);
    const value_scale scale = scale_of(scene);
    for (size_t i = 0; i < survey->count; i++) {
        const double value = survey->values[i];
        const int step = (int)(clamp(scale_place(scale, value), 0, 1) * WEIGHT_STEPS);
        const double weight = scene->mode == VXM_ISO ? value >= scene->iso : weights[step];
        if (weight == 0 || isnan(value))
            continue;
        int voxel[3];
        survey_voxel(survey, i, voxel);
        const double index[3] = {voxel[0], voxel[1], voxel[2]};
        if (!is_cut_away(scene, volume, index))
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
        extent += fabs(dot3(in_world, tally->seen->normals[side]));
    }
    return extent;
}

static outline find_outline(const vxm_scene *scene, const vxm_volume *volume,
                            const volume_survey *survey) {
    const vxm_camera camera = camera_of(scene, volume);
    outline seen = {camera, .half_sizes = {camera.half_width * FILL, camera.half_height * FILL}};
    const double *const across[2] = {camera.right, camera.up};
    const double spreads[2] = {seen.half_sizes[0] / camera.distance,
                               seen.half_sizes[1] / camera.distance};
    for (int i = 0; i < 3; i++) {
        for (int side = LEFT; side <= TOP; side++)
            seen.normals[side][i] =
                (side % 2 ? 1 : -1) * across[side / 2][i] - spreads[side / 2] * camera.forward[i];
        seen.normals[NEAR][i] = -camera.forward[i];
        seen.normals[FAR][i] = camera.forward[i];
    }
    extent_tally tally = {&seen, .reach = volume->radius * hypot(1, fmax(spreads[0], spreads[1]))};
    add_visible(&tally, scene, volume, survey);
    seen.found = tally.total > 0;
    for (int side = 0; side < SIDES; side++)
        seen.extents[side] = extent_along(&tally, side, volume, survey);
    return seen;
}

/* How far the view can shrink if the target is `offset` from the box's centre. */
static double shrink_for(const outline *views, int count, const double offset[3]) {
    double shrink = 0;
    for (const outline *seen = views; seen < views + count; seen++)
        for (int side = LEFT; side <= TOP; side++)
            shrink = fmax(shrink, (seen->extents[side] - dot3(seen->normals[side], offset)) /
                                      seen->half_sizes[side / 2]);
    return shrink;
}

/* From the box's centre to the middle of what one camera sees. */
static void middle_of(const outline *seen, double offset[3]) {
    const double *extents = seen->extents;
    for (int i = 0; i < 3; i++)
        offset[i] = (seen->camera.right[i] * (extents[RIGHT] - extents[LEFT]) +
                     seen->camera.up[i] * (extents[TOP] - extents[BOTTOM]) +
                     seen->camera.forward[i] * (extents[FAR] - extents[NEAR])) /
                    2;
}

static void aim(vxm_scene *scene, const vxm_volume *volume, const outline *views, int count) {
    if (!views->found)
        return;
    double offset[3] = {0};
    for (int view = 0; view < count; view++) {
        double middle[3];
        middle_of(&views[view], middle);
        for (int i = 0; i < 3; i++)
            offset[i] += middle[i] / count;
    }
    volume_centre(volume, scene->target);
    for (int i = 0; i < 3; i++)
        scene->target[i] += offset[i];
    scene->zoom = clamp(scene->zoom / shrink_for(views, count, offset), 0.1, 1000);
}

void framing_fit(vxm_scene *scene, const vxm_volume *volume, const volume_survey *survey) {
    const outline seen = find_outline(scene, volume, survey);
    aim(scene, volume, &seen, 1);
}

typedef struct {
    const vxm_scene *scene;
    const vxm_volume *volume;
    const volume_survey *survey;
    outline views[ORBIT_VIEWS];
} orbit_work;

static void outline_view(void *context, size_t index) {
    orbit_work *work = context;
    vxm_scene turned = *work->scene;
    turned.azimuth += 360.0 * (double)index / ORBIT_VIEWS;
    work->views[index] = find_outline(&turned, work->volume, work->survey);
}

/* Between two of these views nothing reaches 2% further, which the margin takes up. */
vxm_status framing_fit_orbit(vxm_scene *scene, const vxm_volume *volume,
                             const volume_survey *survey, vxm_report *report) {
    orbit_work work = {.scene = scene, .volume = volume, .survey = survey};
    TRY(pool_run(ORBIT_VIEWS, outline_view, &work, "framing", report));
    aim(scene, volume, work.views, ORBIT_VIEWS);
    return VXM_OK;
}
