#include "volume/levels.h"

#include "base/numbers.h"
#include "base/report.h"
#include "volume/types.h"

/* stored = scale * level + offset */
typedef struct {
    vxm_type type;
    double scale, offset;
} conversion;

static void flip_signs(const void *context, const void *source, void *target, size_t count) {
    const bool narrow = ((const conversion *)context)->type == VXM_INT8;
    for (size_t i = 0; narrow && i < count; i++)
        ((uint8_t *)target)[i] = ((const uint8_t *)source)[i] ^ 0x80;
    for (size_t i = 0; !narrow && i < count; i++)
        ((uint16_t *)target)[i] = ((const uint16_t *)source)[i] ^ 0x8000;
}

static void narrow_to_floats(const void *context, const void *source, void *target, size_t count) {
    enum { RUN_VOXELS = 2048 };
    /* Far outside any range, yet finite: infinity would interpolate to NaN. */
    const double stand_in_for_infinity = 1e15;
    const conversion *work = context;
    const double offset = work->offset, shrink = 1 / work->scale;
    for (size_t first = 0; first < count; first += RUN_VOXELS) {
        const size_t run = min_size(RUN_VOXELS, count - first);
        double values[RUN_VOXELS];
        voxels_to_doubles(source, work->type, first, run, values);
        float *levels = (float *)target + first;
        for (size_t i = 0; i < run; i++) {
            const double level = (values[i] - offset) * shrink;
            levels[i] = (float)(isinf(level) ? copysign(stand_in_for_infinity, level) : level);
        }
    }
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
    const size_t size = vxm_type_size(type);
    volume->level_type = size == 1 ? VXM_UINT8 : size == 2 ? VXM_UINT16 : VXM_FLOAT32;

    conversion work = {type, .scale = 1};
    voxel_rewriter *convert = NULL;
    if (type == VXM_INT8 || type == VXM_INT16) {
        convert = flip_signs;
        work.offset = type == VXM_INT8 ? INT8_MIN : INT16_MIN;
    } else if (size >= 4 && !(type == VXM_FLOAT32 && floats_are_tame(statistics))) {
        convert = narrow_to_floats;
        choose_float_mapping(&work, statistics);
    }
    if (convert)
        TRY(stored_rewrite(stored, vxm_type_size(volume->level_type), convert, &work, "converting",
                           report));

    volume->levels = stored->voxels;
    stored->voxels = (buffer){0};
    volume->slope = stored->slope * work.scale;
    volume->intercept = stored->slope * work.offset + stored->intercept;
    return VXM_OK;
}
