#include "figure/overlay.h"

#include <string.h>

#include "base/numbers.h"
#include "base/report.h"
#include "figure/marks.h"
#include "image/image.h"
#include "scene/scene.h"

/* A transparent picture is most often bound for a white page, and the halo serves on a dark one. */
static bool is_dark(const double rgba[4]) {
    return mix(1, 0.3 * rgba[0] + 0.59 * rgba[1] + 0.11 * rgba[2], rgba[3]) < 0.5;
}

vxm_status overlay_draw(const vxm_volume *volume, const vxm_scene *scene, vxm_image *image,
                        vxm_report *report) {
    if (!scene->scale_bar && !scene->color_bar && !scene->axes)
        return VXM_OK;
    const double halo = is_dark(scene->background) ? 0 : 1, ink = 1 - halo;
    canvas on = {.image = image,
                 .em = fmax(10, min_int(image->width, image->height) / 38.0),
                 .ink = {ink, ink, ink},
                 .halo = {halo, halo, halo}};
    on.face = font_create(on.em);
    if (!on.face)
        return FAIL_OUT_OF_MEMORY(report);
    for (int pass = 0; pass < 2; pass++) {
        on.drawing_halo = pass == 0;
        if (scene->scale_bar)
            draw_scale_bar(&on, volume, scene);
        if (scene->color_bar)
            draw_color_bar(&on, scene);
        if (scene->axes)
            draw_axes(&on, volume, scene);
    }
    font_destroy(on.face);
    return VXM_OK;
}

vxm_status vxm_render_overlay(const vxm_volume *volume, const vxm_scene *scene, vxm_image **image,
                              vxm_report *report) {
    vxm_scene resolved;
    TRY(scene_resolve(scene, volume, &resolved, report));
    const int width = resolved.size[0], height = resolved.size[1];
    TRY(image_resize(image, width, height, report));
    memset((*image)->pixels.bytes, 0, (size_t)width * (size_t)height * 4);
    return overlay_draw(volume, &resolved, *image, report);
}
