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
