/* A TIFF file as a volume. Folders of slices use its parts too. */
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

bool has_tiff_signature(const uint8_t head[4]);

/* Learns what the request's file holds. The caller closes the stack, even after a failure. */
vxm_status tiff_stack_open(const read_request *request, tiff_stack *stack, stored_volume *stored);
void tiff_stack_close(tiff_stack *stack);

/* How many planes the file itself holds, whatever its description says. */
int64_t tiff_stack_planes_held(const tiff_stack *stack);

/* Sets the affine, the unit and the rescaling of a volume whose shape is set. */
void tiff_stack_place(const read_request *request, const tiff_stack *stack, stored_volume *stored);

vxm_status tiff_stack_read(const read_request *request, tiff_stack *stack, stored_volume *stored);

/* Fails, with both shapes in the message, unless they are the same. */
vxm_status check_same_shape(const page_shape *found, const page_shape *expected,
                            vxm_report *report);
