/* What a file format provides. formats.c lists the formats. */
#pragma once

#include "volume/stored.h"

typedef struct {
    const char *path;
    const vxm_read_options *options;
    vxm_report *report;
} read_request;

/* What is known of an input before its format is. */
typedef struct {
    const char *path;
    bool is_folder;
    uint8_t head[1024]; /* a file's first bytes, then zeros */
    size_t head_size;
} format_probe;

typedef struct {
    const char *name;
    bool (*matches_content)(const format_probe *probe); /* either may be NULL */
    bool (*matches_name)(const format_probe *probe);
    /* Fills `stored`, which starts as stored_begin(name) and is freed by the caller. Messages
     * leave out the request's path, which the caller adds. */
    vxm_status (*read)(const read_request *request, stored_volume *stored);
} volume_format;

extern const volume_format RAW_FORMAT, DICOM_FORMAT, TIFF_FORMAT, SLICES_FORMAT;

/* Call it once the channels and frames are counted. It fails if the chosen one does not exist, and
 * notes when there are more. */
vxm_status check_channel_and_frame(const read_request *request, const stored_volume *stored);
