/* Sampling one of several layers, which may be of labels or colours, or have a mask. */
#pragma once

#include "deferred.h"

/* The marcher that samples one of the frame's layers alone. Its style keeps what is constant. */
MARCH_INLINE marcher focus_on(const marcher *m, int index) {
    const bool seated = ON_DEVICE && m->style.seated;
    const march_layer *layer = seated ? &m->extras->seats[index] : &m->frame->layers[index];
    marcher one = *m;
    one.layer = layer;
    one.entries = layer->table.entries;
    one.style = style_of_layer(m->style, layer);
    if (seated)
        one.style.labels = index == LABEL_SEAT;
    return one;
}

/* Runs `statement` for each `layer`. The device fetches quickly only from a texture that it knows
 * all threads to share, so the seats are spelled out. */
#define FOR_EACH_LAYER(m, statement)                                                               \
    do {                                                                                           \
        if (ON_DEVICE && (m)->style.seated) {                                                      \
            UNROLLED                                                                               \
            for (int layer = 0; layer < ((m)->style.labels ? SEATS : LABEL_SEAT); layer++)         \
                if ((m)->extras->seats[layer].size[0] > 0)                                         \
                    (statement);                                                                   \
        } else {                                                                                   \
            ROLLED                                                                                 \
            for (int layer = 0; layer < (m)->frame->layer_count; layer++)                          \
                (statement);                                                                       \
        }                                                                                          \
    } while (0)

/* A label has a surface even where no gradient is in reach, or its inside would be black. */
MARCH_INLINE vec3 label_normal_or_default(const marcher *m, const ray *r, vec3 normal) {
    const vec3 at_45_degrees = scale3(r->stride, 0.7071f / dot(r->stride, r->stride));
    return m->style.lighting == LIGHT_PHONG
               ? vselect3(dot(normal, normal) > 0, normal, at_45_degrees)
               : normal;
}

/* Where a mask ends, the surface that shows is the mask's. */
MARCH_INLINE vec3 normal_within_mask(const marcher *m, vec3 at, label_sample inside, vmask wanted,
                                     vec3 normal) {
    const vmask at_edge = wanted & (inside.weight < 0.999f);
    if (!any_lane(at_edge))
        return normal;
    return vselect3(at_edge, label_normal(mask_of(m), at, inside, at_edge), normal);
}

/* Lights `c`, or if its layer glows, makes its colour an emission. */
MARCH_INLINE void shade_layer(const marcher *m, const ray *r, vec3 normal, coefficients *c) {
    const bool separates = m->frame->style.lighting == LIGHT_SOFT || m->style.mode & SCATTERS;
    const bool glows = m->style.is_general && m->layer->glows && separates;
    shade(m, r->stride, normal, c);
    c->emission = glows ? c->color : splat3(0);
    c->color = glows ? splat3(0) : c->color;
}

/* Whether coefficients.key_color is to hold the finish. */
MARCH_INLINE bool keeps_finish(const marcher *m) {
    return m->style.lighting == LIGHT_SOFT &&
           (m->style.mode & SCATTERS || is_in_stage(m, GATHERS_FOR_PATHS));
}

MARCH_INLINE vec3 finish_of(const march_layer *layer) {
    return vec3_of(splat(layer->roughness), splat(layer->gloss), splat(0));
}

MARCH_INLINE bool classify_label(const marcher *m, vec3 at, const march_step *step, coefficients *c,
                                 vec3 *finish) {
    const bool inlines = ON_DEVICE && !m->style.is_general;
    const label_sample found = inlines ? filter_labels(m->layer, at) : label_at(m->layer, at);
    const vmask shows = step->active & (label_coverage(found) > 0);
    if (!any_lane(shows))
        return false;
    const rgba entry = label_entry_of(m->layer, found.level);
    c->color = rgb_of(entry);
    c->sigma_t = masked(shows, entry.alpha * label_coverage(found));
    c->normal = m->style.lighting == LIGHT_NONE ? splat3(0)
                : inlines                       ? prewitt_normal(m->layer, at, found, shows)
                                                : label_normal(m->layer, at, found, shows);
    c->surface = masked(dot(c->normal, c->normal) > 0, splat(1));
    const int half = m->layer->table.intervals + 2;
    if (keeps_finish(m) && m->layer->table.entry_count > half) {
        const rgba own = label_entry_of(m->layer, found.level + (float)half);
        *finish = vselect3(own.red >= 0, rgb_of(own), *finish);
    }
    return true;
}

/* The fraction along a step at which to take its colour. A pre-integrated step may show only near
 * one end, and have no colour at its middle. */
MARCH_INLINE vfloat visible_middle(const marcher *m, const march_step *step) {
    const vfloat front = vclamp(step->front.coord, 1e-9f, 1),
                 back = vclamp(step->back.coord, 1e-9f, 1);
    return m->style.preintegrated ? back / (front + back) : splat(0.5f);
}

/* sample_layer for any kind of layer, but without alpha. It is shaded `depth` along the ray. */
MARCH_INLINE bool sample_any_layer(const marcher *m, const ray *r, const march_step *step,
                                   vfloat depth, coefficients *c) {
    const vec3 at = point_at(r, depth), middle = point_at(r, step->start + 0.5f * step->dt);
    const bool lit = m->style.lighting != LIGHT_NONE;
    vec3 finish = finish_of(m->layer);
    if (m->style.labels) {
        if (!classify_label(m, middle, step, c, &finish))
            return false;
        c->normal = label_normal_or_default(m, r, c->normal);
    } else {
        vec3 gradient;
        if (!classify_step(m, r, step, depth, c, &gradient))
            return false;
        if (m->style.colors)
            c->color =
                straight_color_at(m, point_at(r, step->start + step->dt * visible_middle(m, step)));
        c->normal = lit ? normal_at(m, gradient) : gradient;
        c->surface = vsaturate(gradient_length(m->layer, gradient) * m->layer->surface_scale);
    }
    if (m->style.masked && any_lane(c->sigma_t > 0)) {
        const label_sample inside = mask_at(m, middle);
        c->sigma_t *= label_coverage(inside);
        if (lit)
            c->normal = normal_within_mask(m, at, inside, c->sigma_t > 0, c->normal);
    }
    shade_layer(m, r, lit ? visible_normal(m, c->normal, depth) : c->normal, c);
    if (keeps_finish(m))
        c->key_color = finish;
    return true;
}
