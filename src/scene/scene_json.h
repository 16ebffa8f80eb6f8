/* The text of a scene file. Its keys are the names in the settings table. */
#pragma once

#include <limits.h>

#include "voxmarch.h"

/* Both structs are whole and checked. */
typedef struct {
    char volume[PATH_MAX]; /* as the file spells it; may be empty */
    vxm_read_options read;
    vxm_scene scene;
} scene_record;

/* The caller frees `*text`. */
vxm_status scene_to_json(const scene_record *record, char **text, vxm_report *report);

/* Replaces every setting of `record` but those about the machine. `folder`, which is empty or ends
 * with a slash, is where the path of a --tf file starts. */
vxm_status scene_from_json(const char *text, const char *folder, scene_record *record,
                           vxm_report *report);

/* Whether a text is that of a scene file, even a damaged or a newer one. */
bool scene_json_matches(const char *text);
