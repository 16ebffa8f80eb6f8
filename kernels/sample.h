/* Sampling: from a step through one layer to its coefficients. blend.h sees only those.
 *
 * Light follows the emission-absorption model (Max, "Optical models for direct volume rendering",
 * IEEE TVCG 1(2), 1995), with a base of 2: sigma_t is in halvings of the light per step, so a step
 * of length dt has an opacity of 1 - 2^(-sigma_t dt). */
#pragma once

#include "labels.h"
#if LANES > 1
#include "lanes/spline.h"
#endif

/* ---- The field ------------------------------------------------------------------------------- */

/* The cubic B-spline. At a fraction f past voxel i, along one axis,
 *
 *     value = w0 v[i-1] + w1 v[i] + w2 v[i+1] + w3 v[i+2],
 *     w0 = (1-f)^3 / 6,  w1 = 2/3 - f^2 (1 - f/2),  w3 = f^3 / 6,  w2 = 1 - w0 - w1 - w3.
 *
 * Each pair of terms is one linear fetch, at i - w0 / (w0 + w1) and at i + 1 + w3 / (w2 + w3), in
 * voxels. So 64 voxels take 8 trilinear fetches. See Sigg and Hadwiger, "Fast third-order texture
 * filtering", GPU Gems 2, chapter 20, 2005. */
typedef struct {
    vfloat first, second; /* positions */
    vfloat weight;        /* of the second */
} spline_pair;

MARCH_INLINE spline_pair spline_pair_at(vfloat position) {
    const vfloat centre = vround(position - 1.0f) + 0.5f; /* of the voxel at or before it */
    const vfloat f = position - centre, g = 1.0f - f;
    const vfloat w0 = g * g * g * (1.0f / 6), w3 = f * f * f * (1.0f / 6);
    const vfloat w1 = 2.0f / 3 - f * f * (1.0f - 0.5f * f);
    const vfloat w01 = w0 + w1;
    const spline_pair pair = {centre - w0 / w01, centre + 1.0f + w3 / (1.0f - w01), 1.0f - w01};
    return pair;
}

#if LANES == 1

/* Where a texel holds the four voxels along x, four fetches are enough. */
MARCH_INLINE vfloat fetch_cubic_by_rows(const march_volume *volume, vec3 at) {
    const spline_pair y = spline_pair_at(at.y), z = spline_pair_at(at.z);
    const vfloat centre = vround(at.x - 1.0f) + 0.5f, f = at.x - centre, g = 1.0f - f;
    const vfloat w0 = g * g * g * (1.0f / 6), w3 = f * f * f * (1.0f / 6);
    const vfloat w1 = 2.0f / 3 - f * f * (1.0f - 0.5f * f);
    vfloat corners[4];
    UNROLLED
    for (int i = 0; i < 4; i++) {
        const rgba row =
            fetch_texel(volume->rows, vec3_of(centre + 2.0f, i & 1 ? y.second : y.first,
                                              i & 2 ? z.second : z.first));
        corners[i] =
            w0 * row.red + w1 * row.green + (1.0f - w0 - w1 - w3) * row.blue + w3 * row.alpha;
    }
    return lerp(lerp(corners[0], corners[1], y.weight), lerp(corners[2], corners[3], y.weight),
                z.weight);
}

MARCH_BULKY vfloat fetch_cubic(const march_volume *volume, march_style style, vec3 at) {
    if (ON_DEVICE && style.stored_rows)
        return fetch_cubic_by_rows(volume, at);
    const spline_pair x = spline_pair_at(at.x), y = spline_pair_at(at.y), z = spline_pair_at(at.z);
    vfloat corners[8];
    UNROLLED
    for (int i = 0; i < 8; i++)
        corners[i] = fetch_voxel(volume, style,
                                 vec3_of(i & 1 ? x.second : x.first, i & 2 ? y.second : y.first,
                                         i & 4 ? z.second : z.first));
    const vfloat front = lerp(lerp(corners[0], corners[1], x.weight),
                              lerp(corners[2], corners[3], x.weight), y.weight);
    const vfloat back = lerp(lerp(corners[4], corners[5], x.weight),
                             lerp(corners[6], corners[7], x.weight), y.weight);
    return lerp(front, back, z.weight);
}

