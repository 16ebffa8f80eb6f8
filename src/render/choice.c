#include "render/choice.h"

#include <stdio.h>

#include "base/numbers.h"
#include "base/pool.h"
#include "base/report.h"
#include "scene/settings.h"
#include "volume/volume.h"

static vxm_status create(const backend_interface *wanted, const vxm_volume *volume,
                         const vxm_renderer_options *options, backend **created,
                         vxm_report *report) {
    *created = NULL;
    const vxm_status status = wanted->create(volume, options, created, report);
    if (status != VXM_OK && *created) {
        wanted->destroy(*created);
        *created = NULL;
    }
    return status;
}

/* Rough times for one picture. They matter only where the two are close, and then either will do.
 */
static bool cpu_finishes_sooner(const vxm_volume *volume, const vxm_scene *scene,
                                const vxm_renderer_options *options) {
    const double gpu_start = 0.3, upload_rate = 8e9;           /* seconds; bytes a second */
    const double cpu_sample = options->plain ? 25e-9 : 1.5e-9; /* on one core, skipping included */

    const double short_side = min_int(scene->size[0], scene->size[1]);
    const double zoom = isnan(scene->zoom) ? 1.3 : scene->zoom;
    const double rays =
        fmin(pow(short_side * zoom, 2) / 2, (double)scene->size[0] * scene->size[1]);
    const double samples = rays * 0.8 * volume->radius / (scene->step * volume->unit);
    const int cores = pool_core_count();
    const int threads = options->threads > 0 ? min_int(options->threads, cores) : cores;
    return samples * cpu_sample / threads < gpu_start + (double)volume->levels.size / upload_rate;
}

static vxm_status create_automatic(const vxm_volume *volume, const vxm_renderer_options *options,
                                   backend **created, vxm_report *report) {
    vxm_scene scene;
    if (options->only_scene)
        TRY(settings_import(VXM_GROUP_SCENE, options->only_scene, &scene, report));
    vxm_report attempt = {.message = "it will finish this picture before a GPU could start"};
    if (!options->only_scene || !cpu_finishes_sooner(volume, &scene, options)) {
        attempt.progress = report ? report->progress : NULL;
        attempt.user = report ? report->user : NULL;
        const vxm_status status = create(&GPU_BACKEND, volume, options, created, &attempt);
        if (status == VXM_OK) {
            report_note(report, "rendering on the GPU (%s): it is the quicker here",
                        (*created)->device);
            return VXM_OK;
        }
        if (status == VXM_CANCELLED)
            return FAIL(report, status, "%s", attempt.message);
    }
    TRY(create(&CPU_BACKEND, volume, options, created, report));
    report_note(report, "rendering on the CPU (%s): %s", (*created)->device, attempt.message);
    return VXM_OK;
}

vxm_status create_chosen_backend(const vxm_volume *volume, const vxm_renderer_options *options,
                                 backend **created, vxm_report *report) {
    if (options->backend == VXM_BACKEND_AUTO)
        return create_automatic(volume, options, created, report);
    return create(options->backend == VXM_BACKEND_GPU ? &GPU_BACKEND : &CPU_BACKEND, volume,
                  options, created, report);
}

vxm_status vxm_probe_device(const vxm_renderer_options *options, char *name, size_t name_size,
                            vxm_report *report) {
    vxm_renderer_options checked;
    TRY(settings_import(VXM_GROUP_RENDERER, options, &checked, report));
    char device[DEVICE_NAME_SIZE];
    if (checked.backend == VXM_BACKEND_GPU)
        TRY(GPU_BACKEND.probe(&checked, device, report));
    else if (checked.backend == VXM_BACKEND_CPU ||
             GPU_BACKEND.probe(&checked, device, NULL) != VXM_OK)
        TRY(CPU_BACKEND.probe(&checked, device, report));
    snprintf(name, name_size, "%s", device);
    return VXM_OK;
}
