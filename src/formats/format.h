/* What a file format provides. detect.c lists the formats. */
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
    uint8_t head[1024]; /* a file's first bytes, decompressed, then zeros */
    uint8_t terminator; /* makes text of `head` */
    size_t head_size;
} format_probe;

struct stream;

typedef struct {
    const char *name;
    bool (*matches_content)(const format_probe *probe); /* either may be NULL */
    bool (*matches_name)(const format_probe *probe);
    const char *endings; /* such as ".nii|.hdr"; may be NULL */
    /* Fills `stored`, which starts as stored_begin(name) and is freed by the caller. Messages
     * leave out the request's path, which the caller adds. */
    vxm_status (*read)(const read_request *request, stored_volume *stored);
    /* Instead of `read`, for a format that reads its file in order, and so also a compressed one.
     */
    vxm_status (*read_stream)(const read_request *request, struct stream *in,
                              stored_volume *stored);
} volume_format;

extern const volume_format RAW_FORMAT, DAT_FORMAT, NRRD_FORMAT, METAIMAGE_FORMAT, NIFTI_FORMAT,
    MRC_FORMAT, NPY_FORMAT, VTK_FORMAT, VTI_FORMAT, DICOM_FORMAT, TIFF_FORMAT, SLICES_FORMAT;

/* Finds the input's format and reads it, as a format's `read` does. Applies the spacing option. */
vxm_status format_read(const read_request *request, stored_volume *stored);

/* Call it once the channels and frames are counted. It fails if the chosen one does not exist, and
 * notes when there are more. */
vxm_status check_channel_and_frame(const read_request *request, const stored_volume *stored);
