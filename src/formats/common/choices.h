/* The choice among an input's channels, frames and series. */
#pragma once

#include "base/report.h"
#include "formats/format.h"

/* Call it once the channels and frames are counted. It fails if the chosen one does not exist, and
 * notes when there are more. */
vxm_status check_channel_and_frame(const read_request *request, const stored_volume *stored);

typedef void series_describer(const void *context, size_t index, text_builder *text);

/* Gives the series that the options ask for, or else `automatic`, and lists them all in notes if
 * there are several. */
vxm_status choose_series(const read_request *request, size_t count, size_t automatic,
                         series_describer *describe, const void *context, size_t *chosen);

/* For an input that has only one: fails if the options ask for another. */
vxm_status check_only_series(const read_request *request);
