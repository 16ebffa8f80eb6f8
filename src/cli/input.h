/* Opens what the command line names. */
#pragma once

#include "cli/arguments.h"

/* Opens a file, or generates the demo volume. */
vxm_status open_input(const char *name, const vxm_read_options *options, vxm_volume **volume,
                      vxm_report *report);

/* For a command that takes one volume. It notes if a scene has others. */
const char *first_path(const arguments *given, vxm_report *report);

/* vxm_document_read, which also generates the demo. */
vxm_status read_document(vxm_document *document, vxm_report *report);

/* Reads the document, and meanwhile starts the GPU if that is the backend asked for. */
vxm_status read_for_rendering(const arguments *given, vxm_report *report);
