/* This thread renders into a ring of images, and each image is encoded on a thread of its own. */
#include "cli/turntable.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/machine.h"
#include "cli/outputs.h"
#include "cli/terminal.h"
#include "cli/video.h"

enum { MOST_SLOTS = 32, RING_BYTES = 512 << 20 };

typedef struct {
    const arguments *given;
    video *film; /* NULL for PNGs */
    int frame;
    vxm_scene scene;
    vxm_image *image;

    pthread_t encoder;
    bool encoding;
    vxm_status status;
    vxm_report report;
} slot;

typedef struct {
    const arguments *given;
    vxm_renderer *renderer;
    video *film;
    vxm_report *report;
    int frame; /* that is being rendered */
    int slot_count;
    slot slots[];
} turntable;

static int count_slots(const vxm_scene *scene) {
    const double affordable = RING_BYTES / (8.0 * scene->size[0] * scene->size[1]);
    return (int)fmax(2, fmin(fmin(usable_core_count() + 2, MOST_SLOTS), affordable));
}

static void *encode(void *argument) {
    slot *own = argument;
    if (own->film) {
        own->status = video_add(own->film, own->frame, own->image, &own->report);
    } else {
        char path[PATH_MAX];
        name_frame(own->given, own->frame, path);
        own->status = write_picture(own->given, &own->scene, own->image, path, &own->report);
    }
    return NULL;
}

/* Waits for a slot's encoder. Its failure counts unless there has been one already. */
static vxm_status collect(slot *own, vxm_status so_far, vxm_report *report) {
    if (own->encoding)
        pthread_join(own->encoder, NULL);
    own->encoding = false;
    if (so_far == VXM_OK && own->status != VXM_OK)
        return fail(report, own->status, "%s", own->report.message);
    return so_far;
}

/* One bar for the whole turn, instead of one for each stage of each frame. */
static bool show_progress(void *user, const char *stage, double fraction) {
    (void)stage, (void)fraction;
    const turntable *turn = user;
    const double done = (double)turn->frame / turn->given->turntable;
    return turn->report->progress(turn->report->user, "turntable", done);
}

vxm_scene turntable_scene(const vxm_scene *first, int frame, int frames) {
    vxm_scene turned = *first;
    turned.azimuth += frame > 0 ? 360.0 * frame / frames : 0;
    return turned;
}

static vxm_status render_frame(turntable *turn, const vxm_scene *first) {
    slot *own = &turn->slots[turn->frame % turn->slot_count];
    TRY(collect(own, VXM_OK, turn->report));
    if (!show_progress(turn, "", 0))
        return fail(turn->report, VXM_CANCELLED, "cancelled");
    own->given = turn->given;
    own->film = turn->film;
    own->frame = turn->frame;
    own->scene = turntable_scene(first, turn->frame, turn->given->turntable);
    vxm_report inner = {.progress = show_progress, .user = turn};
    inner.note = turn->frame == 0 ? turn->report->note : NULL;
    const vxm_status status = vxm_render(turn->renderer, &own->scene, &own->image, &inner);
    if (status != VXM_OK)
        return fail(turn->report, status, "%s", inner.message);
    own->encoding = pthread_create(&own->encoder, NULL, encode, own) == 0;
    if (!own->encoding)
        encode(own);
    return VXM_OK;
}

static vxm_status render_frames(turntable *turn, const vxm_scene *first) {
    vxm_status status = VXM_OK;
    for (; status == VXM_OK && turn->frame < turn->given->turntable; turn->frame++)
        status = render_frame(turn, first);
    for (int i = 0; i < turn->slot_count; i++) {
        slot *own = &turn->slots[(turn->frame + i) % turn->slot_count]; /* the oldest first */
        status = collect(own, status, turn->report);
        vxm_image_destroy(own->image);
    }
    return status;
}

static vxm_status render_video(turntable *turn, const vxm_scene *scene) {
    vxm_scene first = *scene;
    if (first.background[3] < 1)
        turn->report->note(
            turn->report->user,
            "a video has no transparency, so its background is opaque; numbered PNGs keep it");
    first.background[3] = 1;
    TRY(video_start(turn->given->output, first.size, &turn->film, turn->report));
    return video_finish(turn->film, render_frames(turn, &first), turn->report);
}

vxm_status render_turntable(const arguments *given, vxm_renderer *renderer, const vxm_scene *scene,
                            vxm_report *report) {
    const int slot_count = count_slots(scene);
    turntable *turn = calloc(1, sizeof *turn + (size_t)slot_count * sizeof(slot));
    if (!turn)
        return fail_out_of_memory(report);
    *turn = (turntable){given, renderer, .report = report, .slot_count = slot_count};
    const vxm_status status =
        video_is_named(given->output) ? render_video(turn, scene) : render_frames(turn, scene);
    free(turn);
    return status;
}
