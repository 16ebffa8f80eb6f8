#pragma once

#include "voxmarch.h"

/* Returns from the calling function unless `call` succeeds. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const vxm_status tried = (call);                                                           \
        if (tried != VXM_OK)                                                                       \
            return tried;                                                                          \
    } while (0)