MARCH_BULKY vec3 fetch_cubic_gradient(const march_volume *volume, march_style style, vec3 at,
                                      vmask wanted) {
    (void)wanted;
    vec3 gradient = splat3(0);
    ROLLED
    for (int i = 0; i < 3; i++) {
        const vec3 axis =
            vec3_of(splat((float)(i == 0)), splat((float)(i == 1)), splat((float)(i == 2)));
        gradient = madd(gradient, axis,
                        fetch_cubic(volume, style, madd(at, axis, splat(1))) -
                            fetch_cubic(volume, style, madd(at, axis, splat(-1))));
    }
    return gradient;
}

#endif

/* At a point in the layer's own texels. */
MARCH_INLINE vfloat field_at(const marcher *m, vec3 at) {
    return m->style.filter == FILTER_CUBIC ? fetch_cubic(&m->layer->volume, m->style, at)
                                           : fetch_voxel(&m->layer->volume, m->style, at);
}

/* Outside the modes that absorb, this also applies the mask, and gives labels as an indicator. */
MARCH_INLINE vfloat value_at(const marcher *m, vec3 in_space) {
    const vec3 at = IS_PLACED(m->style) ? to_layer(m->layer, in_space) : in_space;
    /* NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): kernels of one layer never ask */
    const bool absorbs = m->style.mode & ABSORBS;
    const vfloat value =
        HAS(m->style, labels) && !absorbs ? label_at(m->layer, in_space).weight : field_at(m, at);
    if (!HAS(m->style, masked) || absorbs)
        return value;
    return vselect(mask_at(m, in_space).weight >= 0.5f, value, splat(m->layer->masked_value));
}

/* Premultiplied. */
MARCH_INLINE rgba color_at(const marcher *m, vec3 at) {
    const march_layer *colors = &m->frame->layers[m->layer->colors];
    return fetch_color(&colors->volume, colors->style, to_layer(colors, at));
}

MARCH_INLINE vec3 straight_color_at(const marcher *m, vec3 at) {
    const rgba color = color_at(m, at);
    return scale3(rgb_of(color), 1.0f / vmax(color.alpha, splat(1e-6f)));
}

/* Filtering is linear, so the filtered differences are the differences of the filtered field. */
MARCH_INLINE rgba filter_stored_gradients(const march_volume *volume, march_style style, vec3 at) {
    if (style.filter != FILTER_CUBIC)
        return fetch_stored_gradient(volume, at);
    const spline_pair x = spline_pair_at(at.x), y = spline_pair_at(at.y), z = spline_pair_at(at.z);
    rgba sum = rgba_of(splat3(0), splat(0));
    UNROLLED
    for (int i = 0; i < 8; i++) {
        const vec3 corner = vec3_of(i & 1 ? x.second : x.first, i & 2 ? y.second : y.first,
                                    i & 4 ? z.second : z.first);
        sum =
            madd_rgba(sum, fetch_stored_gradient(volume, corner),
                      (i & 1 ? x.weight : 1.0f - x.weight) * (i & 2 ? y.weight : 1.0f - y.weight) *
                          (i & 4 ? z.weight : 1.0f - z.weight));
    }
    return sum;
}

/* The difference of the field at one voxel to either side, along each index axis. It is undefined
 * in the lanes that do not want it. */
MARCH_INLINE vec3 differences_at(const marcher *m, vec3 at, vmask wanted) {
    return m->style.filter == FILTER_CUBIC
               ? fetch_cubic_gradient(&m->layer->volume, m->style, at, wanted)
               : fetch_gradient(&m->layer->volume, m->style, at, wanted);
}

/* One of several layers may lack what the others have. */
MARCH_INLINE bool lacks_stored_gradients(const marcher *m) {
    return IS_PLACED(m->style) && !m->layer->volume.gradients;
}

/* Those differences, or the stored ones with their alpha. */
MARCH_INLINE rgba rough_gradient_at(const marcher *m, vec3 at, vmask wanted) {
    if (!ON_DEVICE || !m->style.stored_gradients)
        return rgba_of(differences_at(m, at, wanted), splat(0));
    return lacks_stored_gradients(m) ? rgba_of(splat3(0), splat(0))
                                     : filter_stored_gradients(&m->layer->volume, m->style, at);
}

/* On a ridge or at a plateau's edge little but rounding is left of a gradient, and a stored one
 * would point elsewhere. Where that `matters`, the differences are taken after all. */
MARCH_INLINE bool is_too_rough(const marcher *m, rgba rough, vmask matters) {
    return ON_DEVICE && m->style.stored_gradients &&
           (lacks_stored_gradients(m) ||
            any_lane(matters &
                     (vabs(rough.red) + vabs(rough.green) + vabs(rough.blue) <= rough.alpha)));
}

