/* Integers and samples, out of bytes. */
#pragma once

#include <string.h>

#include "voxmarch.h"

static inline uint64_t unsigned_at(const uint8_t *bytes, size_t size, bool big_endian) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}

/* The type of integer samples of up to 32 bits. */
static inline vxm_type integer_sample_type(int bits, bool is_signed) {
    if (bits <= 8)
        return is_signed ? VXM_INT8 : VXM_UINT8;
    if (bits <= 16)
        return is_signed ? VXM_INT16 : VXM_UINT16;
    return is_signed ? VXM_INT32 : VXM_UINT32;
}

/* Copies `count` samples of `size` bytes that lie `stride` samples apart. */
static inline void gather_samples(const uint8_t *from, size_t size, size_t stride, size_t count,
                                  uint8_t *to) {
    if (stride == 1) {
        memcpy(to, from, count * size);
        return;
    }
    for (size_t byte = 0; byte < size; byte++)
        for (size_t i = 0; i < count; i++)
            to[i * size + byte] = from[i * stride * size + byte];
}
