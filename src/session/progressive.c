#include "session/progressive.h"

#include <stdlib.h>

#include "base/machine.h"
#include "base/numbers.h"
#include "base/threads.h"
#include "figure/overlay.h"
#include "film/series.h"
#include "render/detail.h"
#include "render/renderer.h"

static const double DRAFT_SECONDS = 0.02;   /* what marching a draft should take */
static const double HOPELESS_SECONDS = 0.1; /* a draft not half done by then is begun again */
static const double BATCH_SECONDS = 0.03;   /* of passes, between two frames */
static const double REST_SECONDS = 0.12;    /* with no new scene, before a draft is refined */
static const double NEARBY_SECONDS = 0.15;  /* that a draft may wait for a pyramid's bricks */
static const double SMALLEST_SCALE = 1.0 / 8;

/* A draft that would have a smaller scale than this takes longer steps instead, which shows less.
 */
static const double LONG_STEPS_BELOW = 0.4, STEP_FACTOR = 4, LONGEST_DRAFT_STEP = 2;

/* How coarse drafts are. */
typedef struct {
    double scale; /* their share of the full width and height */
    bool long_steps;
    double seconds; /* that they aim at */
} draft_quality;

typedef struct {
    uint64_t number;
    shared_renderer *renderer;
    revision *shown;
    double made, since_last; /* seconds */
} request;

struct progressive {
    pthread_t thread;
    frame_sink sink;
    void (*wake)(void *user);
    void *user;

    pthread_mutex_t lock; /* guards this group */
    pthread_cond_t requested;
    request newest;
    uint64_t finished; /* the number of a request */
    bool stopping;
    vxm_status failure;
    char failure_message[VXM_MESSAGE_SIZE];
    char last_note[VXM_MESSAGE_SIZE];
    bool has_note; /* that has not been taken */

    /* The rest is the thread's own. */
    request current;
    vxm_image *image, *overlay;
    vxm_report report;
    uint64_t frame_count;
    frame_info complete; /* the last frame, if it was all of the picture; else its number is 0 */
    bool is_on_device;   /* that frame */
    draft_quality quality;
    bool drafting;
    double march_began, seconds;
    double deadline; /* of the draft; 0 if it has none */
    int depth_held;  /* levels_past_overview of the picture whose bricks the renderer has; or -1 */
};

/* ---- Pacing ---------------------------------------------------------------------------------- */

static draft_quality first_quality(vxm_backend used, const revision *shown) {
    const bool is_quick = used == VXM_BACKEND_GPU || shown->composed->view.mode == VXM_SLICE;
    return is_quick ? (draft_quality){1, false, DRAFT_SECONDS}
                    : (draft_quality){0.3, true, DRAFT_SECONDS};
}

/* Time goes with the square of the scale. Small changes are ignored, since each shows as a shimmer.
 */
static void adapt_quality(draft_quality *quality, double seconds) {
    const double fitting = quality->scale * sqrt(quality->seconds / seconds);
    if (fitting >= 1 || fitting < 0.92 * quality->scale || fitting > 1.15 * quality->scale)
        quality->scale = clamp(fitting, SMALLEST_SCALE, 1);
    quality->long_steps = fitting < (quality->long_steps ? 1 : LONG_STEPS_BELOW);
}

/* While a series plays and the camera rests, a draft may take most of a frame's time. */
static double seconds_for_draft(const request *last, const request *next) {
    if (!last->shown ||
        !same_bytes(&last->shown->resolved->view, &next->shown->resolved->view, sizeof(vxm_scene)))
        return DRAFT_SECONDS;
    const moment before = document_moment(last->shown->resolved);
    return same_moment(before, document_moment(next->shown->resolved))
               ? DRAFT_SECONDS
               : clamp(0.6 * next->since_last, DRAFT_SECONDS, HOPELESS_SECONDS);
}

static scene_view draft_of(scene_view view, draft_quality quality) {
    if (quality.long_steps)
        view.step = clamp(LONGEST_DRAFT_STEP, view.step, STEP_FACTOR * view.step);
    for (int side = 0; side < 2; side++)
        view.size[side] = (int)ceil(view.size[side] * quality.scale);
    return view;
}

