/* BRIDGE: for readers that still load a whole volume. */
#pragma once

#include "dataset/source.h"

typedef vxm_dataset stored_volume;
#define stored_add_source dataset_add_file
#define stored_begin dataset_blank
#define stored_unswap(run, report)                                                                 \
    (swap_samples((run)->voxels.bytes, (run)->swapped ? vxm_type_size((run)->info.type) : 0,       \
                  voxel_count((run)->info.dims)),                                                  \
     VXM_OK)
#define stored_byte_count dataset_volume_bytes
#define buffer_page_out(block, offset, size) ((void)(block), (void)(offset), (void)(size))
#define stored_budget(stored, options) ((memory_budget){INFINITY, true, false, false})
#define budget_allocate(request, stored)                                                           \
    buffer_allocate(&(stored)->voxels, dataset_volume_bytes(stored), "voxels", (request)->report)
#define check_channel_and_frame(request, stored)                                                   \
    bridge_check((request)->options, stored, (request)->report)

vxm_status stored_set_shape(vxm_dataset *stored, const int64_t dims[3], vxm_type type,
                            vxm_report *report);
vxm_status bridge_check(const vxm_read_options *options, const vxm_dataset *stored,
                        vxm_report *report);
vxm_status bridge_adopt(vxm_dataset *stored, vxm_status status, vxm_report *report);
