#include "cli/input.h"

#include <pthread.h>

#include "cli/demo.h"

vxm_status open_input(const char *name, const vxm_read_options *options, vxm_volume **volume,
                      vxm_report *report) {
    if (names_the_demo(name))
        return create_demo_volume(volume, report);
    return vxm_volume_open(name, options, volume, report);
}

/* If this fails, so will creating the renderer, with the same message. */
static void *start_device(void *options) {
    char name[1];
    vxm_probe_device(options, name, sizeof name, NULL);
    return NULL;
}

vxm_status open_input_for_rendering(const arguments *given, vxm_volume **volume,
                                    vxm_report *report) {
    vxm_renderer_options options = given->renderer;
    pthread_t starter;
    const bool starting = options.backend == VXM_BACKEND_GPU &&
                          pthread_create(&starter, NULL, start_device, &options) == 0;
    const vxm_status status = open_input(given->input, &given->read, volume, report);
    if (starting)
        pthread_join(starter, NULL);
    return status;
}
