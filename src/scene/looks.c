/* Reads a survey for the kind of thing that it shows, and gives colours and opacities to suit. */
#include "scene/auto_look.h"
#include "scene/histogram.h"

/* A coarse grid keeps the renderer's lookup table small, and the points short as text. */
static const double GRID = 1.0 / 64;

/* Puts stops on the grid, each above the one before, and holds the ends. */
static look look_of(const stop *stops, size_t count, double surface) {
    look made = {1, {stops[0]}, surface};
    made.stops[0].coord = 0;
    for (size_t i = 0; i < count; i++) {
        const double lowest = i == 0 ? 0 : made.stops[made.count - 1].coord + GRID;
        const double highest = 1 - (double)(count - 1 - i) * GRID;
        stop next = stops[i];
        next.coord = clamp(round(next.coord / GRID) * GRID, lowest, highest);
        if (next.coord > 0)
            made.stops[made.count++] = next;
    }
    if (made.stops[made.count - 1].coord < 1) {
        made.stops[made.count] = stops[count - 1];
        made.stops[made.count++].coord = 1;
    }
    return made;
}

/* What the histogram shows, as coordinates. */
typedef struct {
    histogram values;
    double width;      /* of the volume, in the lengths that opacity counts by */
    double background; /* its peak */
    double onset;      /* where the background ends */
    double dense;      /* where the faint part of the rest gives way to the solid part */
    double top;        /* where nearly all of that has been passed */
} landmarks;

static void find_landmarks(landmarks *at) {
    const histogram *values = &at->values;
    at->onset = histogram_background_end(values);
    at->background = histogram_mode(values, at->onset);
    at->dense = histogram_split(values, at->onset, 1);
    at->top = fmax(histogram_quantile(values, at->dense, 0.9), at->dense);
}

static double fraction_between(const landmarks *at, double from, double to) {
    return histogram_fraction(&at->values, from, to);
}

/* Where `fraction` of the volume lies higher. */
static double coord_under(const landmarks *at, double fraction) {
    return histogram_quantile(&at->values, 0, fmax(0, 1 - fraction / fraction_between(at, 0, 1)));
}

/* The opacity, to three digits, that makes the values between two coordinates a veil of a certain
 * optical depth, however many of them there are. */
static double veil(const landmarks *at, double from, double to, double depth) {
    const double cross_section = pow(fmax(fraction_between(at, from, 1), 1e-6), 2.0 / 3);
    const double path = fmax(1, at->width * fraction_between(at, from, to) / cross_section);
    const double opacity = clamp(1 - exp(-depth / path), 1e-6, 0.25);
    const double scale = pow(10, 2 - floor(log10(opacity)));
    return round(opacity * scale) / scale;
}

/* ---- CT: the skeleton, and the lungs if there are any ---- */

static bool meets_tissue(const volume_survey *survey, int sample, int axis, int direction) {
    const int stride = axis ? survey->counts[0] : 1, count = survey->counts[axis];
    for (int i = sample / stride % count; i >= 0 && i < count;
         i += direction, sample += direction * stride)
        if (survey->values[sample] > -200)
            return true;
    return false;
}

/* Of the volume: air that has tissue on all four sides within its slice. */
static double enclosed_air_fraction(const volume_survey *survey) {
    const int stride = 37; /* a few samples are enough, and a prime spreads them over the rows */
    int enclosed = 0;
    for (int i = 0; i < (int)survey->count; i += stride)
        enclosed += survey->values[i] < -500 && meets_tissue(survey, i, 0, -1) &&
                    meets_tissue(survey, i, 0, 1) && meets_tissue(survey, i, 1, -1) &&
                    meets_tissue(survey, i, 1, 1);
    return (double)enclosed * stride / (double)survey->count;
}

static look ct_look(value_scale scale, const volume_survey *survey) {
    static const stop chest[] = {
        {-880, 0x2880f0, 0},    {-784, 0x38a0ff, 0.008}, {-640, 0x68dcff, 0.05},
        {-496, 0xc0f8ff, 0.25}, {-352, 0xc0f8ff, 0},     {128, 0xe06848, 0},
        {224, 0xffd8a8, 0.3},   {416, 0xfff8e0, 0.85},   {1136, 0xffffff, 0.9},
    };
    static const stop flesh[] = {{-592, 0xf08868, 0}, {-304, 0xffc8a8, 0.7}, {128, 0xffe8d0, 0.9}};
    enum { LUNG_STOPS = 5 };
    const double tissue = survey_share(survey, -150, 150);
    const bool has_bone = survey_share(survey, 250, INFINITY) > 0.005 * tissue;
    const bool has_lungs = enclosed_air_fraction(survey) > 0.12 * tissue;
    const stop *chosen = has_lungs ? chest : has_bone ? chest + LUNG_STOPS : flesh;
    const size_t count =
        chosen == flesh ? COUNT_OF(flesh) : COUNT_OF(chest) - (has_lungs ? 0 : LUNG_STOPS);
    stop stops[COUNT_OF(chest)];
    for (size_t i = 0; i < count; i++) {
        stops[i] = chosen[i];
        stops[i].coord = scale_coord(scale, chosen[i].coord);
    }
    return look_of(stops, count, scale_coord(scale, has_bone ? 300 : -500));
}

