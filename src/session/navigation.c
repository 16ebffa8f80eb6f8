/* Moving the camera, and finding what is under the pointer. Values that the pointer sets are
 * rounded below what a pixel shows, so that they stay short in a command or a scene file. */
#include <stdio.h>

#include "base/report.h"
#include "session/session.h"

static const scene_view *view_of(const session *self) {
    return &self->document.resolved.view;
}

static double within_limits(const char *setting, double value) {
    return clamp(value, vxm_setting_find(setting)->min, vxm_setting_find(setting)->max);
}

void session_orbit(session *self, double right, double down) {
    const scene_view *view = view_of(self);
    document_turn(&self->document, round_to_precision(remainder(view->azimuth - right, 360), 0.1),
                  round_to_precision(within_limits("elevation", view->elevation + down), 0.1));
}

void session_look_at(session *self, vec3 target) {
    const scene_view *view = view_of(self);
    for (int i = 0; i < 3; i++)
        target.at[i] = within_limits(
            "target", round_to_precision(target.at[i], 1e-4 * view->space.radius / view->zoom));
    document_aim(&self->document, target.at, view->zoom);
}

void session_pan(session *self, double right, double down) {
    const vxm_camera camera = view_camera(view_of(self));
    session_look_at(self, vec3_sub(vec3_of(camera.target), camera_shift(&camera, right, down)));
}

void session_zoom(session *self, double factor, double right, double down) {
    const scene_view *view = view_of(self);
    const double wanted = view->zoom * factor;
    const double zoom = within_limits("zoom", round_to_precision(wanted, wanted / 1000));
    const double follow = view->zoom / zoom - 1;
    session_pan(self, right * follow, down * follow);
    document_aim(&self->document, view->target, zoom);
}

void session_fly(session *self, double distance) {
    const vxm_camera camera = view_camera(view_of(self));
    session_look_at(self, vec3_add_scaled(vec3_of(camera.target), vec3_of(camera.forward),
                                          distance * view_of(self)->space.radius));
}

vxm_status session_look_from(session *self, int axis, bool positive, vxm_report *report) {
    /* By the axis's role: the one after the up axis, the one after that, and the up axis. */
    static const double angles[3][2][2] = {
        {{180, 0}, {0, 0}}, {{-90, 0}, {90, 0}}, {{90, -90}, {-90, 90}}};
    const double *chosen = angles[(axis + 2 - (int)view_of(self)->up) % 3][positive];
    document_turn(&self->document, chosen[0], chosen[1]);
    return self->document.wanted.view.fit ? session_set(self, "fit", "on", report) : VXM_OK;
}

vxm_status session_reset_camera(session *self, vxm_report *report) {
    document_turn(&self->document, VXM_AUTO, VXM_AUTO);
    TRY(session_set(self, "fov", "auto", report));
    return session_set(self, "fit", "on", report);
}

vxm_status session_resize(session *self, int width, int height, vxm_report *report) {
    if (width == view_of(self)->size[0] && height == view_of(self)->size[1])
        return VXM_OK;
    char size[32];
    snprintf(size, sizeof size, "%dx%d", width, height);
    return session_set(self, "size", size, report);
}

/* ---- Probing --------------------------------------------------------------------------------- */

static int nearest_voxel(double index) {
    return (int)floor(clamp(index + 0.5, -1, INT32_MAX));
}

static double value_at_index(const vxm_volume *volume, vec3 index) {
    return vxm_volume_value(volume, nearest_voxel(index.at[0]), nearest_voxel(index.at[1]),
                            nearest_voxel(index.at[2]));
}

vxm_hit session_probe(const session *self, vec3 at) {
    const shared_volume *whole = session_volume(self);
    const vxm_volume *resident = resident_copy_of(whole)->volume;
    const vec3 index = vec3_transform(whole->world_to_index, at);
    vxm_hit hit = {.found = true,
                   .value = value_at_index(resident, vec3_transform(resident->world_to_index, at))};
    for (int i = 0; i < 3; i++) {
        hit.position[i] = at.at[i];
        hit.voxel[i] = nearest_voxel(index.at[i]);
        hit.found &= hit.voxel[i] >= 0 && hit.voxel[i] < whole->info.dims[i];
    }
    return hit;
}

vxm_hit session_pick(const session *self, int x, int y) {
    const shared_volume *resident = resident_copy_of(session_volume(self));
    const vxm_scene whole = document_scene(&self->document, self->layer);
    const vxm_scene scene = scene_adapted_to(resident, &whole);
    vxm_hit hit;
    if (vxm_scene_pick(&scene, resident->volume, x, y, &hit, NULL) != VXM_OK)
        return (vxm_hit){0};
    /* The hit names a voxel of the file's own grid. */
    return hit.found && resident->is_reduced ? session_probe(self, vec3_of(hit.position)) : hit;
}

void session_sample_plane(const session *self, const slice_plane *plane, double *values) {
    const vxm_volume *volume = resident_copy_of(session_volume(self))->volume;
    slice_plane grid = {.corner = vec3_transform(volume->world_to_index, plane->corner)};
    affine_vector(volume->world_to_index, plane->across.at, grid.across.at);
    affine_vector(volume->world_to_index, plane->down.at, grid.down.at);
    const int width = plane->pixels[0], height = plane->pixels[1];
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            *values++ = value_at_index(
                volume, point_on_plane(&grid, (x + 0.5) / width, (y + 0.5) / height));
}
