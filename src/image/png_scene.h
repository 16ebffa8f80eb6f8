/* The scene that a PNG carries: a text chunk with the keyword "voxmarch". */
#pragma once

#include "base/output.h"

/* Writes the chunk alone. */
vxm_status png_scene_write(output_file *file, const char *scene, vxm_report *report);

/* Succeeds with a NULL `*scene` if the file is no PNG. The caller frees it. */
vxm_status png_scene_read(const char *path, char **scene, vxm_report *report);
