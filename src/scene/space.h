/* Puts layers into one world, and finds the box round them. Nothing is resampled. */
#pragma once

#include "scene/layer.h"
#include "scene/view.h"

/* Sets each layer's placements. The world takes the unit of the first layer that has one. */
view_space place_layers(scene_layer *layers, int count);

/* Notes what placing them had to assume, and any layer that meets no other. */
void note_placement(const scene_layer *layers, int count, const view_space *space,
                    vxm_report *report);