/* A newer scene stops a refinement but not a draft, or a long drag would show nothing. */
static bool is_still_wanted(progressive *self) {
    pthread_mutex_lock(&self->lock);
    const bool wanted = self->drafting ? self->newest.renderer == self->current.renderer
                                       : self->newest.number == self->current.number;
    pthread_mutex_unlock(&self->lock);
    return wanted;
}

static bool should_go_on(void *user, const char *stage, double fraction) {
    progressive *self = user;
    const double now = seconds_now();
    if (fraction == 0 || strcmp(stage, "rendering") != 0)
        self->march_began = now; /* preparing takes as long at any size */
    if (self->deadline > 0 && now > self->deadline)
        return false;
    const double spent = now - self->march_began;
    if (self->drafting && spent > HOPELESS_SECONDS && fraction < 0.5 &&
        self->quality.scale > SMALLEST_SCALE) {
        adapt_quality(&self->quality, spent / fmax(fraction, 1e-3));
        return false;
    }
    return is_still_wanted(self);
}

/* Whether no other scene is asked for in the next moment. Others may use the renderer meanwhile. */
static bool scene_rests(progressive *self) {
    pthread_mutex_unlock(&self->current.renderer->in_use);
    const struct timespec until = time_in(REST_SECONDS);
    pthread_mutex_lock(&self->lock);
    while (self->newest.number == self->current.number &&
           pthread_cond_timedwait(&self->requested, &self->lock, &until) == 0) {
    }
    pthread_mutex_unlock(&self->lock);
    pthread_mutex_lock(&self->current.renderer->in_use);
    return is_still_wanted(self);
}

/* ---- Frames ---------------------------------------------------------------------------------- */

/* `*image` becomes NULL if the pixels stay on the device. */
static vxm_status refine(progressive *self, vxm_renderer *renderer, picture wanted, int first,
                         int end, const vxm_image **image) {
    *image = NULL;
    const size_t bytes = 4 * (size_t)wanted.view->size[0] * (size_t)wanted.view->size[1];
    vxm_gl_buffer *shared =
        self->sink.device_buffer && vxm_renderer_backend(renderer) == VXM_BACKEND_GPU
            ? self->sink.device_buffer(self->sink.user, bytes)
            : NULL;
    if (shared) {
        const vxm_status status =
            renderer_refine_gl(renderer, wanted, first, end, shared, &self->report);
        /* Only renderer_refine can move to the CPU. */
        const bool may_move = status == VXM_ERROR_MEMORY && first == 0 &&
                              renderer->options.backend == VXM_BACKEND_AUTO;
        if (!may_move)
            return status;
    }
    TRY(renderer_refine(renderer, wanted, first, end, &self->image, &self->report));
    *image = self->image;
    return VXM_OK;
}

/* `draft` is NULL for the picture itself. */
static vxm_status render_frame(progressive *self, vxm_renderer *renderer, const composition *of,
                               const scene_view *draft, int first, int end) {
    shared_renderer *shared = self->current.renderer;
    const scene_view *view = draft ? draft : &of->view;
    const vxm_image *image;
    const double began = self->march_began = seconds_now();
    renderer->matches_single_pictures = !self->drafting;
    const vxm_status status =
        refine(self, renderer, (picture){of->layers, of->count, view}, first, end, &image);
    renderer->matches_single_pictures = false;
    TRY(status);
    shared->backend = vxm_renderer_backend(shared->renderer);
    if (self->drafting)
        adapt_quality(&self->quality, seconds_now() - self->march_began);
    const double earlier = first == 0 ? 0 : self->seconds;
    frame_info frame = {.number = ++self->frame_count,
                        .request = self->current.number,
                        .size = {of->view.size[0], of->view.size[1]},
                        .pixels = {view->size[0], view->size[1]},
                        .passes_done = end,
                        .passes = view_passes(view),
                        .is_draft = draft || renderer_differs_from_single(renderer),
                        .is_reduced = renderer != shared->renderer ||
                                      revision_is_preview(self->current.shown),
                        .has_overlay = overlay_is_wanted(view),
                        .seconds = earlier + seconds_now() - began,
                        .backend = vxm_renderer_backend(renderer),
                        .bytes_loaded = vxm_renderer_bytes_loaded(shared->renderer)};
    COPY_TEXT(frame.device, vxm_renderer_device(renderer));
    self->complete = frame;
    if (frame.is_draft || renderer != shared->renderer || end < frame.passes)
        self->complete.number = 0;
    self->is_on_device = !image;
    self->sink.deliver(self->sink.user, &frame, image, frame.has_overlay ? self->overlay : NULL);
    self->seconds = earlier + seconds_now() - began;
    return VXM_OK;
}

