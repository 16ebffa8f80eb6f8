#include "viewer/state/history.h"

#include "viewer/base/support.h"

void name_transfer(char name[TRANSFER_NAME_SIZE], const char *text) {
    if (snprintf(name, TRANSFER_NAME_SIZE, "%s", text) >= TRANSFER_NAME_SIZE)
        *name = '\0';
}

void history_clear(history *self) {
    self->oldest = self->end = 0;
    self->present = -1;
}

static vxm_scene with_camera_of(const vxm_scene *camera, vxm_scene scene) {
    memcpy(scene.size, camera->size, sizeof scene.size);
    memcpy(scene.target, camera->target, sizeof scene.target);
    scene.azimuth = camera->azimuth;
    scene.elevation = camera->elevation;
    scene.fov = camera->fov;
    scene.zoom = camera->zoom;
    scene.up = camera->up;
    scene.ortho = camera->ortho;
    return scene;
}

void history_record(history *self, const vxm_scene *scene, const char *transfer_name) {
    if (self->present >= 0) {
        const vxm_scene last =
            with_camera_of(scene, self->ring[self->present % HISTORY_DEPTH].scene);
        if (same_bytes(&last, scene, sizeof last))
            return;
    }
    snapshot *step = &self->ring[++self->present % HISTORY_DEPTH];
    step->scene = *scene;
    name_transfer(step->transfer_name, transfer_name);
    self->end = self->present + 1;
    if (self->end - self->oldest > HISTORY_DEPTH)
        self->oldest++;
}

bool history_can_step(const history *self, int direction) {
    return self->present + direction >= self->oldest && self->present + direction < self->end;
}

void history_step(history *self, int direction, vxm_scene *scene,
                  char transfer_name[TRANSFER_NAME_SIZE]) {
    if (!history_can_step(self, direction))
        return;
    self->present += direction;
    const snapshot *step = &self->ring[self->present % HISTORY_DEPTH];
    *scene = with_camera_of(scene, step->scene);
    name_transfer(transfer_name, step->transfer_name);
}
