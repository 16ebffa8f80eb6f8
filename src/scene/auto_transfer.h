/* Chooses a range and a transfer function from a volume's histogram. */
#pragma once

#include "volume/survey.h"

/* Fills in the scene's range if it is automatic, and each list of its transfer that is empty. */
void auto_transfer_complete(vxm_scene *scene, const vxm_volume *volume,
                            const volume_survey *survey);
