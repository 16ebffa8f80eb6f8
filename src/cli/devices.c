/* voxmarch devices */
#include <stdio.h>

#include "cli/commands.h"

static void print_device(const char *flag, const vxm_renderer_options *options) {
    char name[256];
    vxm_report probe = {0};
    const bool available = vxm_probe_device(options, name, sizeof name, &probe) == VXM_OK;
    printf("%-18s%s%s\n", flag, available ? "" : "unavailable: ", available ? name : probe.message);
}

void print_devices(const arguments *given) {
    vxm_renderer_options options = given->renderer;
    options.backend = VXM_BACKEND_GPU;
    print_device("--backend gpu", &options);
    options.backend = VXM_BACKEND_CPU;
    print_device("--backend cpu", &options);

    const char *const *names = vxm_setting_find("simd")->choices;
    for (options.simd = VXM_SIMD_SCALAR; names[options.simd]; options.simd++) {
        char flag[32];
        snprintf(flag, sizeof flag, "  --simd %s", names[options.simd]);
        print_device(flag, &options);
    }
}
