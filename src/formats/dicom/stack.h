/* Puts a series' images in order, and parts them into time frames. */
#pragma once

#include "formats/dicom/grouping.h"

/* Leaves in `series` the images of the chosen frame, each with a position, an orientation and a
 * location, in rising order of that. Sets the volume's channels, frames and `anatomical`. */
vxm_status stack_arrange(const read_request *request, image_list *series, stored_volume *stored);
