/* Opening volumes and scenes, and changing the renderer. All of it happens in the background, and a
 * failure leaves what is open as it is. */
#pragma once

#include "cli/arguments.h"
#include "viewer/state/viewer.h"

extern const task_kind OPENING;

void open_arguments(const arguments *given);

/* A volume, a scene file, a PNG that carries a scene, or a transfer function. */
void open_path(viewer *app, const char *path);

/* Reads the open volume's file in another way, and keeps the scene. */
void open_again(viewer *app, const vxm_read_options *read);

/* Tries the last file again, once its shape is known. */
void open_with_shape(const vxm_raw_shape *shape);

void change_machine(viewer *app, const vxm_renderer_options *machine);
void change_backend(viewer *app, vxm_backend backend);
