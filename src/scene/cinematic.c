#include "scene/cinematic.h"

#include "base/affine.h"
#include "base/report.h"
#include "base/views.h"

static void turn_on_if_automatic(vxm_choice *choice) {
    *choice = *choice == VXM_CHOICE_AUTO ? VXM_CHOICE_ON : *choice;
}

void cinematic_take_look(scene_layer *layers, int count, scene_view *view) {
    bool is_asked_for = false;
    for (scene_layer *layer = layers; layer < layers + count; layer++) {
        is_asked_for |= layer->look == VXM_LOOK_CINEMATIC;
        layer->look = layer->look == VXM_LOOK_CINEMATIC ? VXM_LOOK_AUTO : layer->look;
    }
    if (!is_asked_for || (view->mode != VXM_COMPOSITE && view->mode != VXM_PATH))
        return;
    view->mode = VXM_PATH;
    if (!*view->environment)
        COPY_TEXT(view->environment, USUAL_LIGHT_SET);
    turn_on_if_automatic(&view->denoise);
    if (!is_opaque_black(view->background))
        turn_on_if_automatic(&view->ground);
}

static bool seeks_ground(const scene_view *view) {
    return view_has_ground(view) && isnan(view->ground_level);
}

static bool seeks_focus(const scene_view *view) {
    return view->mode == VXM_PATH && view->aperture > 0 && isnan(view->focus);
}

bool cinematic_needs_surveys(const scene_view *view) {
    return seeks_ground(view) || seeks_focus(view);
}

vxm_status cinematic_resolve(scene_view *view, framing_subject subject, bool is_explicit,
                             vxm_report *report) {
    if (view->mode == VXM_PATH && !*view->environment && !is_explicit)
        COPY_TEXT(view->environment, USUAL_LIGHT_SET);
    const double precision = view->space.unit / 10;
    double span[2];
    if (seeks_ground(view)) {
        scene_view from_above = *view;
        from_above.elevation = 90;
        TRY(framing_find_depths(&from_above, subject, span, report));
        view->ground_level = round_to_precision(
            view->target[view_up_axis(view)] - view_up_sign(view) * span[1], precision);
    }
    if (seeks_focus(view)) { /* most of a round subject's near side lies about there */
        TRY(framing_find_depths(view, subject, span, report));
        view->focus = round_to_precision(-lerp(span[0], span[1], 0.15), precision);
    }
    return VXM_OK;
}

static bool is_tinted(const double color[3]) {
    return color[0] < 1 || color[1] < 1 || color[2] < 1;
}

bool paths_are_physical(const scene_layer *layers, int count, const scene_view *view) {
    bool any = view_has_environment(view) || view_has_ground(view) || !isnan(view->key_size) ||
               is_tinted(view->key_color) || is_tinted(view->sky_color);
    for (const scene_layer *layer = layers; layer < layers + count; layer++)
        any |= !isnan(layer->roughness) || !isnan(layer->gloss) ||
               (layer->palette && layer->palette->finishes);
    return any && view->mode == VXM_PATH;
}
