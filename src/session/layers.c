/* The list of layers, their histograms, and single labels. */
#include <stdlib.h>

#include "session/internal.h"

/* ---- Histograms ------------------------------------------------------------------------------ */

typedef struct {
    shared_volume *volume;
    tiered_histogram *counted;
} counting;

/* Of a paged volume it counts the reduced copy, which spares reading the file again. */
static vxm_status count(void *job, vxm_report *report) {
    counting *self = job;
    self->counted = calloc(1, sizeof *self->counted);
    return self->counted ? histogram_take(self->volume->resident, self->counted, report)
                         : FAIL_OUT_OF_MEMORY(report);
}

static void finish_counting(session *owner, void *job, session_event *event, vxm_report *report) {
    (void)report;
    counting *self = job;
    event->kind = SESSION_COUNTED;
    self->volume->is_counted = true;
    if (event->status == VXM_OK) {
        self->volume->histogram = self->counted;
        self->counted = NULL;
    }
    session_choose_layer(owner, owner->layer); /* which may be another by now */
}

static void release_counting(void *job) {
    counting *self = job;
    shared_volume_release(self->volume);
    free(self->counted);
}

static const task_kind COUNTING = {NULL, count, finish_counting, release_counting};

/* ---- Layers ---------------------------------------------------------------------------------- */

void session_choose_layer(session *self, int layer) {
    self->layer = clamp_int(layer, 0, self->now->resolved->layer_count - 1);
    shared_volume *volume = session_volume(self);
    if (volume->is_counted || volume->info.content == VXM_CONTENT_LABELS ||
        task_is_running(&self->tasks, &COUNTING))
        return;
    counting job = {shared_volume_retain(volume), NULL};
    task_start(&self->tasks, &COUNTING, &job, sizeof job, NULL); /* or it does without */
}

vxm_status session_remove_layer(session *self, int layer, vxm_report *report) {
    if (self->now->wanted->layer_count == 1)
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "this is the only layer; open another file instead");
    vxm_document *wanted;
    TRY(vxm_document_copy(self->now->wanted, &wanted, report));
    vxm_document_remove(wanted, layer);
    const int chosen = self->layer - (layer < self->layer);
    TRY(revise(self, wanted, (inheritance){self->now, NULL, self->now, "fit", -1}, report));
    session_choose_layer(self, chosen);
    return VXM_OK;
}

/* Where its transfer function is both bright and rich, and not clear. */
void session_layer_color(const session *self, int layer, double rgb[3]) {
    const vxm_transfer *transfer = &self->now->resolved->layers[layer]->look.transfer;
    double span[2], best = -1;
    vxm_transfer_span(transfer, span);
    for (int i = 1; i <= 16; i++) {
        double rgba[4];
        vxm_transfer_evaluate(transfer, lerp(span[0], span[1], i / 16.0), rgba);
        const double high = fmax(rgba[0], fmax(rgba[1], rgba[2]));
        const double score = 2 * high - fmin(rgba[0], fmin(rgba[1], rgba[2])) + (rgba[3] > 0);
        if (score > best)
            memcpy(rgb, rgba, 3 * sizeof *rgb);
        best = fmax(best, score);
    }
}

/* ---- Labels ---------------------------------------------------------------------------------- */

vxm_status session_set_label(session *self, const vxm_label *label, vxm_report *report) {
    vxm_document *wanted;
    TRY(vxm_document_copy(self->now->wanted, &wanted, report));
    const vxm_status status = vxm_document_set_label(wanted, self->layer, label, report);
    if (status == VXM_OK)
        return revise_now(self, wanted, NULL, report);
    vxm_document_destroy(wanted);
    return status;
}

size_t session_find_labels(const session *self, const char *text, size_t *found) {
    const label_palette *palette = session_layer(self)->data.palette;
    char *end;
    const long long id = strtoll(text, &end, 10);
    const bool is_id = end > text && !*end;
    size_t count = 0;
    for (size_t i = 1; palette && i < palette->count; i++)
        if (!*text || strcasestr(palette->names[i], text) || (is_id && palette->ids[i] == id))
            found[count++] = i;
    return count;
}
