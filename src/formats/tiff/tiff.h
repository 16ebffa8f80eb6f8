/* A TIFF file as a stack of planes. Folders of slices use it too. */
#pragma once

#include "dataset/source.h"
#include "formats/tiff/ome.h"

typedef struct {
    const char *path;
    const libtiff_module *libtiff;
    tiff_index index;
    ome_set *ome; /* NULL unless it is OME-TIFF */
    stack_layout layout;
    int64_t first_plane; /* of the position that is read */
    page_shape shape;
} tiff_stack;

bool has_tiff_signature(const uint8_t head[4]);

/* Learns what the request's file holds; its path must outlast the stack. A file that `may_be_slice`
 * can hold one plane of the stack that it describes. The caller closes it, even after a failure. */
vxm_status tiff_open(const read_request *request, bool may_be_slice, tiff_stack **opened);
void tiff_close(tiff_stack *stack);

/* Sets a dataset's axes: those of a page, and then the layout's. */
vxm_status set_page_axes(vxm_dataset *dataset, const page_shape *shape, bool planar,
                         const stack_layout *layout, vxm_report *report);

/* Sets the affine, the unit and the rescaling of a dataset whose axes are set. */
void tiff_place(const read_request *request, const tiff_stack *stack, vxm_dataset *dataset);

/* Any number of threads may call these two. Pixels are in this machine's byte order. */
vxm_status tiff_read_plane(const tiff_stack *stack, plane_index plane, buffer *scratch,
                           uint8_t *pixels, vxm_report *report);

/* Reads another file, whose one page must be like those of the stack. */
vxm_status tiff_read_slice(const tiff_stack *like, const char *path, int sample, buffer *scratch,
                           uint8_t *pixels, vxm_report *report);
