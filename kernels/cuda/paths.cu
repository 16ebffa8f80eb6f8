/* The kernels that trace paths through one layer. */
#define PLACED 0
#include "cuda/kernel.cuh"

march_kernel path_kernel(march_style style, bool caches_rays) {
    /* The general kernel is too long for the instruction cache, and takes nearly twice the time. */
    if (!is_common(style))
        return caches_rays ? kernel_of<VARIANT_PATH>() : kernel_of<VARIANT_PATH, UNCACHED>();
    return !caches_rays      ? kernel_of<VARIANT_PATH, COMMON | UNCACHED>()
           : style.cinematic ? kernel_of<VARIANT_PATH, COMMON>()
                             : kernel_of<VARIANT_PATH, COMMON | CLASSIC>();
}
