#include "cli/bench_layers.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "base/pool.h"
#include "base/report.h"

/* ---- The volumes ----------------------------------------------------------------------------- */

enum { MAX_VOXELS = 1 << 24 };

/* The four channels are mirror images of each other. The first is also the CT. */
enum { CHANNEL_0, CHANNEL_1, CHANNEL_2, CHANNEL_3, LABELS, PET };

/* As in clinical data, the labels and the PET have coarser grids. */
static const int COARSENESS[BENCH_VOLUMES] = {1, 1, 1, 1, [LABELS] = 2, [PET] = 4};

typedef struct {
    const vxm_volume *source;
    int which, dims[3];
    uint16_t *voxels;
} derivation;

static uint16_t derive_voxel(const derivation *work, const int at[3]) {
    const vxm_volume_info *info = vxm_volume_describe(work->source);
    int from[3], block = 0;
    for (int axis = 0; axis < 3; axis++) {
        const bool mirrored = work->which < LABELS && (work->which >> axis & 1);
        const int index = mirrored ? work->dims[axis] - 1 - at[axis] : at[axis];
        from[axis] = (int)((index + 0.5) * info->dims[axis] / work->dims[axis]);
        block = 4 * block + 4 * at[axis] / work->dims[axis];
    }
    const double value = vxm_volume_value(work->source, from[0], from[1], from[2]);
    const double fraction = clamp((value - info->min) / (info->max - info->min), 0, 1);
    if (work->which == LABELS) /* what is dense, cut into 4 x 4 x 4 blocks */
        return (uint16_t)(fraction > 0.25 ? 1 + block : 0);
    return (uint16_t)(fraction * UINT16_MAX + 0.5);
}

static void derive_slice(void *context, size_t z) {
    const derivation *work = context;
    uint16_t *voxel = work->voxels + z * (size_t)work->dims[0] * (size_t)work->dims[1];
    for (int y = 0; y < work->dims[1]; y++)
        for (int x = 0; x < work->dims[0]; x++)
            *voxel++ = derive_voxel(work, (int[]){x, y, (int)z});
}

static vxm_status derive(const vxm_volume *source, int which, vxm_volume **volume,
                         vxm_report *report) {
    const vxm_volume_info *info = vxm_volume_describe(source);
    derivation work = {.source = source, .which = which};
    vxm_read_options options = vxm_default_read_options();
    options.type = VXM_UINT16;
    options.content = which == LABELS ? VXM_CONTENT_LABELS : VXM_CONTENT_SCALAR;
    size_t bytes = sizeof *work.voxels;
    for (int axis = 0; axis < 3; axis++) {
        options.dims[axis] = work.dims[axis] = max_int(1, info->dims[axis] / COARSENESS[which]);
        options.spacing[axis] = info->spacing[axis] * info->dims[axis] / work.dims[axis];
        bytes *= (size_t)work.dims[axis];
    }
    work.voxels = malloc(bytes);
    if (!work.voxels)
        return FAIL_OUT_OF_MEMORY(report);
    vxm_status status = pool_run((size_t)work.dims[2], derive_slice, &work, "layers", report);
    if (status == VXM_OK)
        status = vxm_volume_from_memory(work.voxels, bytes, &options, volume, report);
    free(work.voxels);
    return status;
}

vxm_status bench_volumes_create(const vxm_volume *source, bench_volumes *made, vxm_report *report) {
    vxm_volume *reduced;
    TRY(vxm_volume_reduce(source, MAX_VOXELS, &reduced, report));
    vxm_status status = VXM_OK;
    for (int which = 0; which < BENCH_VOLUMES && status == VXM_OK; which++)
        status = derive(reduced, which, &made->at[which], report);
    vxm_volume_destroy(reduced);
    return status;
}

void bench_volumes_free(bench_volumes *made) {
    for (int which = 0; which < BENCH_VOLUMES; which++)
        vxm_volume_destroy(made->at[which]);
}

/* ---- The scenes ------------------------------------------------------------------------------ */

/* Every look is given in full, so that a layer costs the same alone as among others. */
typedef struct {
    int volume;
    const char *transfer; /* over the whole range of 16 bits; NULL for labels */
} bench_layer;

#define GLOW(color) "0:black:0,6553:0,65535:" color ":0.1"

/* The colours add up to white, so no clamping hides a difference from --plain. */
static const bench_layer CHANNELS[] = {{CHANNEL_0, GLOW("#00aa00")},
                                       {CHANNEL_1, GLOW("#aa0000")},
                                       {CHANNEL_2, GLOW("#0000aa")},
                                       {CHANNEL_3, GLOW("#555555")}};

static const bench_layer CLINICAL[] = {{LABELS, NULL},
                                       {CHANNEL_0, "0:#808080:0,9830:0,65535:white:0.05"},
                                       {PET, "0:black:0,22937:#ff0000:0,65535:#ffff00:0.5"}};

static const struct {
    const char *name;
    const bench_layer *layers;
    int count;
    vxm_mode mode;
    vxm_shade shade;
} SCENES[LAYERED_SCENES] = {
    {"1ch_mip", CHANNELS, 1, VXM_MIP, VXM_SHADE_NONE},
    {"4ch_mip", CHANNELS, 4, VXM_MIP, VXM_SHADE_NONE},
    {"1ch_unlit", CHANNELS, 1, VXM_COMPOSITE, VXM_SHADE_NONE},
    {"4ch_unlit", CHANNELS, 4, VXM_COMPOSITE, VXM_SHADE_NONE},
    {"ct", CLINICAL + 1, 1, VXM_COMPOSITE, VXM_SHADE_PHONG},
    {"labels", CLINICAL, 1, VXM_COMPOSITE, VXM_SHADE_PHONG},
    {"ct_labels", CLINICAL, 2, VXM_COMPOSITE, VXM_SHADE_PHONG},
    {"pet", CLINICAL + 2, 1, VXM_COMPOSITE, VXM_SHADE_PHONG},
    {"ct_pet", CLINICAL + 1, 2, VXM_COMPOSITE, VXM_SHADE_PHONG},
};

const char *layered_scene_name(int index) {
    return SCENES[index].name;
}

vxm_status layered_scene_fill(int index, const bench_volumes *volumes, vxm_document *document,
                              vxm_report *report) {
    vxm_document_view(document)->mode = SCENES[index].mode;
    vxm_document_view(document)->shade = SCENES[index].shade;
    for (int i = 0; i < SCENES[index].count; i++) {
        const bench_layer *layer = &SCENES[index].layers[i];
        TRY(vxm_document_add_volume(document, volumes->at[layer->volume], "", report));
        if (layer->transfer)
            TRY(vxm_document_set(document, i, "tf", layer->transfer, report));
        TRY(vxm_document_set(document, i, "density", "1", report));
        TRY(vxm_document_set(document, i, "lit", "on", report));
    }
    return VXM_OK;
}
