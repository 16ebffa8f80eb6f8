/* The one way from a described array to a volume's voxels, for every format with a header. */
#pragma once

#include "formats/data/source.h"

typedef enum { AXIS_SPACE, AXIS_CHANNEL, AXIS_FRAME } axis_role;

enum { MAX_ARRAY_AXES = 16 };

/* Axes come fastest first, and at most three are of space. Several axes of channels, or of frames,
 * count as one. */
typedef struct {
    element_type element;
    vxm_endian endian;
    int axis_count;
    int64_t sizes[MAX_ARRAY_AXES];
    axis_role roles[MAX_ARRAY_AXES];
    int channels_before, channels_after; /* those of the file's other arrays */
} array_shape;

static inline void array_add_axis(array_shape *shape, int64_t size, axis_role role) {
    shape->sizes[shape->axis_count] = size;
    shape->roles[shape->axis_count++] = role;
}

/* Reads the chosen channel and frame, and sets all of `stored` but its geometry and rescaling.
 * The request's dims, type, byte order and offset override what the header says. */
vxm_status array_read(const read_request *request, array_shape shape, data_source source,
                      stored_volume *stored);
