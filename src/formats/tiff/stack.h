/* What a TIFF file holds: its pages, and how they make up a volume. */
#pragma once

#include "formats/tiff/ome.h"

typedef struct {
    const char *path;
    tiff_library *library;
    tiff_index index;
    ome_document ome;
    ome_image *image; /* NULL unless it is OME-TIFF */
    stack_layout layout;
    page_shape shape;
} tiff_stack;

/* Learns what the request's file holds. The caller closes the stack, even after a failure. */
vxm_status tiff_stack_open(const read_request *request, tiff_stack *stack, stored_volume *stored);
void tiff_stack_close(tiff_stack *stack);

/* How many planes the file itself holds, whatever its description says. */
int64_t tiff_stack_planes_held(const tiff_stack *stack);

/* Sets the affine, the unit and the rescaling of a volume whose shape is set. */
void tiff_stack_place(const read_request *request, const tiff_stack *stack, stored_volume *stored);
