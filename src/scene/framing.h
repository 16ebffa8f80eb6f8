/* Aims the camera so that what is visible fills the image. */
#pragma once

#include "volume/survey.h"

/* Moves the target and the zoom of a scene that has nothing automatic left. */
void framing_fit(vxm_scene *scene, const vxm_volume *volume, const volume_survey *survey);

/* Likewise, but so that it fits from every azimuth. */
vxm_status framing_fit_orbit(vxm_scene *scene, const vxm_volume *volume,
                             const volume_survey *survey, vxm_report *report);