MARCH_INLINE vec3 retaken_gradient_at(const marcher *m, vec3 at, vmask wanted) {
    return scale3(differences_at(m, at, wanted), splat(m->layer->volume.gradient_gain));
}

MARCH_INLINE vec3 gradient_at(const marcher *m, vec3 in_space, vmask wanted) {
    const vec3 at = IS_PLACED(m->style) ? to_layer(m->layer, in_space) : in_space;
    const rgba rough = rough_gradient_at(m, at, wanted);
    return is_too_rough(m, rough, wanted) ? retaken_gradient_at(m, at, wanted) : rgb_of(rough);
}

/* normal_of, for strides in the view's space. */
MARCH_INLINE vec3 normal_at(const marcher *m, vec3 gradient) {
    const vec3 normal = normal_of(m->layer, gradient);
    return IS_PLACED(m->style) ? transform_transposed(m->layer->to_texels, normal) : normal;
}

MARCH_INLINE vmask entered_through_cut(const marcher *m) {
    const vec3 cut = cache_get3(m->cache, CACHED_CUT_NORMAL);
    return dot(cut, cut) > 0;
}

/* Just behind a cut, the surface that shows is the cut itself. */
MARCH_INLINE vec3 visible_normal(const marcher *m, vec3 normal, vfloat steps_in) {
    const vmask near = steps_in < m->frame->bounds.face_steps;
    if (!m->style.cuts || !any_lane(near))
        return normal;
    const vec3 cut = cache_get3(m->cache, CACHED_CUT_NORMAL);
    return vselect3(near & (dot(cut, cut) > 0), cut, normal);
}

/* Surfaces have two sides: this is the one that a ray meets. */
MARCH_INLINE vec3 face_forward(vec3 normal, vec3 stride) {
    return scale3(normal, vselect(dot(normal, stride) > 0, splat(-1), splat(1)));
}

/* The same, but it fades out within 4 degrees of edge on, where rounding would choose the side. */
MARCH_INLINE vec3 face_forward_softly(vec3 normal, vec3 stride) {
    return scale3(normal, vclamp(-16.0f * dot(normal, stride), -1, 1));
}

/* ---- Classification -------------------------------------------------------------------------- */

MARCH_INLINE vfloat opacity_of(vfloat optical_depth) {
    return 1.0f - vexp2(-optical_depth);
}

MARCH_INLINE vfloat optical_depth_of(vfloat opacity) {
    return -vlog2(vmax(1.0f - opacity, splat(1e-30f)));
}

/* NaN stays NaN. */
MARCH_INLINE vfloat table_coord(const marcher *m, vfloat value) {
    const march_table *table = &m->layer->table;
    if (m->style.logarithmic) {
        const vfloat level = value * table->log_gain + table->log_offset;
        value = vselect(level > -INFINITY, vlog2(vmax(level, splat(1e-37f))), level);
    }
    return value * table->scale + table->bias;
}

MARCH_INLINE rgba permute_columns(const float columns[4][COLUMN_LENGTH], vint index) {
    const rgba entry = {
        permute_column(columns[0], LANES, index), permute_column(columns[1], LANES, index),
        permute_column(columns[2], LANES, index), permute_column(columns[3], LANES, index)};
    return entry;
}

/* Coordinates past an end take that end's entry. */
MARCH_INLINE rgba table_lookup(const marcher *m, vfloat coord) {
    const march_table *table = &m->layer->table;
    vfloat fraction;
    if (PERMUTED_ENTRIES > 0 && table->intervals <= LANES && table->columns &&
        !m->style.preintegrated) {
        const vint row =
            floor_fract(vclamp(coord, 0, 0.99999994f) * (float)table->intervals, &fraction);
        return madd_rgba(permute_columns(table->columns->terms[0], row),
                         permute_columns(table->columns->terms[1], row), fraction);
    }
    rgba pair[2];
    const vint index = floor_fract(vsaturate(coord) * (float)table->intervals, &fraction);
    gather_entries(m->entries, index, pair);
    return lerp_rgba(pair[0], pair[1], fraction);
}

/* Pre-integration. The table coordinate s is taken to run linearly from the front of a step to its
 * back. With T(s) the integral of sigma_t over s, and K(s) that of sigma_t times the colour,
 *
 *     mean sigma_t = (T(back) - T(front)) / (back - front),   in halvings per step,
 *     mean colour  = (K(back) - K(front)) / (T(back) - T(front)),
 *
 * which neglects attenuation within the step. See Engel, Kraus and Ertl, "High-quality
 * pre-integrated volume rendering using hardware-accelerated pixel shading", Graphics Hardware
 * 2001. */
