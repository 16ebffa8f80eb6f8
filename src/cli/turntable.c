/* This thread renders into a ring of images, and the pool encodes them meanwhile. */
#include "cli/turntable.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "base/pool.h"
#include "base/report.h"
#include "cli/outputs.h"

enum { MOST_SLOTS = 32, RING_BYTES = 512 << 20 };

typedef struct {
    const arguments *given;
    video *film; /* NULL for PNGs */
    int frame;
    vxm_scene scene;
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
        own->status = write_picture(own->given, &own->scene, own->image, path, &own->report);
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

vxm_scene turntable_scene(const vxm_scene *first, int frame, int frames) {
    vxm_scene turned = *first;
    turned.azimuth += frame > 0 ? 360.0 * frame / frames : 0;
    return turned;
}

static vxm_status render_frame(turntable *turn, const vxm_scene *first, video *film, slot *own) {
    vxm_report *report = &turn->inner;
    TRY(collect(own, VXM_OK, report));
    TRY(report_progress(report, "", 0));
    own->given = turn->given;
    own->film = film;
    own->frame = turn->frame;
    own->scene = turntable_scene(first, turn->frame, turn->given->turntable);
    if (film && !own->packed && !(own->packed = malloc(film->frame_bytes)))
        return FAIL_OUT_OF_MEMORY(report);
    TRY(vxm_render(turn->renderer, &own->scene, &own->image, report));
    report->note = NULL; /* every frame would say the same */
    own->pending = true;
    own->encoding = pool_start(encode, own);
    return VXM_OK;
}

/* PNGs take long enough to keep every thread busy. A video's frames are packed at once, and any
 * more of them would only start ffmpeg later. */
static int count_slots(const vxm_scene *scene, const video *film) {
    const double affordable = RING_BYTES / (8.0 * scene->size[0] * scene->size[1]);
    return (int)clamp(fmin(pool_threads(0) + 2, affordable), 2, film ? 3 : MOST_SLOTS);
}

static vxm_status render_frames(turntable *turn, const vxm_scene *first, video *film) {
    const int count = count_slots(first, film);
    slot *slots = calloc((size_t)count, sizeof *slots);
    if (!slots)
        return FAIL_OUT_OF_MEMORY(turn->outer);
    vxm_status status = VXM_OK;
    for (; status == VXM_OK && turn->frame < turn->given->turntable; turn->frame++)
        status = render_frame(turn, first, film, &slots[turn->frame % count]);
    for (int i = 0; i < count; i++) {
        slot *own = &slots[(turn->frame + i) % count]; /* the oldest first */
        status = collect(own, status, &turn->inner);
        vxm_image_destroy(own->image);
        free(own->packed);
    }
    free(slots);
    return status == VXM_OK ? status : FAIL(turn->outer, status, "%s", turn->inner.message);
}

vxm_status render_turntable(const arguments *given, const video_format *format,
                            vxm_renderer *renderer, const vxm_scene *scene, vxm_report *report) {
    turntable turn = {given, renderer, report, {show_progress, report->note, &turn, ""}, 0};
    if (!format)
        return render_frames(&turn, scene, NULL);
    vxm_scene opaque = *scene;
    if (opaque.background[3] < 1)
        report_note(report, "a video has no transparency, so its background is opaque; numbered "
                            "PNGs keep it");
    opaque.background[3] = 1;
    video film;
    TRY(video_start(&film, given->output, format, scene->size, given->renderer.threads, report));
    return video_finish(&film, render_frames(&turn, &opaque, &film), report);
}
