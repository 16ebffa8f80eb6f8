/* Reads the command line, the same way for every voxmarch program. */
#pragma once

#include <limits.h>

#include "cli/usage.h"

enum { MOST_SETTINGS = 128 };

typedef struct {
    const vxm_setting *setting;
    const char *value;
} setting_flag;

typedef struct {
    command_name command;
    const char *input, *output;           /* NULL if not given; `input` is never a scene */
    const char *transfer_text;            /* as given to --tf, which may name a file; or NULL */
    const char *scene_file, *saved_scene; /* that is read, and that is written; or NULL */
    char scene_volume[PATH_MAX];          /* what `input` is, if only the scene file names it */
    int turntable;                        /* the count of frames, or 0 for one picture */
    bool json, quick, quiet;
    setting_flag flags[MOST_SETTINGS]; /* the last value given to each setting but --tf */
    int flag_count;
    vxm_read_options read;
    vxm_scene scene;
    vxm_renderer_options renderer;
} arguments;

/* Also puts --quiet and --threads into effect. VXM_ERROR_ARGUMENT means wrong usage. `parsed`
 * points into `words` and into itself. */
vxm_status parse_arguments(int count, char **words, arguments *parsed, vxm_report *report);

/* Whether a flag gave the setting of that name. */
bool flag_is_given(const arguments *given, const char *name);

/* Whether `name` is "demo", and no such file exists. */
bool names_the_demo(const char *name);