/* ---- Solids: a surface half way from the background to the first material ---- */

static look solid_look(const landmarks *at, double material, bool anatomical) {
    const double low = at->background, rise = fmax(at->onset, lerp(low, material, 0.45));
    const stop stops[] = {
        {rise, anatomical ? 0xf06858 : 0x50a8ff, 0},
        {lerp(rise, material, 0.45), anatomical ? 0xffc0a8 : 0xa8e0ff, 0.4},
        {lerp(rise, material, 0.8), anatomical ? 0xffe8d0 : 0xd8f4ff, 0.7},
        {lerp(low, material, 1.1), 0xffe8c0, 0.9},
        {lerp(low, material, 1.5), 0xfff8e8, 0.9},
    };
    return look_of(stops, COUNT_OF(stops), lerp(low, material, 0.62));
}

/* A solid among as much faint matter, which becomes a veil in the opposite colour. */
static look veiled_look(const landmarks *at, double material) {
    const double low = at->background, rise = lerp(low, material, 0.5);
    const double faint = histogram_quantile(&at->values, at->onset, 0.45);
    const double thin = veil(at, faint, rise, 1.6);
    const stop stops[] = {
        {faint, 0x10b0c0, 0},
        {lerp(faint, rise, 0.55), 0x48ffb8, thin},
        {rise, 0xff7038, thin},
        {lerp(low, material, 0.85), 0xffa858, 0.55},
        {lerp(low, material, 1.15), 0xffe8c0, 0.85},
        {lerp(low, material, 1.5), 0xffffff, 0.9},
    };
    return look_of(stops, COUNT_OF(stops), lerp(low, material, 0.6));
}

static bool has_much_faint_matter(const landmarks *at, double material) {
    const double edge = lerp(at->background, material, 0.5);
    return fraction_between(at, at->onset, edge) > fraction_between(at, edge, 1);
}

/* ---- Threads, such as vessels: thin ones never reach high values, and show a deeper red ---- */

static look thread_look(const landmarks *at) {
    const double max_fraction = 0.05; /* of the volume; more would be a thicket */
    const double rise =
        fmax(fmax(at->onset, lerp(at->background, at->dense, 0.35)), coord_under(at, max_fraction));
    const double top = fmax(at->top, lerp(at->background, rise, 3));
    const stop stops[] = {
        {rise, 0xe81030, 0},
        {lerp(rise, top, 0.18), 0xff4c30, 0.4},
        {lerp(rise, top, 0.5), 0xff9040, 0.65},
        {top, 0xfff8d8, 0.9},
    };
    return look_of(stops, COUNT_OF(stops), lerp(rise, top, 0.2));
}

/* ---- Smooth fields: a cool haze that thickens into a hot core ---- */

enum { FIELD_STOPS = 6 };

/* However much of the box the field fills, only a part of it is hazy, and little of it solid. */
static double core_of(const landmarks *at) {
    return fmax(at->dense, fmin(coord_under(at, 0.04), lerp(at->dense, 1, 0.5)));
}

static void field_stops(const landmarks *at, const uint32_t colors[FIELD_STOPS],
                        stop stops[FIELD_STOPS]) {
    const double core = core_of(at),
                 top = fmax(at->top, histogram_quantile(&at->values, core, 0.9));
    const double faintest =
        fmin(lerp(at->background, core, 0.25), histogram_quantile(&at->values, at->onset, 0.2));
    const double rise =
        fmax(fmax(at->onset, faintest), fmin(coord_under(at, 0.35), lerp(at->onset, core, 0.6)));
    const double haze = veil(at, rise, core, 1.3);
    stops[0] = (stop){rise, colors[0], 0};
    stops[1] = (stop){lerp(rise, core, 0.2), colors[1], haze};
    stops[2] = (stop){lerp(rise, core, 0.6), colors[2], 1.5 * haze};
    stops[3] = (stop){lerp(rise, core, 0.85), colors[3], fmin(0.5, 3 * haze)};
    stops[4] = (stop){core, colors[4], clamp(30 * haze, 0.3, 0.95)};
    stops[5] = (stop){lerp(core, top, 0.6), colors[5], 0.95};
}

