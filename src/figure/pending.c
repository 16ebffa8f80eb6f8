#include "base/report.h"
#include "figure/overlay.h"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define PENDING                                                                                    \
    { return FAIL(report, VXM_ERROR_UNAVAILABLE, "%s is not built yet", __func__); }
vxm_status overlay_draw(const vxm_volume *v, const vxm_scene *s, vxm_image *i, vxm_report *report) {
    return VXM_OK;
}
vxm_status vxm_render_overlay(const vxm_volume *v, const vxm_scene *s, vxm_image **i,
                              vxm_report *report) PENDING vxm_status
    vxm_scene_save(const char *p, const char *v, const vxm_read_options *o, const vxm_scene *s,
                   vxm_report *report) PENDING vxm_status
    vxm_scene_load(const char *p, char *v, size_t n, vxm_read_options *o, vxm_scene *s,
                   vxm_report *report) PENDING vxm_status
    vxm_image_attach_scene(vxm_image *i, const char *v, const vxm_read_options *o,
                           const vxm_scene *s, vxm_report *report) PENDING const
    vxm_preset *vxm_preset_at(size_t index) {
    return NULL;
}
