/* Files compressed with gzip, in one member or several. */
#pragma once

#include "base/buffer.h"
#include "base/input.h"

bool gzip_detect(const input_file *file);

/* The length that the last member declares: the whole file's, unless it has several or 4 GiB. */
uint64_t gzip_declared_size(const input_file *file);

/* Drops `skip` bytes, then fills `target`. `*length` gets the decompressed length, or some larger
 * number than skip + target->size if there is more than that. */
vxm_status gzip_read(const input_file *file, uint64_t skip, buffer *target, uint64_t *length,
                     vxm_report *report);
