/* Integers and samples, out of bytes. */
#pragma once

#include "voxmarch.h"

#define NATIVE_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? VXM_BIG_ENDIAN : VXM_LITTLE_ENDIAN)

/* An unsigned number of up to 8 bytes. */
static inline uint64_t unsigned_at(const uint8_t *bytes, size_t size, vxm_endian endian) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[endian == VXM_BIG_ENDIAN ? i : size - 1 - i];
    return value;
}

/* The type of integer samples of up to 32 bits. */
vxm_type integer_sample_type(int bits, bool is_signed);

/* The commonest type whose samples take `size` bytes; VXM_TYPE_AUTO if none does. */
vxm_type usual_sample_type(double size);

/* Copies `count` samples of `size` bytes that lie `stride` samples apart. */
void gather_samples(const uint8_t *from, size_t size, size_t stride, size_t count, uint8_t *to);
