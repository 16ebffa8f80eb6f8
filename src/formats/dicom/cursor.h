/* A DICOM file's bytes from front to back, inflated on the way if its syntax is a deflated one.
 * Unlike a stream, it looks ahead across its window's end, and that window is small, so that the
 * headers of thousands of files are read without their pixels. */
#pragma once

#include <zlib.h>

#include "base/input.h"

enum { CURSOR_WINDOW = 8192 };

typedef struct {
    input_file file;
    uint64_t position; /* of the next byte, counting inflated bytes */
    size_t next, end;  /* the part of `window` that is still to be read */
    uint8_t window[CURSOR_WINDOW];

    bool inflating;
    z_stream inflater;
    uint64_t packed_position;
    uint8_t packed[CURSOR_WINDOW];
} dicom_cursor;

vxm_status cursor_open(dicom_cursor *cursor, const char *path, vxm_report *report);
void cursor_close(dicom_cursor *cursor);

/* All that follows the present position is deflated. */
vxm_status cursor_begin_inflating(dicom_cursor *cursor, vxm_report *report);

/* Shows the next `size` bytes, at most a window's, and stays before them. `*bytes` is NULL if the
 * file ends sooner. */
vxm_status cursor_peek(dicom_cursor *cursor, size_t size, const uint8_t **bytes,
                       vxm_report *report);

/* These fail if the file ends too soon. */
vxm_status cursor_read(dicom_cursor *cursor, void *bytes, size_t size, vxm_report *report);
vxm_status cursor_skip(dicom_cursor *cursor, uint64_t size, vxm_report *report);
