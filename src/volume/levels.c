#include "volume/levels.h"

#include "base/report.h"
#include "volume/chunks.h"
#include "volume/types.h"

/* stored = scale * level + offset */
typedef struct {
    stored_volume *stored;
    buffer *levels;
    double scale, offset;
} conversion;

static void flip_signs(void *context, voxel_chunk chunk) {
    const conversion *work = context;
    const bool narrow = work->stored->info.type == VXM_INT8;
    uint8_t *bytes = work->levels->bytes + chunk.first;
    uint16_t *shorts = (uint16_t *)work->levels->bytes + chunk.first;
    for (size_t i = 0; narrow && i < chunk.count; i++)
        bytes[i] ^= 0x80;
    for (size_t i = 0; !narrow && i < chunk.count; i++)
        shorts[i] ^= 0x8000;
}

static void narrow_to_floats(void *context, voxel_chunk chunk) {
    enum { RUN_VOXELS = 2048 };
    /* Far outside any range, yet finite: infinity would interpolate to NaN. */
    const double stand_in_for_infinity = 1e15;
    const conversion *work = context;
    const vxm_type type = work->stored->info.type;
    const double offset = work->offset, shrink = 1 / work->scale;
    for (size_t first = chunk.first; first < chunk.first + chunk.count; first += RUN_VOXELS) {
        const size_t count = min_size(RUN_VOXELS, chunk.first + chunk.count - first);
        double values[RUN_VOXELS];
        voxels_to_doubles(work->stored->voxels.bytes, type, first, count, values);
        float *levels = (float *)work->levels->bytes + first;
        for (size_t i = 0; i < count; i++) {
            const double level = (values[i] - offset) * shrink;
            levels[i] = (float)(isinf(level) ? copysign(stand_in_for_infinity, level) : level);
        }
    }
    if (type == VXM_FLOAT64)
        buffer_discard(&work->stored->voxels, chunk.first * sizeof(double),
                       chunk.count * sizeof(double));
}

/* Whether floats can be filtered as they are, with no overflow and no digits lost to an offset. */
static bool floats_are_tame(const voxel_statistics *statistics) {
    const double span = statistics->max - statistics->min;
    const double magnitude = fmax(fabs(statistics->min), fabs(statistics->max));
    return !statistics->has_infinity && magnitude < 1e15 && span > 1e-15 && span > magnitude / 64;
}

/* Floats are finest near zero, so zero stays where it is if the values reach it. */
static void choose_float_mapping(conversion *work, const voxel_statistics *statistics) {
    const double span = statistics->max - statistics->min;
    work->offset = clamp(0, statistics->min, statistics->max);
    work->scale = isnormal(span) ? ldexp(1, ilogb(span)) : 1;
}

vxm_status levels_from_stored(vxm_volume *volume, stored_volume *stored,
                              const voxel_statistics *statistics, vxm_report *report) {
    const vxm_type type = stored->info.type;
    const size_t size = vxm_type_size(type), count = voxel_count(stored->info.dims);
    volume->level_type = size == 1 ? VXM_UINT8 : size == 2 ? VXM_UINT16 : VXM_FLOAT32;

    conversion work = {stored, &stored->voxels, .scale = 1};
    chunk_job *convert = NULL;
    if (type == VXM_INT8 || type == VXM_INT16) {
        convert = flip_signs;
        work.offset = type == VXM_INT8 ? INT8_MIN : INT16_MIN;
    } else if (size >= 4 && !(type == VXM_FLOAT32 && floats_are_tame(statistics))) {
        convert = narrow_to_floats;
        choose_float_mapping(&work, statistics);
    }
    if (type == VXM_FLOAT64) {
        work.levels = &volume->levels;
        TRY(buffer_allocate(work.levels, count * sizeof(float), "the voxels", report));
    } else if (convert) {
        TRY(buffer_make_writable(work.levels, "the voxels", report));
    }
    if (convert)
        TRY(for_each_chunk(count, convert, &work, "converting", report));

    if (work.levels == &stored->voxels) {
        volume->levels = stored->voxels;
        stored->voxels = (buffer){0};
    }
    volume->slope = stored->slope * work.scale;
    volume->intercept = stored->slope * work.offset + stored->intercept;
    return VXM_OK;
}
