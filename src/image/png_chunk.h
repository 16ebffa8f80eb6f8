/* The framing of a PNG file: a signature, and then chunks. */
#pragma once

#include "base/output.h"

static const char PNG_SIGNATURE[8] = "\x89PNG\r\n\x1a\n";

/* The chunk's data is `start` and then `rest`. */
typedef struct {
    const char *type;
    const void *start, *rest;
    size_t start_size, rest_size;
} png_chunk;

vxm_status png_chunk_write(output_file *file, png_chunk chunk, vxm_report *report);
