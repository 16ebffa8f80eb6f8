/* The kernels of the common styles of several layers. */
#define PLACED 1
#include "cuda/kernel.cuh"

march_kernel mixing_kernel(march_style style) {
    constexpr int TRAITS = TABULATED | STORED_GRADIENTS;
    const march_variant variant = variant_for(style);
    if (variant == VARIANT_SEATED) /* even when it is empty, the labels' seat costs registers */
        return style.labels ? kernel_of<VARIANT_SEATED, TRAITS>()
                            : kernel_of<VARIANT_SEATED, TRAITS | UNLABELLED>();
    return variant == VARIANT_SCALARS_MIP ? kernel_of<VARIANT_SCALARS_MIP, BRICKED>()
           : variant == VARIANT_SCALARS && style.tabulated
               ? kernel_of<VARIANT_SCALARS, TRAITS | BRICKED>()
               : march_kernel{};
}
