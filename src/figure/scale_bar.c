/* A round length at the bottom right. In perspective it holds at the depth of the target. */
#include "base/report.h"
#include "figure/marks.h"
#include "scene/camera.h"

static const char *unit_name(const vxm_volume_info *info, double length) {
    if (info->unit[0])
        return info->unit;
    if (info->spacing[0] == 1 && info->spacing[1] == 1 && info->spacing[2] == 1)
        return length == 1 ? "voxel" : "voxels";
    return length == 1 ? "unit" : "units";
}

void draw_scale_bar(canvas *on, const vxm_volume *volume, const vxm_scene *scene) {
    const double em = on->em, width = scene->size[0], height = scene->size[1];
    const double per_pixel = 2 * camera_of(scene, volume).half_width / width;
    const double length = round_number_below(per_pixel * fmin(13 * em, 0.4 * width));
    const double pixels = round(length / per_pixel);
    const spot end = {round(width - MARGIN * em), round(height - MARGIN * em)};
    canvas_box(on, (spot){end.x - pixels, end.y - fmax(2, 0.25 * em)}, end, on->ink);

    char label[48];
    text_builder text = text_begin(label, sizeof label);
    text_append(&text, "%g %s", length, unit_name(vxm_volume_describe(volume), length));
    const bool fits = 0.6 * em * (double)text.length < pixels + MARGIN * em;
    canvas_text(on, (spot){end.x - (fits ? pixels / 2 : 0), end.y - 1.1 * em},
                fits ? ALIGN_CENTRE : ALIGN_RIGHT, label, on->ink);
}
