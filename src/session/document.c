#include "session/document.h"

#include <stdio.h>

#include "base/report.h"

/* A name that is too long to keep is no name. */
static void name_transfer(layer_source *source, const char *text) {
    if (snprintf(source->transfer_name, TRANSFER_NAME_SIZE, "%s", text) >= TRANSFER_NAME_SIZE)
        *source->transfer_name = '\0';
}

vxm_status document_begin(document *self, const char *path, const vxm_read_options *read,
                          const vxm_scene *wanted, const char *transfer_name, bool has_size,
                          vxm_report *report) {
    *self = (document){.layer_count = 1, .sources = {{.read = *read}}};
    char *kept = self->sources->path;
    COPY_TEXT(self->sources->path, path);
    for (size_t end = strlen(kept); end > 1 && kept[end - 1] == '/'; end--)
        kept[end - 1] = '\0'; /* so that a folder has a name */
    const bool has_points = wanted->transfer.color_count + wanted->transfer.opacity_count > 0;
    name_transfer(self->sources, !has_points ? "auto" : transfer_name ? transfer_name : "");
    if (has_size)
        memcpy(self->picture_size, wanted->size, sizeof self->picture_size);
    TRY(scene_split(wanted, NULL, self->wanted.layers, &self->wanted.view, report));
    self->wanted.view.fit = view_wants_framing(&self->wanted.view);
    return VXM_OK;
}

void document_set_volume(document *self, int layer, const vxm_volume *volume) {
    self->wanted.layers[layer].volume = self->resolved.layers[layer].volume = volume;
}

/* ---- Resolving ------------------------------------------------------------------------------- */

/* Fills in what `next` leaves automatic on its resolved side, and makes it the document. */
static vxm_status settle(document *self, document *next, vxm_report *report) {
    scene_view *wanted = &next->wanted.view, *resolved = &next->resolved.view;
    next->has_turned &= !resolved->fit;
    TRY(scene_resolve_layers(next->resolved.layers, next->layer_count, resolved, RESOLVE_TO_KEEP,
                             report));
    if (wanted->view != VXM_VIEW_AUTO) { /* a side of the body is short for these three */
        wanted->view = VXM_VIEW_AUTO;
        wanted->azimuth = resolved->azimuth;
        wanted->elevation = resolved->elevation;
        wanted->up = resolved->up;
    }
    *self = *next;
    return VXM_OK;
}

static void set_aim(scene_view *view, const double target[3], double zoom, bool fit) {
    memmove(view->target, target, sizeof view->target);
    view->zoom = zoom;
    view->fit = fit;
}

vxm_status document_resolve(document *self, bool keeps_camera, vxm_report *report) {
    document next = *self;
    next.resolved = self->wanted;
    if (keeps_camera)
        set_aim(&next.resolved.view, self->resolved.view.target, self->resolved.view.zoom, false);
    return settle(self, &next, report);
}

/* ---- Editing --------------------------------------------------------------------------------- */

static bool is_one_of(const vxm_setting *setting, const char *const *names) {
    while (*names && strcmp(*names, setting->name) != 0)
        names++;
    return *names != NULL;
}

#define IS(setting, ...) is_one_of(setting, (const char *const[]){__VA_ARGS__, NULL})

static vxm_status parse_into(composition *side, int index, const vxm_setting *setting,
                             const char *text, vxm_report *report) {
    scene_layer *layer = &side->layers[index];
    vxm_scene scene;
    scene_join(layer, &side->view, &scene);
    TRY(vxm_setting_parse(setting, &scene, text, report));
    if (IS(setting, "view"))
        scene.azimuth = scene.elevation = VXM_AUTO;
    return scene_split(&scene, layer->volume, layer, &side->view, report);
}

static void let_looks_follow(document *next, int index, const vxm_setting *setting) {
    scene_layer *wanted = &next->wanted.layers[index], *resolved = &next->resolved.layers[index];
    if (IS(setting, "tf") || (IS(setting, "log-scale") && resolved->range[0] <= 0))
        wanted->range[0] = wanted->range[1] = resolved->range[0] = resolved->range[1] = VXM_AUTO;
    if (IS(setting, "tf"))
        next->resolved.view.mode = next->wanted.view.mode; /* the old one may have inverted it */
    for (int i = 0; i < next->layer_count && IS(setting, "mode"); i++)
        if (transfer_is_automatic(&next->wanted.layers[i].transfer))
            next->resolved.layers[i].transfer = next->wanted.layers[i].transfer;
}

