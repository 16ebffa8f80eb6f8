#include "render/table.h"

#include "base/numbers.h"
#include "scene/transfer.h"

enum { FINEST = MAX_TABLE_INTERVALS, COARSEST = 4 };

/* Narrows `span` to the part that shows, so that no entry is spent on clear ends. */
static void trim_clear_ends(const vxm_transfer *transfer, double span[2]) {
    const vxm_opacity_point *points = transfer->opacities;
    int first = 0, last = transfer->opacity_count - 1;
    while (first < last && points[first].opacity == 0 && points[first + 1].opacity == 0)
        first++;
    while (first < last && points[last].opacity == 0 && points[last - 1].opacity == 0)
        last--;
    if (!(points[first].x < points[last].x))
        return;
    if (points[first].opacity == 0)
        span[0] = points[first].x;
    if (points[last].opacity == 0)
        span[1] = points[last].x;
}

static void bake_finest(baked_table *table, const double span[2]) {
    for (int i = 0; i <= FINEST; i++) {
        /* The first entry stands for all lower values, so it is taken from before any jump. */
        const double x = i == 0        ? nextafter(span[0], span[0] - span[1] + span[0])
                         : i == FINEST ? span[1]
                                       : mix(span[0], span[1], (double)i / FINEST);
        double color[4];
        vxm_transfer_evaluate(&table->transfer, x, color);
        const double alpha = table->mode == VXM_COMPOSITE ? 1 - pow(1 - color[3], table->step) : 1;
        table->entries[i] =
            (table_entry){(float)color[0], (float)color[1], (float)color[2], (float)alpha};
    }
}

static bool is_close(float exact, float from, float to, float fraction, float tolerance) {
    return fabsf(from + (to - from) * fraction - exact) <= tolerance;
}

/* Whether every `stride`-th entry alone gives all the others closely enough. */
static bool survives_thinning(const table_entry *entries, int stride) {
    const float color_tolerance = 1.0f / 255;
    for (int i = 0; i < FINEST; i++) {
        const table_entry exact = entries[i];
        const table_entry from = entries[i - i % stride], to = entries[i - i % stride + stride];
        const float f = (float)(i % stride) / (float)stride;
        const float alpha_tolerance = exact.alpha > 0 ? 0.01f * exact.alpha + 1e-6f : 0;
        if (!is_close(exact.alpha, from.alpha, to.alpha, f, alpha_tolerance))
            return false;
        if (exact.alpha > 0 && !(is_close(exact.red, from.red, to.red, f, color_tolerance) &&
                                 is_close(exact.green, from.green, to.green, f, color_tolerance) &&
                                 is_close(exact.blue, from.blue, to.blue, f, color_tolerance)))
            return false;
    }
    return true;
}

/* Every GPU block copies the table, and every CPU core caches it: the smaller, the quicker. */
static void thin_out(baked_table *table) {
    int stride = FINEST / COARSEST;
    while (stride > 1 && !survives_thinning(table->entries, stride))
        stride /= 2;
    table->intervals = FINEST / stride;
    for (int i = 0; i <= table->intervals + 1; i++)
        table->entries[i] = table->entries[min_int(i * stride, FINEST)];
}

static bool is_current(const baked_table *table, const vxm_scene *scene) {
    return table->intervals > 0 && table->mode == scene->mode && table->step == scene->step &&
           table->range[0] == scene->range[0] && table->range[1] == scene->range[1] &&
           transfer_equal(&table->transfer, &scene->transfer);
}

bool table_update(baked_table *table, const vxm_scene *scene) {
    if (is_current(table, scene))
        return false;
    table->transfer = scene->transfer;
    table->range[0] = scene->range[0];
    table->range[1] = scene->range[1];
    table->step = scene->step;
    table->mode = scene->mode;

    double whole[2];
    vxm_transfer_span(&table->transfer, whole);
    const bool reversed = scene->mode == VXM_MINIP;
    double span[2] = {whole[reversed], whole[!reversed]};
    if (scene->mode == VXM_COMPOSITE)
        trim_clear_ends(&table->transfer, span);
    for (int end = 0; end < 2; end++)
        table->values[end] =
            mix(scene->range[0], scene->range[1], (span[end] - whole[0]) / (whole[1] - whole[0]));

    bake_finest(table, span);
    thin_out(table);
    table->showing_before[0] = 0;
    for (int i = 0; i <= table->intervals; i++)
        table->showing_before[i + 1] =
            (uint16_t)(table->showing_before[i] + (table->entries[i].alpha > 0));
    return true;
}
