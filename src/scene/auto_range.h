/* Chooses the values that a transfer function is stretched over. */
#pragma once

#include "volume/survey.h"

/* What the survey shows about the data, whatever the range. */
typedef struct {
    bool hounsfield;
    double high_padding; /* a value above all the data that fills the unused part; or NaN */
} data_traits;

/* Finds the traits, and turns the survey's padding into NaN. */
data_traits find_traits(volume_survey *survey);

/* Sets the scene's range. The survey may be empty unless auto_transfer_needs_survey. */
vxm_status auto_range(vxm_scene *scene, const vxm_volume *volume, const volume_survey *survey,
                      data_traits traits, vxm_report *report);
