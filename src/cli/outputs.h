/* The files that a render writes. */
#pragma once

#include <limits.h>

#include "cli/arguments.h"

/* Fails if an output cannot be written, or is an input. Once the document is read, that includes
 * the files that its headers name. */
vxm_status check_outputs(const arguments *given, vxm_report *report);

/* Fails if -o is an input or a terminal. If it is standard error too, notes are dropped. */
vxm_status check_binary_output(const arguments *given, vxm_report *report);

/* The PNG of a turntable's frame: out.png becomes out_000.png, and f%04d.png becomes f0000.png. */
void name_frame(const arguments *given, int frame, char path[PATH_MAX]);

/* Tells the first frame's name if the d of a %d may have been meant to start a word. */
void note_doubtful_pattern(const arguments *given, vxm_report *report);

/* Writes a PNG that carries its scene. */
vxm_status write_picture(const vxm_document *document, vxm_image *image, const char *path,
                         vxm_report *report);
