/* The choice among the several series of a folder or a file. */
#pragma once

#include "base/text.h"
#include "formats/format.h"

typedef void series_describer(const void *context, size_t index, text_builder *text);

/* Gives the series that the options ask for, or else `automatic`, and lists them all in notes if
 * there are several. */
vxm_status choose_series(const read_request *request, size_t count, size_t automatic,
                         series_describer *describe, const void *context, size_t *chosen);
