/* Run-length encoding, as annex G of the DICOM standard's part 5 defines it. */
#pragma once

#include "voxmarch.h"

/* Decodes `count` samples of `sample_size` bytes of one channel, in this machine's byte order. */
vxm_status rle_decode(const uint8_t *packed, size_t size, size_t channel, size_t sample_size,
                      size_t count, uint8_t *samples, vxm_report *report);
