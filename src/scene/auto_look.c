#include "scene/auto_look.h"

#include "base/report.h"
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
            mix(span[0], span[1], at->coord),
            {(at->rgb >> 16) / 255.0, (at->rgb >> 8 & 0xff) / 255.0, (at->rgb & 0xff) / 255.0}};
}

static void add_opacities(vxm_transfer *transfer, const look *chosen, const double span[2]) {
    for (const stop *at = chosen->stops; at < chosen->stops + chosen->count; at++)
        transfer->opacities[transfer->opacity_count++] =
            straight_opacity(mix(span[0], span[1], at->coord), at->opacity);
}

/* Values above the range take its last opacity, so padding up there needs a clear end. */
static void clear_the_top(look *chosen) {
    stop *last = &chosen->stops[chosen->count - 1];
    if (last[-1].coord < 63.0 / 64) {
        last[1] = last[0];
        last->coord = 63.0 / 64;
        chosen->count++;
    }
    chosen->stops[chosen->count - 1].opacity = 0;
}

bool auto_look_needs_survey(const scene_layer *layer) {
    const vxm_transfer *transfer = &layer->transfer;
    return transfer->color_count == 0 || transfer->opacity_count == 0 ||
           (isnan(layer->range[0]) && (transfer->robust || layer->log_scale));
}

bool auto_look_inverts(const scene_layer *layer) {
    return layer->volume->info.inverted && layer->transfer.opacity_count == 0 && !layer->log_scale;
}

static void reflect_values(scene_layer *layer, volume_survey *survey) {
    const vxm_volume *volume = layer->volume;
    for (size_t i = 0; i < survey->count; i++)
        survey->values[i] = reflect_value(volume, survey->values[i]);
    const double low = reflect_value(volume, layer->range[1]);
    layer->range[1] = reflect_value(volume, layer->range[0]);
    layer->range[0] = low;
}

/* The opacities are automatic ones, so they have no midpoint or sharpness to turn. */
static void reverse_transfer(vxm_transfer *transfer, const double span[2]) {
    const vxm_transfer was = *transfer;
    for (int i = 0; i < was.color_count; i++) {
        transfer->colors[i] = was.colors[was.color_count - 1 - i];
        transfer->colors[i].x = span[0] + span[1] - transfer->colors[i].x;
    }
    for (int i = 0; i < was.opacity_count; i++) {
        transfer->opacities[i] = was.opacities[was.opacity_count - 1 - i];
        transfer->opacities[i].x = span[0] + span[1] - transfer->opacities[i].x;
    }
}

/* An inverted look is the ordinary one of the reflected values, turned end for end. */
vxm_status auto_look_complete(scene_layer *layer, vxm_mode mode, volume_survey *survey,
                              bool wants_iso, vxm_report *report) {
    vxm_transfer *transfer = &layer->transfer;
    if (!wants_iso && !auto_look_needs_survey(layer))
        return isnan(layer->range[0]) ? auto_range(layer, survey, (data_traits){0}, report)
                                      : VXM_OK;
    const bool inverted = auto_look_inverts(layer);
    if (inverted)
        reflect_values(layer, survey);
    data_traits traits = find_traits(survey);
    traits.inverted = inverted;
    if (transfer->color_count + transfer->opacity_count == 0 || inverted)
        transfer->in_data_units = false;
    if (isnan(layer->range[0]))
        TRY(auto_range(layer, survey, traits, report));

    look chosen = choose_look(layer, survey, traits);
    if (traits.high_padding > layer->range[1])
        clear_the_top(&chosen);
    double span[2];
    vxm_transfer_span(transfer, span);
    if (transfer->color_count == 0)
        add_colors(transfer, is_projection(mode) ? &PROJECTED : &chosen, span);
    if (transfer->opacity_count == 0)
        add_opacities(transfer, &chosen, span);
    if (inverted) {
        reflect_values(layer, survey);
        reverse_transfer(transfer, span);
    }
    if (wants_iso)
        layer->iso =
            scale_value(layer_scale(layer), inverted ? 1 - chosen.surface : chosen.surface);
    return VXM_OK;
}