/* `passes_done` becomes 1 if the draft could be the picture's own first pass. */
static vxm_status render_draft(progressive *self, vxm_renderer *renderer, const composition *of,
                               int *passes_done) {
    vxm_status status;
    draft_quality tried;
    do {
        tried = self->quality;
        *passes_done =
            tried.scale == 1 && !tried.long_steps && renderer == self->current.renderer->renderer;
        const scene_view draft = draft_of(of->view, tried);
        status = render_frame(self, renderer, of, *passes_done ? NULL : &draft, 0, 1);
    } while (status == VXM_CANCELLED && self->quality.scale < tried.scale);
    *passes_done = *passes_done && !renderer_differs_from_single(renderer);
    return status;
}

/* Volumes that must be streamed are drafted from reduced copies, by a renderer of their own. */
static vxm_status render_reduced_draft(progressive *self, int *passes_done) {
    shared_renderer *shared = self->current.renderer;
    const revision *shown = self->current.shown;
    vxm_renderer_options options = shared->options; /* the bricks may have filled the GPU */
    options.backend = shared->backend == VXM_BACKEND_GPU ? VXM_BACKEND_AUTO : VXM_BACKEND_CPU;
    report_part quiet; /* its device is not the one to tell of */
    report_part_begin(&quiet, &self->report, NULL, 0, 1)->note = NULL;
    if (!shared->for_drafts)
        TRY(report_part_end(
            &quiet, vxm_renderer_create(NULL, &options, &shared->for_drafts, &quiet.inner)));
    const int count = shown->composed->count;
    for (int i = 0; i < count; i++) {
        TRY(shared_volume_prepare_drafts(shown->volumes[i], options.gpu_memory, count,
                                         &self->report));
        if (shown->masks[i])
            TRY(shared_volume_prepare_drafts(shown->masks[i], options.gpu_memory, count,
                                             &self->report));
    }
    composition *reduced;
    TRY(revision_compose(shown, VOXELS_FOR_DRAFTS, &reduced, &self->report));
    const vxm_status status = render_draft(self, shared->for_drafts, reduced, passes_done);
    free(reduced);
    return status;
}

/* Close to a pyramid, its overview is a blur. After a small move most of the last picture's bricks
 * are still in view, so the draft is of their level, unless it has to wait for many more. */
static vxm_status render_nearby_draft(progressive *self, const composition *of, int *passes_done) {
    vxm_renderer *renderer = self->current.renderer->renderer;
    renderer->detail_view = &of->view;
    self->deadline = seconds_now() + NEARBY_SECONDS;
    const vxm_status status = render_draft(self, renderer, of, passes_done);
    self->deadline = 0;
    renderer->detail_view = NULL;
    return status;
}

static vxm_status render_any_draft(progressive *self, const composition *of, int *passes_done) {
    vxm_renderer *renderer = self->current.renderer->renderer;
    const picture wanted = {of->layers, of->count, &of->view};
    if (!picture_is_on_demand(wanted) && !vxm_renderer_streams(renderer))
        return render_draft(self, renderer, of, passes_done);
    if (picture_is_on_demand(wanted) && self->depth_held == levels_past_overview(wanted)) {
        const vxm_status status = render_nearby_draft(self, of, passes_done);
        if (status != VXM_CANCELLED)
            return status;
    }
    self->depth_held = -1;
    return render_reduced_draft(self, passes_done);
}

