/* voxmarch FILE --turntable N -o OUT */
#pragma once

#include "cli/arguments.h"
#include "cli/video.h"

/* Renders a full turn from the azimuth of `scene`, which is resolved. With no `format`, the frames
 * are numbered PNGs. */
vxm_status render_turntable(const arguments *given, const video_format *format,
                            vxm_renderer *renderer, const vxm_scene *scene, vxm_report *report);

vxm_scene turntable_scene(const vxm_scene *first, int frame, int frames);
