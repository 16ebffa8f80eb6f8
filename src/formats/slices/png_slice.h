/* A PNG file as a slice. */
#pragma once

#include "base/buffer.h"
#include "base/input.h"
#include "formats/common/page_shape.h"

bool has_png_signature(const uint8_t head[8]);

/* A palette counts as its three colours. */
vxm_status png_read_shape(const input_file *file, page_shape *shape, vxm_report *report);

/* Decodes one sample of each pixel. `shape` is the file's own. It grows `scratch` as needed. */
vxm_status png_read_samples(const input_file *file, const page_shape *shape, int sample,
                            buffer *scratch, uint8_t *values, vxm_report *report);