typedef struct {
    vfloat coord;
    rgba integrand, integral; /* K in the colour, and T as alpha */
} step_end;

/* An entry and the one after it. */
MARCH_INLINE void gather_pair(const marcher *m, int first, vint index, rgba pair[2]) {
    if (!m->style.colorless) {
        gather_entries(m->entries + first, index, pair);
        return;
    }
    const float *alphas =
        m->extinctions ? m->extinctions : (const float *)(m->entries + m->layer->table.entry_count);
    pair[0] = rgba_of(splat3(0), gather_float(alphas + first, index));
    pair[1] = rgba_of(splat3(0), gather_float(alphas + first + 1, index));
}

MARCH_INLINE step_end integrate_to(const marcher *m, vfloat coord) {
    const int intervals = m->layer->table.intervals;
    const vfloat within = vsaturate(coord);
    vfloat fraction;
    const vint index = floor_fract(within * (float)intervals, &fraction);
    rgba integrands[2], integrals[2];
    gather_pair(m, 0, index, integrands);
    gather_pair(m, intervals + 2, index, integrals);
    /* A trapezoid from the entry to the coordinate, and past the table's ends a rectangle. */
    const vfloat half_width = fraction * (0.5f / (float)intervals);
    step_end end;
    end.coord = coord;
    end.integrand = lerp_rgba(integrands[0], integrands[1], fraction);
    end.integral = madd_rgba(madd_rgba(integrals[0], integrands[0], half_width), end.integrand,
                             half_width + (vmax(coord, splat(-1e18f)) - within));
    return end;
}

/* Soft light is taken at a mean depth, which the least error in an opacity may move out of a
 * shadow. So only its shadows use the table. */
MARCH_INLINE bool is_tabulated(const marcher *m) {
    return ON_DEVICE && m->style.tabulated && m->style.lighting != LIGHT_SOFT;
}

/* Unless the step is to be integrated here, only the coordinate. */
MARCH_INLINE step_end step_end_of(const marcher *m, vfloat value) {
    const rgba none = rgba_of(splat3(0), splat(0));
    const step_end bare = {table_coord(m, value), none, none};
    return m->style.preintegrated && !is_tabulated(m) ? integrate_to(m, bare.coord) : bare;
}

/* The mean colour, and as alpha the mean sigma_t. */
MARCH_INLINE rgba preintegrate(step_end front, step_end back) {
    const vfloat rise = back.coord - front.coord;
    /* Closer ends, or NaN, would leave only rounding in the difference: take the integrand. */
    const vmask apart = vabs(rise) > 2e-4f;
    const rgba change = madd_rgba(back.integral, front.integral, splat(-1));
    const vec3 k = vselect3(apart, rgb_of(change), rgb_of(back.integrand));
    const vfloat t = vselect(apart, change.alpha, back.integrand.alpha);
    const vfloat sigma_t = vselect(apart, t * vreciprocal(rise), t);
    const vfloat inv_t = masked(vabs(t) > 1e-12f, vreciprocal(t));
    return rgba_of(vec3_of(vsaturate(k.x * inv_t), vsaturate(k.y * inv_t), vsaturate(k.z * inv_t)),
                   vmax(sigma_t, splat(0)));
}

/* Where a coordinate lies along the table of steps. From 0 to 1 its texels are even, and past
 * either end they grow with the distance, so that any value has a place. */
MARCH_INLINE vfloat step_texel_of(const march_table *table, vfloat coord) {
    const vfloat within = vsaturate(coord), past = coord - within;
    const vfloat octaves = vlog2(1.0f + vabs(past) * table->step_growth);
    return (within * table->step_intervals + (STEP_MARGIN + 0.5f)) +
           vselect(past < 0, -octaves, octaves) * (float)STEP_TEXELS_PER_OCTAVE;
}

/* The mean entry between two coordinates, over `step_gain`, from a table of all pairs that the
 * texture unit filters. That takes NaN as the lowest texel, which must then be clear. */
MARCH_INLINE rgba tabulated_mean(const marcher *m, const march_table *table, vfloat front,
                                 vfloat back) {
    const vfloat x = step_texel_of(table, front), y = step_texel_of(table, back);
    /* A march that is lit, or mixes layers, has no instructions to spare for leaving the fetch out.
     */
    const bool fetches = IS_PLACED(m->style) || m->style.lighting != LIGHT_NONE ||
                         any_lane(vmax(front, back) > table->clear_until);
    return fetches ? fetch_step(table, x, y) : rgba_of(splat3(0), splat(0));
}

