/* Undo and redo, for all of a scene but its camera and size. */
#pragma once

#include "voxmarch.h"

enum { TRANSFER_NAME_SIZE = 512, HISTORY_DEPTH = 100 };

typedef struct {
    vxm_scene scene;
    char transfer_name[TRANSFER_NAME_SIZE];
} snapshot;

typedef struct {
    snapshot ring[HISTORY_DEPTH];
    int oldest, present, end; /* these only count up, and wrap around the ring */
} history;

/* Leaves `name` empty if `text` is too long for it. */
void name_transfer(char name[TRANSFER_NAME_SIZE], const char *text);

void history_clear(history *self);

/* Adds a step, unless nothing has changed. */
void history_record(history *self, const vxm_scene *scene, const char *transfer_name);

/* `direction` is -1 to undo and 1 to redo. */
bool history_can_step(const history *self, int direction);
void history_step(history *self, int direction, vxm_scene *scene,
                  char transfer_name[TRANSFER_NAME_SIZE]);
