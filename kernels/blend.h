/* Blending: what each mode makes of a step, and what a ray has gathered so far. */
#pragma once

#include "sample.h"

/* A ray stops once less light than this gets through. */
#define OPAQUE_TRANSMITTANCE 0.004f

/* A mode uses only its own fields, and the compiler drops the others. */
typedef struct {
    vec3 color;           /* premultiplied */
    vfloat transmittance; /* 0 once a ray has stopped at a surface or a collision */
    vfloat maximum;       /* of the table coordinate */
    vfloat total, length; /* for averages: the integral of the value, and the steps that have one */

    vfloat stop;                /* where it stopped; for a surface, the start of that step, */
    vfloat stop_dt, stop_front; /* its length, and the coordinate at its start */
    vfloat optical_depth;       /* for paths: what is left to cross before a collision */

    /* Soft light is applied after the march, at the weighted middle of what shows. */
    vec3 key_color, normal;
    vfloat depth, focus; /* `normal` and `depth` are sums, whose weights add up to `focus` */
    vec3 emission;       /* of the layers that glow */
} accumulator;

MARCH_INLINE accumulator empty_accumulator(void) {
    const vfloat zero = splat(0);
    const vec3 none = splat3(0);
    const accumulator acc = {none, splat(1), zero, zero, zero, zero, zero,
                             zero, zero,     none, none, zero, zero, none};
    return acc;
}

/* Whether a later step could still change the pixel: early ray termination. */
MARCH_INLINE vmask is_open(march_style style, const accumulator *acc) {
    return style.mode & KEEPS_MAXIMUM ? acc->maximum < 1.0f
                                      : acc->transmittance > OPAQUE_TRANSMITTANCE;
}

/* An accumulator as four floats, to be carried from brick to brick. Each starts at 0. */
MARCH_INLINE rgba partial_of(march_style style, const accumulator *acc) {
    const vec3 gathered = style.mode & KEEPS_MAXIMUM ? vec3_of(acc->maximum, splat(0), splat(0))
                          : style.mode & PROJECTS    ? vec3_of(acc->total, acc->length, splat(0))
                                                     : acc->color;
    return rgba_of(gathered, 1.0f - acc->transmittance);
}

MARCH_INLINE accumulator accumulator_of(march_style style, rgba partial) {
    accumulator acc = empty_accumulator();
    if (style.mode & KEEPS_MAXIMUM) {
        acc.maximum = partial.red;
    } else if (style.mode & PROJECTS) {
        acc.total = partial.red;
        acc.length = partial.green;
    } else {
        acc.color = rgb_of(partial);
        acc.transmittance = 1.0f - partial.alpha;
    }
    return acc;
}

/* Front-to-back compositing of what lies `depth` steps along the ray. */
MARCH_INLINE void composite(march_style style, const coefficients *c, vfloat depth,
                            accumulator *acc) {
    const vfloat weight = acc->transmittance * c->alpha;
    if (style.lighting == LIGHT_SOFT) {
        const vfloat focus = weight * c->alpha; /* so a surface outweighs the haze in front of it */
        acc->key_color = madd(acc->key_color, c->key_color, weight);
        acc->normal = madd(acc->normal, c->normal, focus);
        acc->depth += depth * focus;
        acc->focus += focus;
        if (IS_PLACED(style))
            acc->emission = madd(acc->emission, c->emission, weight);
    }
    acc->color = madd(acc->color, c->color, weight);
    acc->transmittance -= weight;
}

MARCH_INLINE void find_collision(march_style style, const coefficients *c, vfloat start, vfloat dt,
                                 accumulator *acc) {
    const vfloat crossed = c->sigma_t * dt;
    const vmask collides = crossed > acc->optical_depth;
    acc->stop = vselect(collides, start + dt * acc->optical_depth / crossed, acc->stop);
    if (IS_PLACED(style))
        acc->emission = vselect3(collides, c->emission, acc->emission);
    acc->color = vselect3(collides, c->color, acc->color);
    acc->transmittance = masked(vnot(collides), acc->transmittance);
    acc->optical_depth -= masked(vnot(collides), crossed);
}

MARCH_INLINE void find_crossing(float iso, const march_step *step, accumulator *acc) {
    const vfloat front = step->front.coord, back = step->back.coord;
    const vmask crosses =
        step->active & (((front < iso) & (back >= iso)) | ((front >= iso) & (back < iso)));
    acc->stop = vselect(crosses, step->start, acc->stop);
    acc->stop_dt = vselect(crosses, step->dt, acc->stop_dt);
    acc->stop_front = vselect(crosses, front, acc->stop_front);
    acc->transmittance = masked(vnot(crosses), acc->transmittance);
}

/* Red, green and blue each project by themselves, as three channels would. */
MARCH_INLINE void project_color(const marcher *m, vec3 at, vmask counts, vfloat dt,
                                accumulator *acc) {
    vec3 color = rgb_of(color_at(m, at));
    if (m->layer->inverts)
        color = madd(splat3(1), color, splat(-1));
    const vec3 highest = vec3_of(vmax(color.x, acc->color.x), vmax(color.y, acc->color.y),
                                 vmax(color.z, acc->color.z));
    acc->color = vselect3(
        counts, m->frame->style.mode & KEEPS_MAXIMUM ? highest : madd(acc->color, color, dt),
        acc->color);
}

MARCH_INLINE void blend_step(const marcher *m, const ray *r, march_step step, accumulator *acc) {
    const march_mode mode = m->style.mode;
    coefficients c;
    if (!(mode & PROJECTS))
        step.active = step.active & is_open(m->style, acc);
    if (mode & KEEPS_MAXIMUM) {
        acc->maximum =
            vselect(step.active, vmax(table_coord(m, step.value), acc->maximum), acc->maximum);
        if (HAS(m->style, masked))
            acc->length += masked(step.active & (step.value > -INFINITY), step.dt);
    } else if (mode & PROJECTS) {
        const vmask counts = step.active & (step.value > -INFINITY); /* and so is not NaN */
        acc->total += masked(counts, step.value * step.dt);
        acc->length += masked(counts, step.dt);
        if (HAS(m->style, colors))
            project_color(m, point_at(r, step.start + 0.5f * step.dt), counts, step.dt, acc);
    } else if (mode & FINDS_SURFACE) {
        find_crossing(m->layer->table.iso, &step, acc);
    } else if (!IS_PLACED(m->style) && sample_layer(m, r, &step, &c)) {
        if (mode & SCATTERS)
            find_collision(m->style, &c, step.start, step.dt, acc);
        else
            composite(m->style, &c, step.start + 0.5f * step.dt, acc);
    }
}