/* From the colour times sigma_t. */
MARCH_INLINE rgba straightened(rgba entry) {
    return rgba_of(scale3(rgb_of(entry), 1.0f / vmax(entry.alpha, splat(1e-30f))), entry.alpha);
}

/* NaN is clear. */
MARCH_INLINE vmask may_show(const march_table *table, vfloat front, vfloat back) {
    return (vmax(front, back) > table->clear_until) & (front + back > -INFINITY);
}

/* As preintegrate, and with no sigma_t where the step is clear. */
MARCH_INLINE rgba mean_over_step(const marcher *m, step_end front, step_end back) {
    const march_table *table = &m->layer->table;
    rgba mean = is_tabulated(m) ? straightened(tabulated_mean(m, table, front.coord, back.coord))
                                : preintegrate(front, back);
    mean.alpha = is_tabulated(m) ? mean.alpha * table->step_gain
                                 : masked(may_show(table, front.coord, back.coord), mean.alpha);
    return mean;
}

/* sigma_t, once the opacity per unit has been scaled by a function of the gradient's length. */
MARCH_INLINE vfloat apply_gradient_opacity(const march_layer *layer, vfloat sigma_t,
                                           vec3 gradient) {
    const march_table *table = &layer->table;
    const vfloat length = gradient_length(layer, gradient);
    vfloat factor = splat(table->gradient_base);
    ROLLED
    for (int i = 0; i < table->ramp_count; i++)
        factor +=
            table->ramps[i].rise * vsaturate(length * table->ramps[i].scale + table->ramps[i].bias);
    return optical_depth_of(opacity_of(sigma_t * table->steps_per_unit) * factor) /
           table->steps_per_unit;
}

/* ---- Coefficients ---------------------------------------------------------------------------- */

/* One step of a ray, with the layer's values there. */
typedef struct {
    vfloat start, dt; /* dt is 1, but for the last step */
    bool is_last;
    vmask active;         /* it is one of the ray's steps, and can still change the pixel */
    vfloat value;         /* at its middle, unless samples_ends */
    step_end front, back; /* if samples_ends */
} march_step;

/* What a step holds. A style uses only its own fields, and the compiler drops the others. */
typedef struct {
    vfloat sigma_t, alpha; /* alpha is the opacity of the step */
    vec3 color;            /* straight; with soft light or paths, the albedo */
    /* For soft light: what the key light would add if nothing stood in its way, and the normal.
     * Paths mix layers the same way, with the roughness and the gloss as the first. */
    vec3 key_color, normal;
    /* Of several layers: the colour of those that glow, and for paths the chance of a surface. */
    vec3 emission;
    vfloat surface;
} coefficients;

MARCH_INLINE vfloat specular_term(const march_light *light, vfloat mirror_cosine) {
#if LANES > 1
    const int power = (int)(light->specular_power < 128 ? light->specular_power : 128);
    if ((float)power == light->specular_power && power > 0)
        return light->specular * whole_power(vmin(mirror_cosine, splat(1)), power);
#endif
    return light->specular * vpow(vmin(mirror_cosine, splat(1)), splat(light->specular_power));
}

/* What a light at the eye makes of a colour: colour * diffuse + gloss. */
typedef struct {
    vfloat diffuse, gloss;
} headlight;

MARCH_INLINE headlight headlight_at(const march_light *light, vfloat cosine) {
    const headlight lit = {light->ambient + light->diffuse * cosine,
                           specular_term(light, 2.0f * cosine * cosine - 1.0f)};
    return lit;
}

MARCH_INLINE vec3 under_headlight(vec3 color, headlight lit) {
    return madd(vec3_of(lit.gloss, lit.gloss, lit.gloss), color, lit.diffuse);
}

