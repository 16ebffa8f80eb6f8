#include "render/frame_setup.h"

#include "base/affine.h"
#include "base/numbers.h"
#include "base/report.h"
#include "render/light_setup.h"
#include "scene/camera.h"
#include "volume/volume.h"

/* Step numbers are floats, and the marcher's rounding is exact only up to here. */
static const double MOST_STEPS = 4e6;

voxel_type voxel_type_of(const vxm_volume *volume) {
    return volume->level_type == VXM_UINT8    ? VOXELS_UINT8
           : volume->level_type == VXM_UINT16 ? VOXELS_UINT16
                                              : VOXELS_FLOAT;
}

march_volume describe_voxels(const vxm_volume *volume, voxel_box box) {
    march_volume described = {0};
    int64_t pitch = 1;
    for (int axis = 0; axis < 3; axis++) {
        const int voxels = box.size[axis];
        const float origin = (float)box.first[axis];
        described.origin[axis] = origin;
        described.size[axis] = (float)voxels;
        described.first[axis] = origin + 0.5f;
        described.last[axis] = fminf(nextafterf((float)(voxels - 1), 0),
                                     nextafterf((float)(volume->info.dims[axis] - 1), 0) - origin);
        described.pitch[axis] = voxels > 1 ? pitch : 0;
        pitch *= voxels;
    }
    return described;
}