/* Reading a fine level may take seconds, and a picture of a quarter the size needs a small
 * part of the voxels. */
static vxm_status render_coarser_level(progressive *self, const composition *of) {
    if (self->depth_held >= 0 ||
        levels_past_overview((picture){of->layers, of->count, &of->view}) <= 2)
        return VXM_OK;
    const scene_view draft = draft_of(of->view, (draft_quality){.scale = 0.25});
    return render_frame(self, self->current.renderer->renderer, of, &draft, 0, 1);
}

/* Its notes, such as that a mark is out of sight, would come and go with every move. */
static vxm_status draw_overlay(progressive *self, const composition *of) {
    report_part quiet;
    report_part_begin(&quiet, &self->report, NULL, 0, 1)->note = NULL;
    return report_part_end(
        &quiet, overlay_render(of->layers, of->count, &of->view, &self->overlay, &quiet.inner));
}

/* To drag a measurement neither blurs the picture nor starts its passes again. */
static vxm_status redraw_overlay(progressive *self, const composition *of) {
    frame_info *frame = &self->complete;
    frame->has_overlay = overlay_is_wanted(&of->view);
    if (frame->has_overlay)
        TRY(draw_overlay(self, of));
    frame->number = ++self->frame_count;
    frame->request = self->current.number;
    self->sink.deliver(self->sink.user, frame, self->is_on_device ? NULL : self->image,
                       frame->has_overlay ? self->overlay : NULL);
    return VXM_OK;
}

static vxm_status render_request(progressive *self, const composition *of) {
    if (self->complete.number > 0)
        return redraw_overlay(self, of);
    vxm_renderer *renderer = self->current.renderer->renderer;
    const picture wanted = {of->layers, of->count, &of->view};
    const int passes = view_passes(&of->view);
    int done;
    self->drafting = true;
    self->march_began = seconds_now();
    TRY(renderer_prepare(renderer, wanted, &self->report));
    if (overlay_is_wanted(&of->view))
        TRY(draw_overlay(self, of));
    TRY(render_any_draft(self, of, &done));
    self->drafting = false;
    const uint64_t drafted = renderer->cache.call;
    if (done == passes || !scene_rests(self))
        return VXM_OK;
    if (renderer->cache.call != drafted) /* another picture has taken the place of its pass */
        done = 0;
    TRY(render_coarser_level(self, of));
    while (done < passes && is_still_wanted(self)) {
        const int batch = (int)clamp(BATCH_SECONDS * done / self->seconds, 1, passes - done);
        TRY(render_frame(self, renderer, of, NULL, done, done + batch));
        done += batch;
        self->depth_held = levels_past_overview(wanted);
    }
    return VXM_OK;
}

/* ---- The thread ------------------------------------------------------------------------------ */

/* Each frame may say the same, which is news only once. */
static void keep_note(void *user, const char *text) {
    progressive *self = user;
    pthread_mutex_lock(&self->lock);
    self->has_note |= strcmp(self->last_note, text) != 0;
    COPY_TEXT(self->last_note, text);
    pthread_mutex_unlock(&self->lock);
}

static void release_request(const request *self) {
    shared_renderer_release(self->renderer);
    revision_release(self->shown);
}

/* Waits for one. False when it is time to stop. */
static bool take_request(progressive *self) {
    const request last = self->current;
    pthread_mutex_lock(&self->lock);
    while (self->newest.number == self->current.number)
        pthread_cond_wait(&self->requested, &self->lock);
    self->current = self->newest;
    shared_renderer *next = shared_renderer_retain(self->current.renderer);
    revision_retain(self->current.shown);
    const bool stopping = self->stopping;
    pthread_mutex_unlock(&self->lock);
    if (next != last.renderer || !same_march(last.shown, self->current.shown))
        self->complete.number = 0;
    if (next && next != last.renderer) {
        self->quality = first_quality(next->backend, self->current.shown);
        self->depth_held = -1;
    }
    if (next)
        self->quality.seconds = seconds_for_draft(&last, &self->current);
    release_request(&last);
    return !stopping;
}

