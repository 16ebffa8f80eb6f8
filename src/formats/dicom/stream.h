/* A DICOM file's bytes from front to back, inflated on the way if its syntax is a deflated one. */
#pragma once

#include <zlib.h>

#include "base/input.h"

enum { STREAM_WINDOW = 8192 };

typedef struct {
    input_file file;
    uint64_t position; /* of the next byte, counting inflated bytes */
    size_t next, end;  /* the part of `window` that is still to be read */
    uint8_t window[STREAM_WINDOW];

    bool inflating;
    z_stream inflater;
    uint64_t packed_position;
    uint8_t packed[STREAM_WINDOW];
} dicom_stream;

vxm_status stream_open(dicom_stream *stream, const char *path, vxm_report *report);
void stream_close(dicom_stream *stream);

/* All that follows the present position is deflated. */
vxm_status stream_begin_inflating(dicom_stream *stream, vxm_report *report);

/* Shows the next `size` bytes, at most a window's, and stays before them. `*bytes` is NULL if the
 * file ends sooner. */
vxm_status stream_peek(dicom_stream *stream, size_t size, const uint8_t **bytes,
                       vxm_report *report);

/* These fail if the file ends too soon. */
vxm_status stream_read(dicom_stream *stream, void *bytes, size_t size, vxm_report *report);
vxm_status stream_skip(dicom_stream *stream, uint64_t size, vxm_report *report);
