#include "volume/statistics.h"

#include <stdlib.h>

#include "base/report.h"
#include "volume/chunks.h"
#include "volume/types.h"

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

enum { RUN_VOXELS = 2048 }; /* few enough for the cache, and for 32-bit sums */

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
#pragma omp simd reduction(min : min) reduction(max : max) reduction(+ : sum)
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

typedef struct {
    const stored_volume *stored;
    tally *by_chunk;
} measurement;

static void tally_chunk(void *context, voxel_chunk chunk) {
    const measurement *work = context;
    const vxm_type type = work->stored->info.type;
    tally total = EMPTY_TALLY;
    for (size_t done = 0; done < chunk.count; done += RUN_VOXELS) {
        const uint8_t *run =
            work->stored->voxels.bytes + (chunk.first + done) * vxm_type_size(type);
        add_tally(&total, tally_run(run, type, min_size(RUN_VOXELS, chunk.count - done)));
    }
    work->by_chunk[chunk.index] = total;
}

vxm_status statistics_measure(const stored_volume *stored, voxel_statistics *statistics,
                              vxm_report *report) {
    const size_t voxels = voxel_count(stored->info.dims);
    measurement work = {stored, calloc(chunk_count(voxels), sizeof(tally))};
    if (!work.by_chunk)
        return FAIL_OUT_OF_MEMORY(report);
    const vxm_status status = for_each_chunk(voxels, tally_chunk, &work, "measuring", report);
    tally total = EMPTY_TALLY;
    for (size_t i = 0; i < chunk_count(voxels); i++)
        add_tally(&total, work.by_chunk[i]);
    free(work.by_chunk);

    *statistics = (voxel_statistics){.has_infinity = total.has_infinity};
    if (total.finite_count > 0) {
        statistics->min = total.min;
        statistics->max = total.max;
        statistics->mean =
            clamp(total.scaled_sum / (double)total.finite_count / SUM_SCALE, total.min, total.max);
    }
    return status;
}
