#include "formats/common/samples.h"

#include <string.h>

vxm_type integer_sample_type(int bits, bool is_signed) {
    if (bits <= 8)
        return is_signed ? VXM_INT8 : VXM_UINT8;
    if (bits <= 16)
        return is_signed ? VXM_INT16 : VXM_UINT16;
    return is_signed ? VXM_INT32 : VXM_UINT32;
}

vxm_type usual_sample_type(double size) {
    return size == 1   ? VXM_UINT8
           : size == 2 ? VXM_UINT16
           : size == 4 ? VXM_FLOAT32
           : size == 8 ? VXM_FLOAT64
                       : VXM_TYPE_AUTO;
}

static inline void gather(const uint8_t *from, size_t size, size_t stride, size_t count,
                          uint8_t *to) {
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * size, from + i * stride * size, size);
}

void gather_samples(const uint8_t *from, size_t size, size_t stride, size_t count, uint8_t *to) {
    if (stride == 1)
        memcpy(to, from, count * size);
    else if (size == 1) /* a constant size turns each copy into one move */
        gather(from, 1, stride, count, to);
    else if (size == 2)
        gather(from, 2, stride, count, to);
    else if (size == 4)
        gather(from, 4, stride, count, to);
    else
        gather(from, size, stride, count, to);
}
