/* One group of pixels, from the camera to the film. This is what the backends call. */
#pragma once

#include "film.h"
#include "path.h"
#include "soft_light.h"
#include "surface.h"

/* Whether any ray of a rectangle of pixels can meet anything. */
MARCH_INLINE bool is_covered(const march_view *view, int left, int top, int width, int height) {
    return left < view->covered[2] && left + width > view->covered[0] && top < view->covered[3] &&
           top + height > view->covered[1];
}

MARCH_INLINE void render_uncovered(const marcher *m, pixel_group group) {
    if (m->frame->film.pixels)
        expose(m, group, rgba_of(vec3_all(0), spread(0)));
}

/* Premultiplied. A projection is opaque wherever its ray meets the box. */
MARCH_INLINE rgba color_of(const marcher *m, const ray_sum *sum) {
    if (m->style.mode != MARCH_PEAK && m->style.mode != MARCH_AVERAGE)
        return partial_of(m->style, sum);
    const real place = m->style.mode == MARCH_PEAK
                           ? sum->peak
                           : only(sum->counted > 0, place_of(m, sum->total / sum->counted));
    const real cover = only(cache_get(m->cache, CACHED_LENGTH) > 0, spread(1));
    return rgba_of(scaled(rgb_of(look_up(m, place)), cover), cover);
}

/* A group's rays, from the camera on. */
typedef struct {
    ray cast;
    interval middles;
    ray_sum sum;
} pixel_rays;

MARCH_INLINE pixel_rays begin_pixels(const marcher *m, pixel_group group) {
    const march_frame *frame = m->frame;
    pixel_rays rays = {
        cast_from_camera(m, coordinates_of(group, false), coordinates_of(group, true)), all_steps(),
        empty_sum()};
    if (m->style.mode == MARCH_PEAK || m->style.mode == MARCH_AVERAGE)
        cache_put(m->cache, CACHED_LENGTH, rays.cast.length);
    if (frame->film.partials) {
        rays.middles = steps_in_brick(&frame->brick, &rays.cast);
        rays.sum = sum_of_partial(m->style, load_colors(&frame->view, group, frame->film.partials));
    }
    return rays;
}

MARCH_INLINE void finish_pixels(const marcher *m, pixel_group group, const ray_sum *sum) {
    if (m->frame->film.pixels)
        expose(m, group, color_of(m, sum));
    else
        store_colors(&m->frame->view, group, partial_of(m->style, sum), m->frame->film.partials);
}

/* For the styles that need nothing but the march. */
MARCH_INLINE void render_simple_pixels(const marcher *m, pixel_group group) {
    pixel_rays rays = begin_pixels(m, group);
    march(m, &rays.cast, rays.middles, &rays.sum);
    finish_pixels(m, group, &rays.sum);
}

/* For every style but paths. */
MARCH_INLINE void render_pixels(const marcher *m, pixel_group group) {
    pixel_rays rays = begin_pixels(m, group);
    if (m->style.mode == MARCH_ISO && m->style.cuts)
        add_cap(m, &rays.cast, rays.middles, &rays.sum);
    march(m, &rays.cast, rays.middles, &rays.sum);
    if (m->style.mode == MARCH_ISO)
        add_surface(m, &rays.cast, &rays.sum);
    if (m->style.lighting == LIGHT_SOFT)
        apply_soft_light(m, &rays.cast, &rays.sum);
    finish_pixels(m, group, &rays.sum);
}

MARCH_INLINE void render_paths(const marcher *m, pixel_group group) {
    expose(m, group, trace_path(m, group));
}
