/* What a command line asks for. */
#pragma once

#include <limits.h>

#include "cli/usage.h"

typedef struct {
    command_name command;
    const char *input, *output;           /* NULL if not given */
    const char *transfer_text;            /* as given to --tf, which may name a file; or NULL */
    const char *scene_file, *saved_scene; /* of --scene and --save-scene, or NULL */
    char scene_volume[PATH_MAX];          /* what `input` is, if only the scene file names it */
    int turntable;                        /* the count of frames, or 0 for one picture */
    bool json, quick, quiet;
    vxm_read_options read;
    vxm_scene scene;
    vxm_renderer_options renderer;
} arguments;

/* The struct that holds a setting. */
void *parameters_of(arguments *parsed, const vxm_setting *setting);