static void serve_request(progressive *self) {
    shared_renderer *renderer = self->current.renderer;
    composition *composed = NULL;
    vxm_status status =
        renderer ? revision_compose(self->current.shown, VOXELS_AS_READ, &composed, &self->report)
                 : VXM_OK;
    if (composed) {
        pthread_mutex_lock(&renderer->in_use);
        status = render_request(self, composed);
        pthread_mutex_unlock(&renderer->in_use);
    }
    free(composed);
    pthread_mutex_lock(&self->lock);
    self->finished = self->current.number;
    if (status != VXM_OK && status != VXM_CANCELLED) {
        self->failure = status;
        COPY_TEXT(self->failure_message, self->report.message);
    }
    pthread_mutex_unlock(&self->lock);
    self->wake(self->user);
}

static void *run(void *argument) {
    progressive *self = argument;
    if (self->sink.begin)
        self->sink.begin(self->sink.user);
    while (take_request(self))
        serve_request(self);
    if (self->sink.end)
        self->sink.end(self->sink.user);
    return NULL;
}

vxm_status progressive_start(const frame_sink *sink, void (*wake)(void *user), void *user,
                             progressive **started, vxm_report *report) {
    progressive *self = calloc(1, sizeof *self);
    if (!self)
        return FAIL_OUT_OF_MEMORY(report);
    self->sink = *sink;
    self->wake = wake;
    self->user = user;
    self->report = (vxm_report){.progress = should_go_on, .note = keep_note, .user = self};
    steady_condition_init(&self->requested);
    pthread_mutex_init(&self->lock, NULL);
    const vxm_status status = thread_start(&self->thread, run, self, report);
    if (status == VXM_OK)
        *started = self;
    else
        free(self);
    return status;
}

static void post(progressive *self, shared_renderer *renderer, revision *shown, bool stopping) {
    const request last = self->newest;
    const double now = seconds_now();
    pthread_mutex_lock(&self->lock);
    self->newest = (request){last.number + 1, shared_renderer_retain(renderer),
                             revision_retain(shown), now, now - last.made};
    self->stopping = stopping;
    pthread_cond_signal(&self->requested);
    pthread_mutex_unlock(&self->lock);
    release_request(&last);
}

void progressive_stop(progressive *self) {
    post(self, NULL, NULL, true);
    pthread_join(self->thread, NULL);
    vxm_image_destroy(self->image);
    vxm_image_destroy(self->overlay);
    pthread_cond_destroy(&self->requested);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

uint64_t progressive_request(progressive *self, shared_renderer *renderer, revision *shown) {
    if (renderer == self->newest.renderer && same_picture(shown, self->newest.shown))
        return 0;
    post(self, renderer, shown, false);
    return renderer ? self->newest.number : 0;
}

vxm_status progressive_take_failure(progressive *self, vxm_report *report) {
    pthread_mutex_lock(&self->lock);
    const vxm_status failure = self->failure;
    if (failure != VXM_OK)
        report_message(report, "%s", self->failure_message);
    self->failure = VXM_OK;
    pthread_mutex_unlock(&self->lock);
    return failure;
}

bool progressive_take_note(progressive *self, vxm_report *report) {
    char note[VXM_MESSAGE_SIZE];
    pthread_mutex_lock(&self->lock);
    const bool has_note = self->has_note;
    COPY_TEXT(note, self->last_note);
    self->has_note = false;
    pthread_mutex_unlock(&self->lock);
    if (has_note)
        report_note(report, "%s", note);
    return has_note;
}

bool progressive_is_idle(progressive *self) {
    pthread_mutex_lock(&self->lock);
    const bool idle = self->finished == self->newest.number && self->failure == VXM_OK;
    pthread_mutex_unlock(&self->lock);
    return idle;
}
