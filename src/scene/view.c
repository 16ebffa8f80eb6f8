#include "scene/view.h"

#include <string.h>

#include "base/affine.h"
#include "base/numbers.h"

/* Exact at right angles, so that a view along an axis has rays exactly along it. */
static double sine_of(double degrees) {
    return fmod(degrees, 180) == 0 ? 0 : sin(radians(fmod(degrees, 360)));
}

static double cosine_of(double degrees) {
    return sine_of(degrees + 90);
}

vxm_camera view_camera(const scene_view *view) {
    vxm_camera camera = {0};
    memcpy(camera.target, view->target, sizeof camera.target);

    /* The axes take the roles of x, y and z in cyclic order, which never mirrors. */
    const int z = (int)view->up, x = (z + 1) % 3, y = (z + 2) % 3;
    camera.forward[x] = -cosine_of(view->elevation) * cosine_of(view->azimuth);
    camera.forward[y] = -cosine_of(view->elevation) * sine_of(view->azimuth);
    camera.forward[z] = -sine_of(view->elevation);
    camera.right[x] = -sine_of(view->azimuth);
    camera.right[y] = cosine_of(view->azimuth);
    cross3(camera.right, camera.forward, camera.up);

    const double half_fov = radians(view->fov) / 2, radius = view->space.radius / view->zoom;
    const double half_short_side = view->ortho ? radius : radius / cos(half_fov);
    const double short_side = min_int(view->size[0], view->size[1]);
    camera.distance = view->ortho ? INFINITY : radius / sin(half_fov);
    camera.half_width = half_short_side * view->size[0] / short_side;
    camera.half_height = half_short_side * view->size[1] / short_side;
    return camera;
}

bool view_wants_framing(const scene_view *view) {
    return view->fit || (isnan(view->azimuth) && isnan(view->elevation) && isnan(view->fov) &&
                         isnan(view->zoom) && isnan(view->target[0]) && !view->ortho);
}

const char *direction_name(bool anatomical, int axis, bool positive) {
    static const char *const sides[3][2] = {{"L", "R"}, {"P", "A"}, {"I", "S"}};
    static const char *const names[3][2] = {{"-X", "X"}, {"-Y", "Y"}, {"-Z", "Z"}};
    return (anatomical ? sides : names)[axis][positive];
}
