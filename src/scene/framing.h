/* Aims the camera so that what is visible fills the image. */
#pragma once

#include "scene/layer.h"
#include "scene/view.h"
#include "volume/survey.h"

/* Resolved layers, with a survey of each. */
typedef struct {
    const scene_layer *layers;
    const volume_survey *surveys;
    int count;
} framing_subject;

/* Moves the target and the zoom of a view that has nothing automatic left. For an `orbit`, the
 * subject fits from every azimuth. */
vxm_status framing_fit(scene_view *view, framing_subject subject, bool orbit, vxm_report *report);
