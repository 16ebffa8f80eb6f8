#include "viewer/base/geometry.h"

static const double NEAREST_DEPTH = 0.02; /* as a share of the target's */

vector cross(vector a, vector b) {
    vector result;
    for (int i = 0; i < 3; i++)
        result.at[i] =
            a.at[(i + 1) % 3] * b.at[(i + 2) % 3] - a.at[(i + 2) % 3] * b.at[(i + 1) % 3];
    return result;
}

static vector column(const vxm_volume_info *info, int index) {
    return (vector){{info->affine[index], info->affine[4 + index], info->affine[8 + index]}};
}

vector box_point(const vxm_volume_info *info, vector shares) {
    vector world = column(info, 3);
    for (int axis = 0; axis < 3; axis++)
        world = moved(world, column(info, axis), shares.at[axis] * info->dims[axis] - 0.5);
    return world;
}

vector box_centre(const vxm_volume_info *info) {
    return box_point(info, (vector){{0.5, 0.5, 0.5}});
}

double box_radius(const vxm_volume_info *info) {
    return length(moved(box_point(info, (vector){0}), box_centre(info), -1));
}

vector box_corner(const vxm_volume_info *info, const double crop[6], int corner) {
    vector shares;
    for (int axis = 0; axis < 3; axis++)
        shares.at[axis] = crop[2 * axis + (corner >> axis & 1)];
    return box_point(info, shares);
}

vector index_of(const vxm_volume_info *info, vector world) {
    const vector from_origin = moved(world, column(info, 3), -1);
    vector index;
    for (int axis = 0; axis < 3; axis++) {
        const vector normal = cross(column(info, (axis + 1) % 3), column(info, (axis + 2) % 3));
        index.at[axis] = dot(from_origin, normal) / dot(column(info, axis), normal);
    }
    return index;
}

const char *axis_name(const vxm_volume_info *info, int axis, bool positive) {
    static const char *const anatomy[3][2] = {{"L", "R"}, {"P", "A"}, {"I", "S"}};
    static const char *const plain[3][2] = {{"-X", "X"}, {"-Y", "Y"}, {"-Z", "Z"}};
    return (info->anatomical ? anatomy : plain)[axis][positive];
}

/* 0 at the eye and 1 at the target. In an orthographic view it is 1 everywhere. */
static double depth_of(const vxm_camera *camera, vector world) {
    const vector from_target = moved(world, vector_of(camera->target), -1);
    return 1 + dot(from_target, vector_of(camera->forward)) / camera->distance;
}

bool lens_project(const lens *self, vector world, point *seen) {
    const vxm_camera *camera = &self->camera;
    const vector from_target = moved(world, vector_of(camera->target), -1);
    const double depth = depth_of(camera, world);
    const double u = dot(from_target, vector_of(camera->right)) / (camera->half_width * depth);
    const double v = dot(from_target, vector_of(camera->up)) / (camera->half_height * depth);
    *seen = point_in(self->box, (1 + u) / 2, (1 - v) / 2);
    return depth > NEAREST_DEPTH / 2;
}

bool lens_project_line(const lens *self, vector from, vector to, point seen[2]) {
    const double depths[2] = {depth_of(&self->camera, from), depth_of(&self->camera, to)};
    if (fmax(depths[0], depths[1]) < NEAREST_DEPTH)
        return false;
    const vector ends[2] = {from, to};
    const double crossing = (NEAREST_DEPTH - depths[0]) / (depths[1] - depths[0]);
    const vector cut = moved(from, moved(to, from, -1), crossing);
    for (int end = 0; end < 2; end++)
        lens_project(self, depths[end] < NEAREST_DEPTH ? cut : ends[end], &seen[end]);
    return true;
}

vector lens_unproject(const lens *self, point shift) {
    const vxm_camera *camera = &self->camera;
    const double per_point = 2 * camera->half_height / self->box.height;
    return moved(scaled(vector_of(camera->right), shift.x * per_point), vector_of(camera->up),
                 -shift.y * per_point);
}
