/* The question of a raw file's shape; see shape_question. */
#pragma once

#include "formats/raw/raw.h"
#include "session/session.h"

/* Poses the question about the last attempt, which failed with `problem`. */
void ask_for_shape(session *self, const raw_extent *extent, const char *problem);

void set_raw_shape(vxm_read_options *read, const vxm_raw_shape *shape);
