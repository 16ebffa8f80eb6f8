#include "render/choice.h"

#include <stdio.h>
#include <string.h>

#include "base/machine.h"
#include "base/numbers.h"
#include "base/report.h"
#include "scene/scene.h"
#include "settings/settings.h"
#include "volume/volume.h"

void stop_backend(residency *bricks) {
    residency_free(bricks);
    if (bricks->holder)
        bricks->holder->does->destroy(bricks->holder);
    bricks->holder = NULL;
}

static vxm_status start(const backend_interface *wanted, const vxm_volume *volume,
                        const vxm_renderer_options *options, residency *bricks,
                        vxm_report *report) {
    *bricks = (residency){0};
    vxm_status status = wanted->create(volume, options, &bricks->holder, report);
    if (status == VXM_OK)
        status = residency_plan(bricks, brick_margin_for(1), report);
    resident *slot;
    if (status == VXM_OK && bricks->grid.count == 1)
        status = residency_fetch(bricks, 0, &slot, report);
    if (status != VXM_OK)
        stop_backend(bricks);
    return status;
}

/* Rough times for one picture, which matter only when they are close and either will do. */
static bool cpu_finishes_sooner(const vxm_volume *volume, const vxm_scene *scene,
                                const vxm_renderer_options *options) {
    const double gpu_start = 0.3, upload_rate = 8e9;           /* seconds; bytes a second */
    const double cpu_sample = options->plain ? 25e-9 : 1.5e-9; /* on one core, skipping included */

    const double short_side = min_int(scene->size[0], scene->size[1]);
    const double zoom = isnan(scene->zoom) ? 1.3 : scene->zoom;
    const double rays =
        fmin(pow(short_side * zoom, 2) / 2, (double)scene->size[0] * scene->size[1]);
    const double samples = rays * 0.8 * volume->radius / (scene->step * volume->unit);

    const double effort = scene_passes(scene) * (scene->mode == VXM_PATH ? 3 : 1) *
                          (scene->filter == VXM_FILTER_CUBIC ? 6 : 1) *
                          (scene->shade == VXM_SHADE_SOFT ? 2 : 1);
    const int cores = usable_core_count();
    const int threads = options->threads > 0 ? min_int(options->threads, cores) : cores;
    return samples * effort * cpu_sample / threads <
           gpu_start + (double)volume->levels.size / upload_rate;
}

static vxm_status start_cpu_because(const char *reason, const vxm_volume *volume,
                                    const vxm_renderer_options *options, residency *bricks,
                                    vxm_report *report) {
    TRY(start(&CPU_BACKEND, volume, options, bricks, report));
    report_note(report, "rendering on the CPU (%s): %.*s", bricks->holder->device,
                (int)strcspn(reason, ";"), reason); /* the remedy after it is no longer needed */
    return VXM_OK;
}

vxm_status fall_back_to_cpu(const vxm_renderer_options *options, residency *bricks,
                            vxm_report *report) {
    residency on_cpu;
    TRY(start_cpu_because(report->message, bricks->holder->volume, options, &on_cpu, report));
    stop_backend(bricks);
    *bricks = on_cpu;
    return VXM_OK;
}

static vxm_status start_automatic(const vxm_volume *volume, const vxm_renderer_options *options,
                                  residency *bricks, vxm_report *report) {
    if (options->only_scene && GPU_BACKEND.destroy) { /* which a build without CUDA lacks */
        vxm_scene scene;
        TRY(settings_import(VXM_GROUP_SCENE, options->only_scene, &scene, report));
        if (cpu_finishes_sooner(volume, &scene, options))
            return start_cpu_because("it will finish this picture before a GPU could start", volume,
                                     options, bricks, report);
    }
    report_part part;
    vxm_report *attempt = report_part_begin(&part, report, "uploading", 0, 1);
    const vxm_status status = start(&GPU_BACKEND, volume, options, bricks, attempt);
    if (status != VXM_OK && status != VXM_CANCELLED)
        return start_cpu_because(attempt->message, volume, options, bricks, report);
    if (status == VXM_OK)
        report_note(report, "rendering on the GPU (%s): it is the quicker here",
                    bricks->holder->device);
    return report_part_end(&part, status);
}

vxm_status start_chosen_backend(const vxm_volume *volume, const vxm_renderer_options *options,
                                residency *bricks, vxm_report *report) {
    if (options->backend == VXM_BACKEND_AUTO)
        return start_automatic(volume, options, bricks, report);
    return start(options->backend == VXM_BACKEND_GPU ? &GPU_BACKEND : &CPU_BACKEND, volume, options,
                 bricks, report);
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
