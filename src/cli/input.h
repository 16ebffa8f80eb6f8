/* Opens what the command line names. */
#pragma once

#include "cli/arguments.h"

/* Opens a file, or generates the demo volume. */
vxm_status open_input(const char *name, const vxm_read_options *options, vxm_volume **volume,
                      vxm_report *report);

/* For a command that takes one volume. It notes if a scene has others. */
const char *first_path(const arguments *given, vxm_report *report);

/* vxm_document_read, which also generates the demo. */
vxm_status read_document(vxm_document *document, vxm_report *report);

/* Reads the document, and meanwhile starts the GPU if that is the backend asked for. */
vxm_status read_for_rendering(const arguments *given, vxm_report *report);

/* BRIDGE. Opens the input, and meanwhile starts the GPU if that is the backend asked for. */
vxm_status open_input_for_rendering(const arguments *given, vxm_volume **volume,
                                    vxm_report *report);

/* BRIDGE, until the renderer takes documents. */
#include "base/report.h"
static inline vxm_status bridge_render(vxm_renderer *renderer, vxm_document *document,
                                       vxm_image **image, vxm_report *report) {
    if (vxm_document_layer_count(document) > 1)
        return FAIL(report, VXM_ERROR_UNAVAILABLE, "the renderer takes no layers yet");
    vxm_scene scene = *vxm_document_view(document);
    const vxm_layer *look = vxm_document_layer(document, 0);
    scene.transfer = look->transfer;
    scene.range[0] = look->range[0];
    scene.range[1] = look->range[1];
    scene.iso = look->iso;
    scene.log_scale = look->log_scale;
    return vxm_render(renderer, &scene, image, report);
}
#define vxm_render_document bridge_render
#define vxm_time_document(r, d, v, c, s, report)                                                   \
    FAIL(report, VXM_ERROR_UNAVAILABLE, "the renderer takes no layers yet")