static look field_look(const landmarks *at) {
    stop stops[FIELD_STOPS];
    field_stops(at, (uint32_t[]){0x2850ff, 0x4088ff, 0xe050ff, 0xff4858, 0xff8820, 0xffe070},
                stops);
    return look_of(stops, FIELD_STOPS, core_of(at));
}

/* Puts two sets of stops, given by their distance from 0, on either side of the range's middle. */
static look mirrored_look(const stop *above, const stop *below, int count, double surface) {
    stop stops[MAX_STOPS];
    for (int i = 0; i < count; i++) {
        const double distance = fmax(round(above[i].coord / 2 / GRID), i + 1) * GRID;
        stops[count + i] = (stop){0.5 + distance, above[i].rgb, above[i].opacity};
        stops[count - 1 - i] = (stop){0.5 - distance, below[i].rgb, below[i].opacity};
    }
    return look_of(stops, 2 * (size_t)count, 0.5 + surface / 2);
}

/* `at` is for the distance from 0. */
static look signed_look(const landmarks *at, bool mostly_above) {
    stop above[FIELD_STOPS], below[FIELD_STOPS];
    field_stops(at, (uint32_t[]){0xe02828, 0xff4830, 0xff6830, 0xff8838, 0xffa848, 0xfff8c8},
                above);
    field_stops(at, (uint32_t[]){0x2850f0, 0x3078ff, 0x3898ff, 0x48b0ff, 0x68d0ff, 0xe0ffff},
                below);
    return mirrored_look(above, below, FIELD_STOPS, mostly_above ? core_of(at) : -core_of(at));
}

/* How much of the way from the background to the dense part a step of one voxel goes, on average,
 * about half way there. Near 1 at the edges of things, and far less in a smooth field. */
static double steepness(const landmarks *at, value_scale scale, const vxm_volume *volume,
                        const volume_survey *survey, bool inverted) {
    const double contrast = at->dense - at->background;
    const double low = scale_value(scale, at->background + 0.4 * contrast),
                 high = scale_value(scale, at->dense);
    double sum = 0;
    int count = 0;
    for (size_t i = 0; i < survey->count; i++) {
        if (!(survey->values[i] >= low && survey->values[i] <= high))
            continue;
        double steepest = 0;
        for (int axis = 0; axis < 3; axis++) {
            double next = survey_neighbour(survey, volume, i, axis);
            next = inverted ? reflect_value(volume, next) : next;
            steepest = fmax(steepest,
                            fabs(scale_coord(scale, next) - scale_coord(scale, survey->values[i])));
        }
        sum += fmin(steepest / contrast, 1);
        count++;
    }
    return count ? sum / count : 1;
}

/* ---- One layer among several ---- */

/* Context is grey glass: the skin is a thin shell, and only a CT's bone is more than a veil. */
static look ct_context_look(value_scale scale) {
    stop stops[] = {{-688, 0x90b8e8, 0}, {-448, 0xc0d8f8, 0.3}, {-208, 0xb0d0f8, 0},
                    {128, 0xf0e0c8, 0},  {272, 0xfff8e8, 0.25}, {560, 0xffffff, 0.6}};
    for (size_t i = 0; i < COUNT_OF(stops); i++)
        stops[i].coord = scale_coord(scale, stops[i].coord);
    return look_of(stops, COUNT_OF(stops), scale_coord(scale, 300));
}

static look context_look(const landmarks *at, double material) {
    const double low = at->background, rise = fmax(at->onset, lerp(low, material, 0.4));
    const stop stops[] = {
        {rise, 0xb0b8c8, 0},
        {lerp(rise, material, 0.4), 0xe8ecf8, 0.4},
        {lerp(rise, material, 0.9), 0xffffff, 0.01},
    };
    return look_of(stops, COUNT_OF(stops), lerp(low, material, 0.62));
}

enum { OVERLAY_STOPS = 4 };

/* Only what stands well above the typical signal shows, such as a lesion above healthy uptake. */
static void overlay_stops(const landmarks *at, int hue, stop stops[OVERLAY_STOPS]) {
    static const uint32_t hues[][OVERLAY_STOPS] = {{0xe01808, 0xff4010, 0xff9818, 0xfff890},
                                                   {0x1040e0, 0x2078ff, 0x28b8ff, 0x90ffff},
                                                   {0x008848, 0x10b868, 0x68e878, 0xe8ffc0},
                                                   {0x8020c0, 0xc040e8, 0xf880f0, 0xffe0ff}};
    const double typical = histogram_quantile(&at->values, at->onset, 0.5);
    const double notable = fmin(lerp(at->background, typical, 2.5), coord_under(at, 0.02));
    const double rise =
        clamp(notable, lerp(at->onset, at->dense, 0.4), lerp(at->background, at->top, 0.85));
    const double top = fmax(histogram_quantile(&at->values, rise, 0.9), lerp(rise, 1, 0.2));
    const double along[] = {0, 0.15, 0.5, 1}, opacities[] = {0, 0.08, 0.3, 0.8};
    for (int i = 0; i < OVERLAY_STOPS; i++)
        stops[i] = (stop){lerp(rise, top, along[i]), hues[hue % COUNT_OF(hues)][i], opacities[i]};
}

