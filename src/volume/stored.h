/* A volume as its file stores it: what a format reads, and what a vxm_volume is made from. */
#pragma once

#include "base/buffer.h"
#include "base/input.h"
#include "volume/types.h"

/* Past these, positions lose precision as floats and offsets in a slice overflow 32 bits. */
enum { MAX_AXIS_VOXELS = 1 << 20, MAX_SLICE_VOXELS = INT32_MAX };

/* The files that a volume came from, which no output may replace. */
typedef struct {
    file_identity *files;
    size_t count;
} source_list;

bool sources_include(const source_list *sources, const char *path);

typedef struct {
    /* All but min, max and mean. A spacing left at 0 is the length of the affine's axis. */
    vxm_volume_info info;
    buffer voxels;           /* one channel of one frame, x fastest; unaligned only if paged */
    bool swapped;            /* their byte order is not this machine's */
    double slope, intercept; /* a voxel's value is slope * stored + intercept */
    source_list sources;
    const char *spill_beside; /* if set, voxels past the budget go to a file beside this one */
    bool refused;             /* for being past the budget */
} stored_volume;

/* One channel, one frame, unit spacing and no rescaling. */
stored_volume stored_begin(const char *format);
void stored_free(stored_volume *stored);

/* Sets dims and type, if they are within the limits. */
vxm_status stored_set_shape(stored_volume *stored, const int64_t dims[3], vxm_type type,
                            vxm_report *report);

/* Stretches each axis to the given length, unless that is VXM_AUTO. */
void stored_set_spacing(stored_volume *stored, const double spacing[3]);

vxm_status stored_add_source(stored_volume *stored, file_identity file, vxm_report *report);

size_t stored_byte_count(const stored_volume *stored);

/* The least room, for each byte of voxels, that leaves enough for skipping. */
static const double WITH_SKIP_MAPS = 1.125;

typedef struct {
    double memory; /* bytes that this process may hold of the volume */
    double needed; /* to hold all of it, with its skip maps */
    bool exceeded;
    bool pages; /* voxels that can stay in their file should */
} memory_budget;

/* The shape must be set. */
memory_budget stored_budget(const stored_volume *stored, const vxm_read_options *options);

/* Makes `count` voxels of `target` from as many of `source`, which may be the same memory. */
typedef void voxel_rewriter(const void *context, const void *source, void *target, size_t count);

/* Replaces the voxels with ones of `new_size` bytes each, with hardly any more memory. */
vxm_status stored_rewrite(stored_volume *stored, size_t new_size, voxel_rewriter *rewrite,
                          const void *context, const char *stage, vxm_report *report);

/* Its context points to the size_t size of a voxel. */
voxel_rewriter swap_bytes;

/* Brings the voxels into this machine's byte order. */
vxm_status stored_unswap(stored_volume *stored, vxm_report *report);

typedef struct {
    double bytes[RUN_VOXELS];
} run_scratch;

/* Up to RUN_VOXELS voxels, aligned and in this machine's order: in place, or in `scratch`. */
const void *native_run(const buffer *voxels, vxm_type type, bool swapped, size_t first,
                       size_t count, run_scratch *scratch);

static inline size_t voxel_count(const int dims[3]) {
    return (size_t)dims[0] * (size_t)dims[1] * (size_t)dims[2];
}

/* Whether `endian`, where automatic means little, is not this machine's order. */
static inline bool endian_is_swapped(vxm_endian endian) {
    return (endian == VXM_BIG_ENDIAN) != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}