static march_style describe_style(const vxm_volume *volume, const vxm_scene *scene) {
    static const march_mode modes[] = {
        [VXM_COMPOSITE] = MARCH_COMPOSITE, [VXM_MIP] = MARCH_PEAK, [VXM_MINIP] = MARCH_PEAK,
        [VXM_AVERAGE] = MARCH_AVERAGE,     [VXM_ISO] = MARCH_ISO,  [VXM_PATH] = MARCH_PATH};
    static const march_lighting lightings[] = {[VXM_SHADE_NONE] = LIGHT_NONE,
                                               [VXM_SHADE_PHONG] = LIGHT_PHONG,
                                               [VXM_SHADE_SOFT] = LIGHT_SOFT};
    static const voxel_filter filters[] = {[VXM_FILTER_NEAREST] = FILTER_NEAREST,
                                           [VXM_FILTER_LINEAR] = FILTER_LINEAR,
                                           [VXM_FILTER_CUBIC] = FILTER_CUBIC};
    const march_mode mode = modes[scene->mode];
    return (march_style){
        .mode = mode,
        .lighting =
            mode == MARCH_COMPOSITE || mode == MARCH_ISO ? lightings[scene->shade] : LIGHT_NONE,
        .filter = filters[scene->filter],
        .by_ends = mode == MARCH_ISO || mode == MARCH_PATH ||
                   (mode == MARCH_COMPOSITE && scene_preintegrates(scene)),
        .logarithmic = scene->log_scale,
        .type = voxel_type_of(volume),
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

static march_view describe_view(const vxm_volume *volume, const vxm_scene *scene,
                                const vxm_camera *camera) {
    const double step = scene->step * volume->unit,
                 pixel = 2 * camera->half_height / scene->size[1];
    march_view view = {
        .width = scene->size[0],
        .height = scene->size[1],
        .covered = {0, 0, scene->size[0], scene->size[1]},
        .convergence = (float)(step / camera->distance),
        .pixel_angle = (float)(pixel / camera->distance),
        .eye = (float)(-camera->distance / step),
    };
    to_texels(volume, camera->right, pixel, view.right);
    to_texels(volume, camera->up, pixel, view.up);
    to_texels(volume, camera->forward, step, view.forward);
    double target[3];
    affine_point(volume->world_to_index, camera->target, target);
    for (int axis = 0; axis < 3; axis++)
        view.target[axis] = (float)clamp(target[axis] + 0.5, -1e18, 1e18);
    return view;
}

static march_film describe_film(const vxm_scene *scene) {
    const double paper_white = 2; /* halvings: light of 1 shows at 88% */
    march_film film = {.exposure = (float)(paper_white * exp2(scene->exposure))};
    for (int i = 0; i < 4; i++)
        film.background[i] = (float)(scene->background[i] * (i < 3 ? scene->background[3] : 1));
    return film;
}

static double fetched_for(const frame_source *source, double value) {
    return (volume_level_of(source->volume, value) - source->fetch.lowest) * source->fetch.gain;
}

/* What the marcher scales into a place: a fetch, or the logarithm of a share of the range's top. */
static double measure_of(const frame_source *source, double value) {
    const vxm_scene *scene = source->scene;
    return scene->log_scale ? log2(fmax(value / scene->range[1], 1e-37))
                            : fetched_for(source, value);
}

static march_table describe_table(const frame_source *source) {
    const baked_table *baked = source->table;
    const vxm_scene *scene = source->scene;
    const double low = measure_of(source, scene->range[0]),
                 high = measure_of(source, scene->range[1]);
    const double first = mix(low, high, baked->span[0]), last = mix(low, high, baked->span[1]);
    const double scale = copysign(clamp(1 / fabs(last - first), 1e-18, 1e18), last - first);
    march_table table = {
        .entries = baked->entries,
        .intervals = baked->intervals,
        .entry_count = baked->entry_count,
        .scale = (float)scale,
        .bias = (float)clamp(-first * scale, -1e36, 1e36),
        .clear_until = baked->entries[0].alpha > 0 ? -INFINITY : 0,
        .steps_per_unit = (float)(1 / baked->step),
    };
    if (scene->mode == VXM_ISO)
        table.iso = (float)clamp((measure_of(source, scene->iso) - first) * scale, -1e36, 1e36);
    if (scene->log_scale) {
        const double gain = source->volume->slope / source->fetch.gain / scene->range[1];
        table.log_gain = (float)clamp(gain, -1e36, 1e36);
        table.log_offset = (float)clamp(-fetched_for(source, 0) * gain, -1e36, 1e36);
    }
    return table;
}

static void describe_gradient_opacity(const frame_source *source, march_frame *frame) {
    const vxm_transfer *transfer = &source->scene->transfer;
    const double length_per_x = unit_gradient_length(source) / volume_mean_spacing(source->volume);
    march_table *table = &frame->table;
    table->gradient_base = transfer->gradient_count > 0 ? (float)transfer->gradients[0].opacity : 1;
    for (int i = 1; i < transfer->gradient_count; i++) {
        const vxm_opacity_point from = transfer->gradients[i - 1], to = transfer->gradients[i];
        if (from.opacity == to.opacity)
            continue;
        const double start = from.x * length_per_x;
        const double scale =
            fmin(1 / fmax((to.x - from.x) * length_per_x, 1e-5 * fabs(start)), 1e18);
        table->ramps[table->ramp_count].scale = (float)scale;
        table->ramps[table->ramp_count].bias = (float)(-start * scale);
        table->ramps[table->ramp_count++].rise = (float)(to.opacity - from.opacity);
    }
    frame->style.by_gradient =
        (frame->style.mode == MARCH_COMPOSITE || frame->style.mode == MARCH_PATH) &&
        (table->ramp_count > 0 || table->gradient_base != 1);
}

void add_plane(const frame_source *source, const double normal[3], double offset,
               march_frame *frame) {
    const vxm_volume *volume = source->volume;
    const double *affine = volume->info.affine;
    /* Scaled so that its dot product with a stride is a cosine. */
    const double scale = 1 / (length3(normal) * source->scene->step * volume->unit);
    float *plane = frame->bounds.planes[frame->bounds.plane_count++];
    for (int axis = 0; axis < 3; axis++)
        plane[axis] = (float)(scale * dot3(normal, (double[3]){affine[axis], affine[4 + axis],
                                                               affine[8 + axis]}));
    double corner[3];
    affine_point(affine, (double[3]){-0.5, -0.5, -0.5}, corner);
    plane[3] = (float)clamp(scale * (offset - dot3(normal, corner)), -1e18, 1e18);
    frame->style.cuts = true;
}

/* A cropped face is a plane like any other, so that it is lit as a cut. */
static void describe_cuts(const frame_source *source, march_frame *frame) {
    const vxm_volume *volume = source->volume;
    const vxm_scene *scene = source->scene;
    for (int face = 0; face < 6; face++) {
        if (scene->crop[face] == face % 2)
            continue;
        const double *row = &volume->world_to_index[4 * (face / 2)], outward = face % 2 ? 1 : -1;
        const int voxels = volume->info.dims[face / 2];
        const double index = scene->crop[face] * voxels - 0.5;
        add_plane(source, (double[3]){outward * row[0], outward * row[1], outward * row[2]},
                  outward * (index - row[3]), frame);
    }
    for (int i = 0; i < scene->clip.count; i++)
        add_plane(source, scene->clip.planes[i], scene->clip.planes[i][3], frame);
    frame->bounds.face_steps =
        (float)fmax(1, 4 * volume_mean_spacing(volume) / (scene->step * volume->unit));
}

/* Whether some point of the line where planes `a` and `b` meet is kept by all the others. */
static bool keeps_an_edge(double planes[][4], int count, int a, int b) {
    double along[3], from_a[3], from_b[3], point[3];
    cross3(planes[a], planes[b], along);
    const double sine_squared = dot3(along, along);
    if (sine_squared < 1e-12)
        return false;
    cross3(planes[b], along, from_a);
    cross3(along, planes[a], from_b);
    for (int axis = 0; axis < 3; axis++)
        point[axis] = (planes[a][3] * from_a[axis] + planes[b][3] * from_b[axis]) / sine_squared;
    double from = -INFINITY, to = INFINITY;
    for (int i = 0; i < count; i++) {
        const double slope = dot3(planes[i], along), room = planes[i][3] - dot3(planes[i], point);
        if (fabs(slope) < 1e-12 && room < -1e-6)
            return false;
        if (fabs(slope) >= 1e-12)
            *(slope > 0 ? &to : &from) =
                slope > 0 ? fmin(to, room / slope) : fmax(from, room / slope);
    }
    return from <= to;
}

/* What is kept is a convex solid, so it has an edge unless it is empty. Each plane first moves in
 * by a little, since a solid with no thickness is nothing too. */
bool cuts_leave_nothing(const march_bounds *bounds) {
    double planes[6 + MAX_PLANES][4] = {0};
    const int count = 6 + bounds->plane_count;
    for (int axis = 0; axis < 3; axis++) {
        planes[axis][axis] = -1;
        planes[3 + axis][axis] = 1;
        planes[3 + axis][3] = bounds->high[axis];
    }
    for (int i = 6; i < count; i++) {
        const float *plane = bounds->planes[i - 6];
        const double length = length3((double[3]){plane[0], plane[1], plane[2]});
        for (int part = 0; part < 4; part++)
            planes[i][part] = plane[part] / length - (part == 3 ? 1e-3 : 0);
    }
    for (int a = 0; a < count; a++)
        for (int b = 0; b < a; b++)
            if (keeps_an_edge(planes, count, a, b))
                return false;
    return true;
}

vxm_status describe_frame(const frame_source *source, march_frame *frame, vxm_report *report) {
    const vxm_volume *volume = source->volume;
    const vxm_scene *scene = source->scene;
    const double most_steps = 2 * volume->radius / (scene->step * volume->unit);
    if (most_steps > MOST_STEPS)
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "a ray would take %.3g steps, past the limit of %.0f; raise `step` or check "
                    "`spacing`",
                    most_steps, MOST_STEPS);
    const vxm_camera camera = camera_of(scene, volume);
    const int *dims = volume->info.dims;
    *frame = (march_frame){
        .style = describe_style(volume, scene),
        .view = describe_view(volume, scene, &camera),
        .volume = describe_voxels(volume, (voxel_box){.size = {dims[0], dims[1], dims[2]}}),
        .film = describe_film(scene),
        .table = describe_table(source),
        .bounds = {.high = {(float)dims[0], (float)dims[1], (float)dims[2]},
                   .most_steps = (float)(most_steps + 1)},
        .light = describe_light(source, &camera),
    };
    describe_gradient_opacity(source, frame);
    describe_cuts(source, frame);
    describe_pass(scene, 0, frame);
    return VXM_OK;
}

void describe_pass(const vxm_scene *scene, int pass, march_frame *frame) {
    double within[2];
    if (scene->mode == VXM_PATH) { /* Roberts's R2 sequence: even for any number of passes */
        within[0] = fmod(0.5 + pass * 0.7548776662466927, 1);
        within[1] = fmod(0.5 + pass * 0.5698402909980532, 1);
    } else { /* a grid, from its middle on, and by diagonals so that a few passes already spread */
        const int side = scene->supersample, column = (pass + side / 2) % side;
        const int row = (column + pass / side) % side;
        within[0] = (column + 0.5) / side;
        within[1] = (row + 0.5) / side;
    }
    for (int axis = 0; axis < 2; axis++)
        frame->view.centre[axis] = (float)(scene->size[axis] / 2.0 - within[axis]);
    frame->film.pass = pass;
}
