/* From what a caller wants to layers and a view with nothing left to choose. A vxm_scene is a view
 * and the look of one layer. */
#pragma once

#include "scene/layer.h"
#include "scene/view.h"

/* Checks a caller's scene, and parts it. What is automatic stays so. */
vxm_status scene_split(const vxm_scene *scene, const vxm_volume *volume, scene_layer *layer,
                       scene_view *view, vxm_report *report);

/* The reverse, into a scene of this release's size. */
void scene_join(const scene_layer *layer, const scene_view *view, vxm_scene *scene);

typedef enum {
    RESOLVE_TO_RENDER, /* outside VXM_ISO, `iso` stays automatic, which may spare a survey */
    RESOLVE_TO_KEEP,
    RESOLVE_TO_ORBIT, /* as to keep, but any framing holds from every azimuth */
} resolve_purpose;

/* Fills in every automatic field. Doing it again changes nothing, and costs next to nothing. */
vxm_status scene_resolve_layers(scene_layer *layers, int count, scene_view *view,
                                resolve_purpose purpose, vxm_report *report);

/* scene_split, then scene_resolve_layers to render. */
vxm_status scene_import(const vxm_scene *scene, const vxm_volume *volume, scene_layer *layer,
                        scene_view *view, vxm_report *report);
