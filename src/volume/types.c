#include "volume/types.h"

const char *const VOXEL_TYPE_NAMES[] = {"auto",   "uint8", "int8",    "uint16",  "int16",
                                        "uint32", "int32", "float32", "float64", NULL};

static bool is_type(vxm_type type) {
    return type >= VXM_UINT8 && type <= VXM_FLOAT64;
}

const char *vxm_type_name(vxm_type type) {
    return VOXEL_TYPE_NAMES[is_type(type) ? type : VXM_TYPE_AUTO];
}

size_t vxm_type_size(vxm_type type) {
    static const size_t sizes[] = {0, 1, 1, 2, 2, 4, 4, 4, 8};
    return is_type(type) ? sizes[type] : 0;
}

#define WIDEN(TYPE, c_type)                                                                        \
    case TYPE:                                                                                     \
        for (size_t i = 0; i < count; i++)                                                         \
            values[i] = ((const c_type *)voxels)[first + i];                                       \
        break

void voxels_to_doubles(const void *voxels, vxm_type type, size_t first, size_t count,
                       double *values) {
    switch (type) {
        WIDEN(VXM_INT8, int8_t);
        WIDEN(VXM_UINT16, uint16_t);
        WIDEN(VXM_INT16, int16_t);
        WIDEN(VXM_UINT32, uint32_t);
        WIDEN(VXM_INT32, int32_t);
        WIDEN(VXM_FLOAT32, float);
        WIDEN(VXM_FLOAT64, double);
    default:
        WIDEN(VXM_UINT8, uint8_t);
    }
}
