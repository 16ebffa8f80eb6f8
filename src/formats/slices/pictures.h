/* A slice in a picture file other than TIFF. */
#pragma once

#include "base/buffer.h"
#include "base/input.h"
#include "formats/samples.h"

bool has_png_signature(const uint8_t head[8]);

/* Gives the shape, and unless `pixels` is NULL, decodes the samples, interleaved and in this
 * machine's byte order. The buffer grows as needed. A palette counts as its three colours. */
vxm_status picture_read(const input_file *file, page_shape *shape, buffer *pixels,
                        vxm_report *report);
