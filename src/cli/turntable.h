/* voxmarch FILE --turntable N -o OUT */
#pragma once

#include "cli/arguments.h"
#include "cli/video.h"

/* Renders a full turn from the azimuth of the document, which is resolved. With no `format`, the
 * frames are numbered PNGs. */
vxm_status render_turntable(const arguments *given, const video_format *format,
                            vxm_renderer *renderer, vxm_report *report);

/* Of a team, only the first member writes anything. */
static inline bool writes_outputs(const arguments *given) {
    return !given->team || given->team->rank == 0;
}
