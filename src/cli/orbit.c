#include "cli/orbit.h"

#include <stdlib.h>

#include "cli/terminal.h"

void orbit_around(const vxm_scene *scene, int views, orbit *path) {
    path->count = views;
    for (int i = 0; i < views; i++) {
        path->views[i] = *scene;
        path->views[i].azimuth = 10 + i * 360.0 / views;
    }
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

vxm_status orbit_time(vxm_renderer *renderer, const orbit *path, double *milliseconds,
                      vxm_report *report) {
    enum { FEWEST_ORBITS = 3, MOST_ORBITS = 25 };
    const double warm_up_seconds = 0.05, enough_seconds = 1;
    const vxm_scene *views[MOST_VIEWS];
    for (int i = 0; i < path->count; i++)
        views[i] = &path->views[i];

    double times[MOST_ORBITS], total = 0;
    for (int view = 0; total < warm_up_seconds; view = (view + 1) % path->count) {
        TRY(vxm_time_frames(renderer, views + view, 1, times, report));
        total += times[0];
    }
    size_t orbits = 0;
    for (total = 0; orbits < FEWEST_ORBITS || (orbits < MOST_ORBITS && total < enough_seconds);) {
        TRY(vxm_time_frames(renderer, views, path->count, &times[orbits], report));
        total += times[orbits++];
    }
    qsort(times, orbits, sizeof *times, compare_doubles);
    *milliseconds = 1000 * times[orbits / 2] / path->count;
    return VXM_OK;
}

static double psnr_between(const vxm_image *a, const vxm_image *b) {
    const size_t pixels = (size_t)vxm_image_width(a) * (size_t)vxm_image_height(a);
    const uint8_t *first = vxm_image_pixels(a), *second = vxm_image_pixels(b);
    int64_t squares = 0;
    for (size_t i = 0; i < 4 * pixels; i++) { /* the background is opaque, so alpha adds nothing */
        const int square = (first[i] - second[i]) * (first[i] - second[i]);
        squares += square;
    }
    return squares ? 10 * log10(255.0 * 255 * 3 * (double)pixels / (double)squares) : INFINITY;
}

vxm_status orbit_compare(vxm_renderer *renderer, vxm_renderer *reference, const orbit *path,
                         double *decibels, vxm_report *report) {
    vxm_image *image = NULL, *expected = NULL;
    vxm_status status = VXM_OK;
    *decibels = 99;
    for (int i = 0; i < path->count && status == VXM_OK; i++) {
        status = vxm_render(renderer, &path->views[i], &image, report);
        if (status == VXM_OK)
            status = vxm_render(reference, &path->views[i], &expected, report);
        if (status == VXM_OK)
            *decibels = fmin(*decibels, psnr_between(image, expected));
    }
    vxm_image_destroy(image);
    vxm_image_destroy(expected);
    return status;
}

/* A perspective camera's rays sample space with a density that is known at each point, so the count
 * is the sum of that over the box. All of the box must be in view. */
static double samples_in_view(const vxm_volume_info *info, const vxm_scene *scene,
                              const vxm_camera *camera) {
    enum { SIDE = 16 };
    const double *m = info->affine;
    const double space =
        fabs(m[0] * (m[5] * m[10] - m[6] * m[9]) - m[1] * (m[4] * m[10] - m[6] * m[8]) +
             m[2] * (m[4] * m[9] - m[5] * m[8])) *
        info->dims[0] * info->dims[1] * info->dims[2];
    const double pixel_angle = 2 * camera->half_height / scene->size[1] / camera->distance;
    const double step =
        scene->step * fmin(info->spacing[0], fmin(info->spacing[1], info->spacing[2]));
    double rays_per_area = 0;
    for (int point = 0; point < SIDE * SIDE * SIDE; point++) {
        const int at[3] = {point % SIDE, point / SIDE % SIDE, point / SIDE / SIDE};
        double depth = 0, squared = 0;
        for (int row = 0; row < 3; row++) {
            double from_eye =
                m[4 * row + 3] - camera->target[row] + camera->forward[row] * camera->distance;
            for (int axis = 0; axis < 3; axis++)
                from_eye += m[4 * row + axis] * ((at[axis] + 0.5) / SIDE * info->dims[axis] - 0.5);
            depth += from_eye * camera->forward[row];
            squared += from_eye * from_eye;
        }
        rays_per_area += sqrt(squared) / (depth * depth * depth * pixel_angle * pixel_angle);
    }
    return rays_per_area / (SIDE * SIDE * SIDE) * space / step;
}

vxm_status orbit_count_samples(const vxm_volume *volume, const orbit *path, double *samples,
                               vxm_report *report) {
    *samples = 0;
    for (int i = 0; i < path->count; i++) {
        vxm_camera camera;
        TRY(vxm_scene_camera(&path->views[i], volume, &camera, report));
        *samples +=
            samples_in_view(vxm_volume_describe(volume), &path->views[i], &camera) / path->count;
    }
    *samples = round(*samples);
    return VXM_OK;
}
