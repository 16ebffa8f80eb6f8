/* A TIFF file as a volume. Folders of slices use its parts too. */
#pragma once

#include "formats/tiff/stack.h"

bool has_tiff_signature(const uint8_t head[4]);

/* Reads the chosen channel and frame of an open stack. */
vxm_status tiff_stack_read(const read_request *request, tiff_stack *stack, stored_volume *stored);

/* Opens the request's file, reads it and closes it. */
vxm_status read_tiff(const read_request *request, stored_volume *stored);