MARCH_INLINE void shade(const marcher *m, vec3 stride, vec3 normal, coefficients *c) {
    const march_light *light = &m->frame->light;
    if (m->style.lighting == LIGHT_PHONG)
        c->color = under_headlight(c->color, headlight_at(light, vabs(dot(normal, stride))));
    c->key_color = c->normal = c->emission = splat3(0);
    if (m->style.lighting == LIGHT_SOFT) { /* where there is no surface, it lights evenly */
        const vmask has_surface = dot(normal, normal) > 0;
        /* Paths pass through here only to keep their normals. */
        c->normal = normal = m->style.mode & SCATTERS ? face_forward(normal, stride)
                                                      : face_forward_softly(normal, stride);
        const vfloat to_eye = -dot(normal, stride),
                     to_key = dot(normal, vec3_from(light->key_stride));
        const vfloat facing = vselect(has_surface, vsaturate(to_key), splat(0.5f));
        const vfloat gloss =
            masked(to_key > 0, specular_term(light, 2.0f * to_key * to_eye - light->key_cosine));
        c->key_color = madd(vec3_of(gloss, gloss, gloss), c->color, light->diffuse * facing);
    }
}

/* Gives the colour, sigma_t, the table's own alpha, and if it is needed the gradient `depth` along
 * the ray. Returns false, with those unset, if the step is clear in every lane. NaN is clear. */
MARCH_INLINE bool classify_step(const marcher *m, const ray *r, const march_step *step,
                                vfloat depth, coefficients *c, vec3 *gradient) {
    const march_style style = m->style;
    const march_table *table = &m->layer->table;
    const vfloat coord = table_coord(m, step->value);
    const vmask shows =
        step->active & (style.preintegrated ? may_show(table, step->front.coord, step->back.coord)
                                            : coord > table->clear_until);
    if (LANES > 1 && !any_lane(shows))
        return false;
    /* Its alpha is sigma_t if pre-integrated, and otherwise the opacity of a full step. */
    const rgba entry =
        style.preintegrated ? mean_over_step(m, step->front, step->back) : table_lookup(m, coord);
    const vfloat amount = masked(shows, entry.alpha);
    const bool lit = style.lighting != LIGHT_NONE, needs_gradient = lit || style.gradient_opacity;
    if (needs_gradient && !any_lane(amount > 0))
        return false;

    *gradient = needs_gradient ? gradient_at(m, point_at(r, depth), amount > 0) : splat3(0);
    c->color = rgb_of(entry);
    c->alpha = amount;
    c->sigma_t = style.preintegrated ? amount : optical_depth_of(amount);
    if (style.gradient_opacity)
        c->sigma_t = apply_gradient_opacity(m->layer, c->sigma_t, *gradient);
    return true;
}

/* The coefficients of one plain scalar layer; layers.h has the others. */
MARCH_INLINE bool sample_layer(const marcher *m, const ray *r, const march_step *step,
                               coefficients *c) {
    const vfloat middle = step->start + 0.5f * step->dt;
    vec3 gradient;
    if (!classify_step(m, r, step, middle, c, &gradient))
        return false;
    if (m->style.preintegrated || m->style.gradient_opacity || step->is_last)
        c->alpha = opacity_of(c->sigma_t * step->dt);
    const bool lit = m->style.lighting != LIGHT_NONE;
    shade(m, r->stride, lit ? visible_normal(m, normal_at(m, gradient), middle) : gradient, c);
    return true;
}

/* Whether any of the steps between count + 1 values may show. */
MARCH_INLINE vmask any_may_show(const marcher *m, int count, const vfloat values[]) {
    vmask shows = table_coord(m, values[0]) > m->layer->table.clear_until;
    UNROLLED
    for (int i = 1; i <= count; i++)
        shows = shows | (table_coord(m, values[i]) > m->layer->table.clear_until);
    return shows;
}

/* The values of `count` steps from `first` on: at their middles, or at their count + 1 ends. All
 * are fetched before any is used, so that the latencies overlap. `known` is the value at the first
 * end, or NaN. Returns false if it is sure that none before `end` shows. */
MARCH_INLINE bool fetch_steps(const marcher *m, const ray *r, vfloat first, vfloat end, int count,
                              vfloat dt, vfloat known, vfloat values[]) {
    const bool at_ends = samples_ends(m->style);
    if (count < 1 || count > MAX_BATCH)
        __builtin_unreachable();
    values[0] = known;
    if (!at_ends || any_lane(vnot(known > -INFINITY)))
        values[0] = value_at(m, point_at(r, first + dt * (at_ends ? 0 : 0.5f)));
    UNROLLED_ON_GPU
    for (int i = 1; i < count; i++)
        values[i] = value_at(m, point_at(r, first + dt * ((float)i + (at_ends ? 0 : 0.5f))));
    values[count] = at_ends ? value_at(m, point_at(r, first + dt * (float)count)) : values[0];
    return !m->style.preintegrated || any_lane(any_may_show(m, count, values) & (first < end));
}
