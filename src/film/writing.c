/* The one frame loop. This thread renders into a ring of images, while the pool reads the next
 * frame and encodes the last ones. */
#include <stdlib.h>

#include "film/numbered.h"
#include "film/video.h"
#include "render/renderer.h"

enum { MAX_SLOTS = 32, RING_BYTES = 512 << 20 };

typedef struct {
    vxm_film *film;
    vxm_renderer *renderer;
    bool is_opaque;
    /* At most one of these. A team's other members have neither, as they get no pixels. */
    video *encoder;
    const numbered_files *files;

    vxm_report *outer, inner;
    int picture; /* that is being rendered */
} recording;

typedef struct {
    const recording *owner;
    int picture;
    vxm_image *image;
    uint8_t *packed; /* the image as the video takes it */

    bool pending;
    pool_task *encoding;
    vxm_status status;
    vxm_report report;
} slot;

static void encode(void *context, size_t unused) {
    (void)unused;
    slot *own = context;
    if (own->owner->encoder)
        video_pack(own->owner->encoder, own->image, own->packed);
    else
        own->status = numbered_write(own->owner->files, own->picture, own->image, &own->report);
}

/* Waits for a slot's picture, and adds it to any video. The first failure is the one that counts.
 */
static vxm_status collect(slot *own, vxm_status so_far, vxm_report *report) {
    if (!own->pending)
        return so_far;
    pool_finish(own->encoding);
    own->pending = false;
    TRY(so_far);
    if (own->status != VXM_OK)
        return FAIL(report, own->status, "%s", own->report.message);
    return own->owner->encoder ? video_add(own->owner->encoder, own->packed, report) : VXM_OK;
}

/* One bar for the whole film, instead of one for each stage of each picture. */
static bool show_progress(void *user, const char *stage, double fraction) {
    (void)stage, (void)fraction;
    const recording *self = user;
    const double done = (double)self->picture / self->film->length;
    return report_progress(self->outer, "film", done) == VXM_OK;
}

static void pass_note(void *user, const char *text) {
    report_note(((const recording *)user)->outer, "%s", text);
}

static vxm_status render_picture(recording *self, slot *own) {
    vxm_report *report = &self->inner;
    TRY(collect(own, VXM_OK, report));
    TRY(report_progress(report, "", 0));
    own->owner = self;
    own->picture = self->picture;
    if (self->encoder && !own->packed && !(own->packed = malloc(self->encoder->frame_bytes)))
        return FAIL_OUT_OF_MEMORY(report);
    const vxm_document *shown;
    TRY(vxm_film_seek(self->film, self->picture, &shown, report));
    if (self->is_opaque)
        self->film->current->view.background[3] = 1;
    TRY(renderer_render_for_file(self->renderer, shown, &own->image, report));
    report->note = NULL; /* every picture would say the same */
    if (self->files)
        TRY(vxm_image_attach_document(own->image, shown, report));
    own->pending = self->encoder || self->files;
    own->encoding = own->pending ? pool_start(encode, own) : NULL;
    return VXM_OK;
}

/* PNGs take long enough to keep every thread busy. A video's frames are packed at once, and any
 * more of them would only start ffmpeg later. */
static int count_slots(const recording *self) {
    const int *size = self->film->chosen->view.size;
    const double affordable = RING_BYTES / (8.0 * size[0] * size[1]);
    return (int)clamp(fmin(pool_threads(0) + 2, affordable), 2, self->files ? MAX_SLOTS : 3);
}

static vxm_status render_pictures(recording *self) {
    const int count = count_slots(self);
    slot *slots = calloc((size_t)count, sizeof *slots);
    if (!slots)
        return FAIL_OUT_OF_MEMORY(self->outer);
    self->inner = (vxm_report){.progress = show_progress, .note = pass_note, .user = self};
    vxm_status status = VXM_OK;
    for (; status == VXM_OK && self->picture < self->film->length; self->picture++)
        status = render_picture(self, &slots[self->picture % count]);
    for (int i = 0; i < count; i++) {
        slot *own = &slots[(self->picture + i) % count]; /* the oldest first */
        status = collect(own, status, &self->inner);
        vxm_image_destroy(own->image);
        free(own->packed);
    }
    free(slots);
    return status == VXM_OK ? status : FAIL(self->outer, status, "%s", self->inner.message);
}

static vxm_status write_video(recording self, const char *path) {
    const vxm_document *document = self.film->chosen;
    vxm_report *report = self.outer;
    video_plan plan = {.size = {document->view.size[0], document->view.size[1]},
                       .fps = self.film->options.fps,
                       .threads = self.renderer->options.threads};
    TRY(vxm_document_check_output(document, path, report));
    TRY(video_choose_format(path, &plan.format, report));
    if (document->view.background[3] < 1)
        report_note(report, "a video has no transparency, so its background is opaque; numbered "
                            "PNGs keep it");
    video encoder;
    TRY(video_start(&encoder, path, plan, report));
    self.encoder = &encoder;
    return video_finish(&encoder, render_pictures(&self), report);
}

static vxm_status write_numbered(recording self, const char *path) {
    numbered_files files;
    TRY(numbered_begin(&files, self.film, path, self.outer));
    self.files = &files;
    return numbered_finish(&files, render_pictures(&self), self.outer);
}

vxm_status vxm_film_write(vxm_film *film, vxm_renderer *renderer, const char *path,
                          vxm_report *report) {
    recording self = {film, renderer, .is_opaque = vxm_is_video_path(path), .outer = report};
    if (film->chosen->layers[0]->data.volume->team.rank > 0)
        return render_pictures(&self);
    return self.is_opaque ? write_video(self, path) : write_numbered(self, path);
}