static void let_camera_follow(document *next, const vxm_setting *setting, bool was_fitted) {
    static const double anywhere[3] = {VXM_AUTO, VXM_AUTO, VXM_AUTO};
    scene_view *wanted = &next->wanted.view, *resolved = &next->resolved.view;
    next->has_turned |= IS(setting, "azimuth", "elevation");
    if (was_fitted && (IS(setting, "zoom", "target") || !wanted->fit))
        set_aim(wanted, resolved->target, resolved->zoom, false);
    if (wanted->fit && IS(setting, "fit", "size", "view", "up", "ortho", "fov")) {
        set_aim(wanted, anywhere, VXM_AUTO, true);
        set_aim(resolved, anywhere, VXM_AUTO, true);
    }
}

vxm_status document_set(document *self, int layer, const vxm_setting *setting, const char *text,
                        vxm_report *report) {
    document next = *self;
    TRY(parse_into(&next.wanted, layer, setting, text, report));
    TRY(parse_into(&next.resolved, layer, setting, text, report));
    if (IS(setting, "tf"))
        name_transfer(&next.sources[layer], text);
    let_looks_follow(&next, layer, setting);
    let_camera_follow(&next, setting, self->wanted.view.fit);
    return settle(self, &next, report);
}

void document_set_transfer(document *self, int layer, const vxm_transfer *transfer) {
    scene_layer *wanted = &self->wanted.layers[layer], *resolved = &self->resolved.layers[layer];
    wanted->transfer = resolved->transfer = *transfer;
    memcpy(wanted->range, resolved->range, sizeof wanted->range);
    self->wanted.view.mode = self->resolved.view.mode;
    name_transfer(&self->sources[layer], "");
}

void document_turn(document *self, double azimuth, double elevation) {
    self->wanted.view.azimuth = self->resolved.view.azimuth = azimuth;
    self->wanted.view.elevation = self->resolved.view.elevation = elevation;
    self->has_turned = true;
}

void document_aim(document *self, const double target[3], double zoom) {
    set_aim(&self->wanted.view, target, zoom, false);
    set_aim(&self->resolved.view, target, zoom, false);
}

vxm_scene document_scene(const document *self, int layer) {
    vxm_scene scene;
    scene_join(&self->resolved.layers[layer], &self->resolved.view, &scene);
    return scene;
}

vxm_scene document_picture(const document *self, int layer) {
    vxm_scene picture = document_scene(self, layer);
    if (self->picture_size[0] > 0)
        memcpy(picture.size, self->picture_size, sizeof picture.size);
    return picture;
}

/* ---- History --------------------------------------------------------------------------------- */

static void copy_camera(const scene_view *from, scene_view *to) {
    set_aim(to, from->target, from->zoom, from->fit);
    memcpy(to->size, from->size, sizeof to->size);
    to->space = from->space;
    to->azimuth = from->azimuth;
    to->elevation = from->elevation;
    to->fov = from->fov;
    to->up = from->up;
    to->ortho = from->ortho;
}

/* Gives a step all that the history leaves alone. */
static void bring_up_to_date(document *step, const document *now) {
    copy_camera(&now->wanted.view, &step->wanted.view);
    copy_camera(&now->resolved.view, &step->resolved.view);
    step->has_turned = now->has_turned;
    memcpy(step->picture_size, now->picture_size, sizeof step->picture_size);
    for (int i = 0; i < now->layer_count; i++)
        document_set_volume(step, i, now->resolved.layers[i].volume);
}

void history_restart(history *self, const document *first) {
    self->ring[0] = *first;
    self->oldest = self->present = 0;
    self->end = 1;
}

void history_record(history *self, const document *now) {
    document *last = &self->ring[self->present % HISTORY_DEPTH];
    bring_up_to_date(last, now);
    if (!same_bytes(&last->resolved, &now->resolved, sizeof now->resolved)) {
        self->end = ++self->present + 1;
        self->oldest = max_int(self->oldest, self->end - HISTORY_DEPTH);
    }
    self->ring[self->present % HISTORY_DEPTH] = *now;
}

bool history_can_step(const history *self, int direction) {
    return self->present + direction >= self->oldest && self->present + direction < self->end;
}

void history_step(history *self, int direction, document *now) {
    if (!history_can_step(self, direction))
        return;
    self->present += direction;
    document *step = &self->ring[self->present % HISTORY_DEPTH];
    bring_up_to_date(step, now);
    *now = *step;
}
