/* Fills in what a scene leaves to be chosen from the volume's values. */
#pragma once

#include "volume/survey.h"

/* If not, and no level is wanted, auto_transfer_complete takes an empty survey. */
bool auto_transfer_needs_survey(const vxm_scene *scene);

/* Chooses the range if it is automatic, each list of the transfer function that is empty and, if
 * `wants_iso`, the level for VXM_ISO. Padding in the survey becomes NaN. */
vxm_status auto_transfer_complete(vxm_scene *scene, const vxm_volume *volume, volume_survey *survey,
                                  bool wants_iso, vxm_report *report);
