#include "volume/statistics.h"

#include <stdlib.h>
#include <string.h>

#include "base/report.h"
#include "volume/chunks.h"
#include "volume/team.h"

/* Sums are kept this much smaller, so that even the largest doubles cannot overflow them. */
static const double SUM_SCALE = 0x1p-64;

typedef struct {
    double min, max, scaled_sum;
    size_t finite_count;
    bool has_infinity;
} tally;

static const tally EMPTY_TALLY = {.min = INFINITY, .max = -INFINITY};

static void add_tally(tally *total, tally part) {
    total->min = part.min < total->min ? part.min : total->min;
    total->max = part.max > total->max ? part.max : total->max;
    total->scaled_sum += part.scaled_sum;
    total->finite_count += part.finite_count;
    total->has_infinity |= part.has_infinity;
}

/* A loop for each small integer type, so that each is vectorised at its own width. */
#define DEFINE_INTEGER_TALLY(name, c_type)                                                         \
    static tally name(const c_type *voxels, size_t count) {                                        \
        c_type min = voxels[0], max = voxels[0];                                                   \
        int32_t sum = 0;                                                                           \
        for (size_t i = 0; i < count; i++) {                                                       \
            min = voxels[i] < min ? voxels[i] : min;                                               \
            max = voxels[i] > max ? voxels[i] : max;                                               \
            sum += voxels[i];                                                                      \
        }                                                                                          \
        return (tally){min, max, sum * SUM_SCALE, count, false};                                   \
    }

DEFINE_INTEGER_TALLY(tally_uint8, uint8_t)
DEFINE_INTEGER_TALLY(tally_int8, int8_t)
DEFINE_INTEGER_TALLY(tally_uint16, uint16_t)
DEFINE_INTEGER_TALLY(tally_int16, int16_t)

static tally tally_carefully(const double *values, size_t count) {
    tally total = EMPTY_TALLY;
    for (size_t i = 0; i < count; i++) {
        if (isfinite(values[i]))
            add_tally(&total, (tally){values[i], values[i], values[i] * SUM_SCALE, 1, false});
        total.has_infinity |= isinf(values[i]) != 0;
    }
    return total;
}

static tally tally_wide(const void *voxels, vxm_type type, size_t count) {
    double values[RUN_VOXELS];
    voxels_to_doubles(voxels, type, 0, count, values);
    double min = INFINITY, max = -INFINITY, sum = 0;
#ifndef __clang__ /* which cannot vectorise this, and would warn */
#pragma omp simd reduction(min : min) reduction(max : max) reduction(+ : sum)
#endif
    for (size_t i = 0; i < count; i++) {
        min = values[i] < min ? values[i] : min;
        max = values[i] > max ? values[i] : max;
        sum += values[i];
    }
    return isfinite(sum) ? (tally){min, max, sum * SUM_SCALE, count, false}
                         : tally_carefully(values, count);
}

static tally tally_run(const void *voxels, vxm_type type, size_t count) {
    switch (type) {
    case VXM_UINT8:
        return tally_uint8(voxels, count);
    case VXM_INT8:
        return tally_int8(voxels, count);
    case VXM_UINT16:
        return tally_uint16(voxels, count);
    case VXM_INT16:
        return tally_int16(voxels, count);
    default:
        return tally_wide(voxels, type, count);
    }
}

void statistics_widen(const void *voxels, vxm_type type, size_t count, double range[2]) {
    const tally run = tally_run(voxels, type, count);
    range[0] = run.min < range[0] ? run.min : range[0];
    range[1] = run.max > range[1] ? run.max : range[1];
}

typedef struct {
    const stored_volume *stored;
    const statistics_scope *scope;
    tally *by_chunk;
} measurement;

static void tally_chunk(void *context, voxel_chunk chunk) {
    const measurement *work = context;
    const stored_volume *stored = work->stored;
    const vxm_type type = stored->info.type;
    const size_t first = work->scope->first + chunk.first;
    tally total = EMPTY_TALLY;
    for (size_t done = 0; done < chunk.count; done += RUN_VOXELS) {
        const size_t count = min_size(RUN_VOXELS, chunk.count - done);
        run_scratch scratch;
        add_tally(&total, tally_run(native_run(&stored->voxels, type, stored->swapped, first + done,
                                               count, &scratch),
                                    type, count));
    }
    work->by_chunk[chunk.index] = total;
    if (work->scope->pages_out)
        buffer_page_out(&stored->voxels, first * vxm_type_size(type),
                        chunk.count * vxm_type_size(type));
}

/* Each member fills in a row of its own, so the sum is a table of them all. */
static vxm_status add_up_team(const vxm_team *team, tally *total, vxm_report *report) {
    double(*rows)[5] = calloc((size_t)team->size, sizeof *rows);
    if (!rows)
        return FAIL_OUT_OF_MEMORY(report);
    const double own[] = {total->min, total->max, total->scaled_sum, (double)total->finite_count,
                          total->has_infinity};
    memcpy(rows[team->rank], own, sizeof own);
    const bool summed = team->sum(team->user, rows[0], COUNT_OF(own) * team->size);
    *total = EMPTY_TALLY;
    for (int member = 0; member < team->size; member++) {
        const double *row = rows[member];
        add_tally(total, (tally){row[0], row[1], row[2], (size_t)row[3], row[4] != 0});
    }
    free(rows);
    return summed ? VXM_OK : fail_with_team(report);
}

vxm_status statistics_measure_part(const stored_volume *stored, const statistics_scope *scope,
                                   voxel_statistics *statistics, vxm_report *report) {
    measurement work = {stored, scope, calloc(chunk_count(scope->count) + 1, sizeof(tally))};
    if (!work.by_chunk)
        return FAIL_OUT_OF_MEMORY(report);
    const vxm_status status = for_each_chunk(scope->count, tally_chunk, &work, "measuring", report);
    tally total = EMPTY_TALLY;
    for (size_t i = 0; i < chunk_count(scope->count); i++)
        add_tally(&total, work.by_chunk[i]);
    free(work.by_chunk);
    TRY(status);
    if (scope->team && scope->team->size > 1)
        TRY(add_up_team(scope->team, &total, report));

    *statistics = (voxel_statistics){.has_infinity = total.has_infinity};
    if (total.finite_count > 0) {
        statistics->min = total.min;
        statistics->max = total.max;
        statistics->mean =
            clamp(total.scaled_sum / (double)total.finite_count / SUM_SCALE, total.min, total.max);
    }
    return VXM_OK;
}

vxm_status statistics_measure(const stored_volume *stored, voxel_statistics *statistics,
                              vxm_report *report) {
    const statistics_scope all = {.count = voxel_count(stored->info.dims),
                                  .pages_out = stored->voxels.backed_by_file};
    return statistics_measure_part(stored, &all, statistics, report);
}
