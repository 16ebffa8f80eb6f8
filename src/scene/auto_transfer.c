#include "scene/auto_transfer.h"

#include "base/report.h"
#include "scene/looks.h"
#include "scene/value_scale.h"
#include "transfer/transfer.h"

static const look PROJECTED = {.count = 5,
                               .stops = {{0, 0x000000, 0},
                                         {0.25, 0x1d3f7a, 0},
                                         {0.5, 0xc8553d, 0},
                                         {0.75, 0xffb45e, 0},
                                         {1, 0xffffff, 0}}};

static void add_colors(vxm_transfer *transfer, const look *chosen, const double span[2]) {
    transfer->color_space = VXM_COLOR_RGB;
    for (const stop *at = chosen->stops; at < chosen->stops + chosen->count; at++)
        transfer->colors[transfer->color_count++] = (vxm_color_point){
            mix(span[0], span[1], at->place),
            {(at->rgb >> 16) / 255.0, (at->rgb >> 8 & 0xff) / 255.0, (at->rgb & 0xff) / 255.0}};
}

static void add_opacities(vxm_transfer *transfer, const look *chosen, const double span[2]) {
    for (const stop *at = chosen->stops; at < chosen->stops + chosen->count; at++)
        transfer->opacities[transfer->opacity_count++] =
            straight_opacity(mix(span[0], span[1], at->place), at->opacity);
}

/* Values above the range take its last opacity, so padding up there needs a clear end. */
static void clear_the_top(look *chosen) {
    stop *last = &chosen->stops[chosen->count - 1];
    if (last[-1].place < 63.0 / 64) {
        last[1] = last[0];
        last->place = 63.0 / 64;
        chosen->count++;
    }
    chosen->stops[chosen->count - 1].opacity = 0;
}

bool auto_transfer_needs_survey(const vxm_scene *scene) {
    const vxm_transfer *transfer = &scene->transfer;
    return transfer->color_count == 0 || transfer->opacity_count == 0 ||
           (isnan(scene->range[0]) && (transfer->robust || scene->log_scale));
}

vxm_status auto_transfer_complete(vxm_scene *scene, const vxm_volume *volume, volume_survey *survey,
                                  bool wants_iso, vxm_report *report) {
    vxm_transfer *transfer = &scene->transfer;
    const bool surveys = wants_iso || auto_transfer_needs_survey(scene);
    const data_traits traits = surveys ? find_traits(survey) : (data_traits){false, NAN};
    if (transfer->color_count + transfer->opacity_count == 0)
        transfer->in_data_units = false;
    if (isnan(scene->range[0]))
        TRY(auto_range(scene, volume, survey, traits, report));
    if (!surveys)
        return VXM_OK;

    look chosen = choose_look(scene, volume, survey, traits);
    if (traits.high_padding > scene->range[1])
        clear_the_top(&chosen);
    double span[2];
    vxm_transfer_span(transfer, span);
    if (transfer->color_count == 0)
        add_colors(transfer, is_projection(scene->mode) ? &PROJECTED : &chosen, span);
    if (transfer->opacity_count == 0)
        add_opacities(transfer, &chosen, span);
    if (wants_iso)
        scene->iso = scale_value(scale_of(scene), chosen.surface);
    return VXM_OK;
}
