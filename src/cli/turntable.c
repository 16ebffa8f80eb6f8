/* This thread renders into a ring of images, and the pool encodes them meanwhile. */
#include "cli/turntable.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "base/pool.h"
#include "base/report.h"
#include "cli/outputs.h"

enum { MAX_SLOTS = 32, RING_BYTES = 512 << 20 };

typedef struct {
    const arguments *given;
    video *film; /* NULL for PNGs */
    int frame;
    vxm_document *document; /* a copy, turned to this frame */
    vxm_image *image;
    uint8_t *packed; /* the image as the video takes it */

    bool pending;
    pool_task *encoding;
    vxm_status status;
    vxm_report report;
} slot;

typedef struct {
    const arguments *given;
    vxm_renderer *renderer;
    vxm_report *outer, inner;
    int frame; /* that is being rendered */
} turntable;

static void encode(void *context, size_t unused) {
    (void)unused;
    slot *own = context;
    if (own->film) {
        video_pack(own->film, own->image, own->packed);
    } else {
        char path[PATH_MAX];
        name_frame(own->given, own->frame, path);
        own->status = write_picture(own->document, own->image, path, &own->report);
    }
}

/* Waits for a slot's frame, and adds it to any video. The first failure is the one that counts. */
static vxm_status collect(slot *own, vxm_status so_far, vxm_report *report) {
    if (!own->pending)
        return so_far;
    pool_finish(own->encoding);
    own->pending = false;
    TRY(so_far);
    if (own->status != VXM_OK)
        return FAIL(report, own->status, "%s", own->report.message);
    return own->film ? video_add(own->film, own->packed, report) : VXM_OK;
}

/* One bar for the whole turn, instead of one for each stage of each frame. */
static bool show_progress(void *user, const char *stage, double fraction) {
    (void)stage, (void)fraction;
    const turntable *turn = user;
    const double done = (double)turn->frame / turn->given->turntable;
    return report_progress(turn->outer, "turntable", done) == VXM_OK;
}

static vxm_status render_frame(turntable *turn, video *film, slot *own) {
    const arguments *given = turn->given;
    vxm_report *report = &turn->inner;
    TRY(collect(own, VXM_OK, report));
    TRY(report_progress(report, "", 0));
    own->given = given;
    own->film = film;
    own->frame = turn->frame;
    if (!own->document)
        TRY(vxm_document_copy(given->document, &own->document, report));
    vxm_scene *view = vxm_document_view(own->document);
    view->azimuth =
        vxm_document_view(given->document)->azimuth + 360.0 * turn->frame / given->turntable;
    if (video_is_named(given->output))
        view->background[3] = 1;
    if (film && !own->packed && !(own->packed = malloc(film->frame_bytes)))
        return FAIL_OUT_OF_MEMORY(report);
    TRY(vxm_render_document(turn->renderer, own->document, &own->image, report));
    report->note = NULL; /* every frame would say the same */
    own->pending = writes_outputs(given);
    own->encoding = own->pending ? pool_start(encode, own) : NULL;
    return VXM_OK;
}

/* PNGs take long enough to keep every thread busy. A video's frames are packed at once, and any
 * more of them would only start ffmpeg later. */
static int count_slots(const vxm_scene *scene, const video *film) {
    const double affordable = RING_BYTES / (8.0 * scene->size[0] * scene->size[1]);
    return (int)clamp(fmin(pool_threads(0) + 2, affordable), 2, film ? 3 : MAX_SLOTS);
}

static vxm_status render_frames(turntable *turn, video *film) {
    const int count = count_slots(vxm_document_view(turn->given->document), film);
    slot *slots = calloc((size_t)count, sizeof *slots);
    if (!slots)
        return FAIL_OUT_OF_MEMORY(turn->outer);
    vxm_status status = VXM_OK;
    for (; status == VXM_OK && turn->frame < turn->given->turntable; turn->frame++)
        status = render_frame(turn, film, &slots[turn->frame % count]);
    for (int i = 0; i < count; i++) {
        slot *own = &slots[(turn->frame + i) % count]; /* the oldest first */
        status = collect(own, status, &turn->inner);
        vxm_image_destroy(own->image);
        vxm_document_destroy(own->document);
        free(own->packed);
    }
    free(slots);
    return status == VXM_OK ? status : FAIL(turn->outer, status, "%s", turn->inner.message);
}

vxm_status render_turntable(const arguments *given, const video_format *format,
                            vxm_renderer *renderer, vxm_report *report) {
    turntable turn = {given, renderer, report, {show_progress, report->note, &turn, ""}, 0};
    if (!format) {
        note_doubtful_pattern(given, report);
        return render_frames(&turn, NULL);
    }
    const vxm_scene *view = vxm_document_view(given->document);
    if (view->background[3] < 1)
        report_note(report, "a video has no transparency, so its background is opaque; numbered "
                            "PNGs keep it");
    video film;
    TRY(video_start(&film, given->output, format, view->size, given->renderer.threads, report));
    return video_finish(&film, render_frames(&turn, &film), report);
}
