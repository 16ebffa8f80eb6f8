#include "voxmarch.h"

const char *vxm_version(void) {
    return VOXMARCH_VERSION;
}
