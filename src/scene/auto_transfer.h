/* Chooses a range and a transfer function from a volume's histogram. */
#pragma once

#include "volume/survey.h"

/* If not, auto_transfer_complete takes an empty survey. */
bool auto_transfer_needs_survey(const vxm_scene *scene);

/* Fills in the scene's range if it is automatic, and each list of its transfer that is empty. */
vxm_status auto_transfer_complete(vxm_scene *scene, const vxm_volume *volume,
                                  const volume_survey *survey, vxm_report *report);

/* A level surface worth seeing, for a scene whose range and transfer function are complete. */
double auto_iso(const vxm_scene *scene, const volume_survey *survey);
