#include "scene/camera.h"

#include <string.h>

#include "base/affine.h"
#include "base/numbers.h"
#include "volume/volume.h"

/* Exact at right angles, so that a view along an axis has rays exactly along it. */
static double sine_of(double degrees) {
    return fmod(degrees, 180) == 0 ? 0 : sin(radians(fmod(degrees, 360)));
}

static double cosine_of(double degrees) {
    return sine_of(degrees + 90);
}

vxm_camera camera_of(const vxm_scene *scene, const vxm_volume *volume) {
    vxm_camera camera = {0};
    memcpy(camera.target, scene->target, sizeof camera.target);

    /* The axes take the roles of x, y and z in cyclic order, which never mirrors. */
    const int z = (int)scene->up, x = (z + 1) % 3, y = (z + 2) % 3;
    camera.forward[x] = -cosine_of(scene->elevation) * cosine_of(scene->azimuth);
    camera.forward[y] = -cosine_of(scene->elevation) * sine_of(scene->azimuth);
    camera.forward[z] = -sine_of(scene->elevation);
    camera.right[x] = -sine_of(scene->azimuth);
    camera.right[y] = cosine_of(scene->azimuth);
    cross3(camera.right, camera.forward, camera.up);

    const double half_fov = radians(scene->fov) / 2, radius = volume->radius / scene->zoom;
    const double half_short_side = scene->ortho ? radius : radius / cos(half_fov);
    const double short_side = min_int(scene->size[0], scene->size[1]);
    camera.distance = scene->ortho ? INFINITY : radius / sin(half_fov);
    camera.half_width = half_short_side * scene->size[0] / short_side;
    camera.half_height = half_short_side * scene->size[1] / short_side;
    return camera;
}