static look overlay_look(const landmarks *at, int rank, bool is_signed) {
    stop above[OVERLAY_STOPS], below[OVERLAY_STOPS];
    overlay_stops(at, rank, above);
    overlay_stops(at, rank + 1, below);
    return is_signed ? mirrored_look(above, below, OVERLAY_STOPS, above[1].coord)
                     : look_of(above, OVERLAY_STOPS, above[1].coord);
}

/* A dye's opacity follows its signal. So its colour, which these greys tint, is soon at full
 * strength: a faint signal would else be dimmed twice. */
static look channel_look(const landmarks *at) {
    const double rise = fmax(at->onset, lerp(at->background, at->dense, 0.25));
    const double top = fmax(at->top, lerp(rise, 1, 0.1)),
                 most = fmin(veil(at, rise, 1, 2.5) * 2, 0.6);
    const stop stops[] = {{0, 0x000000, 0},
                          {rise, 0x707070, 0},
                          {lerp(rise, top, 0.4), 0xd8d8d8, 0.3 * most},
                          {top, 0xffffff, most}};
    return look_of(stops, COUNT_OF(stops), fmax(at->dense, rise));
}

/* Solid soon above the background, as a pure blue has little luminance. Only what is near black is
 * a background at all. */
static look color_look(const landmarks *at, value_scale scale) {
    const bool has_background = scale_value(scale, at->background) < 25; /* of 255 */
    const double rise = has_background ? at->onset : 0, solid = rise + 0.08;
    const double faint = has_background && at->dense > solid ? 0.1 : 0.6;
    const stop stops[] = {{rise, 0xffffff, 0}, {solid, 0xffffff, faint}, {1, 0xffffff, 0.9}};
    return look_of(stops, COUNT_OF(stops), rise + 0.04);
}

look choose_look(const scene_layer *layer, look_request request, const volume_survey *survey,
                 data_traits traits) {
    const vxm_volume *volume = layer->volume;
    const value_scale scale = layer_scale(layer);
    const double *range = layer->range;
    const layer_role role = request.role;
    if (traits.hounsfield && (role == ROLE_ALONE || role == ROLE_CONTEXT) && !layer->log_scale &&
        range[0] <= -900 && range[1] >= 1200 && range[1] - range[0] < 8000)
        return role == ROLE_ALONE ? ct_look(scale, survey) : ct_context_look(scale);
    landmarks at = {.width = volume->radius / volume->unit};
    histogram_count(survey, scale, &at.values);
    const bool is_signed = role != ROLE_CHANNEL && range[0] == -range[1] &&
                           fabs(histogram_mode(&at.values, 1) - 0.5) < 0.05;
    const bool mostly_above = fraction_between(&at, 0.625, 1) >= fraction_between(&at, 0, 0.375);
    if (is_signed)
        histogram_fold(&at.values);
    find_landmarks(&at);
    if (role == ROLE_OVERLAY)
        return overlay_look(&at, request.rank, is_signed);
    if (role == ROLE_CHANNEL || role == ROLE_COLOR)
        return role == ROLE_CHANNEL ? channel_look(&at) : color_look(&at, scale);
    if (is_signed)
        return signed_look(&at, mostly_above);
    const bool anatomical = volume->info.anatomical;
    const double material =
        histogram_first_peak(&at.values, at.onset, lerp(at.background, at.dense, 0.5));
    if (role == ROLE_CONTEXT)
        return context_look(&at, isnan(material) ? at.dense : material);
    if (!isnan(material) && !anatomical && has_much_faint_matter(&at, material))
        return veiled_look(&at, material);
    if (!isnan(material))
        return solid_look(&at, material, anatomical);

    const bool sparse = fraction_between(&at, at.dense, 1) < 0.08;
    const bool sharp = steepness(&at, scale, volume, survey, traits.inverted) > 0.3;
    if (!sparse && (sharp || anatomical)) /* such as MRI, whose tissues blur into each other */
        return solid_look(&at, at.dense, anatomical);
    return sharp ? thread_look(&at) : field_look(&at);
}
