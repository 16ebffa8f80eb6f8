#include "session/progressive.h"

#include <stdlib.h>

#include "base/machine.h"
#include "base/numbers.h"
#include "base/threads.h"
#include "session/document.h"

static const double DRAFT_SECONDS = 0.02;   /* what marching a draft should take */
static const double HOPELESS_SECONDS = 0.1; /* a draft not half done by then is begun again */
static const double BATCH_SECONDS = 0.03;   /* of passes, between two frames */
static const double REST_SECONDS = 0.12;    /* with no new scene, before a draft is refined */
static const double SMALLEST_SCALE = 1.0 / 8;

/* A draft that would have a smaller scale than this takes longer steps instead, which shows less.
 */
static const double LONG_STEPS_BELOW = 0.4, STEP_FACTOR = 4, LONGEST_DRAFT_STEP = 2;

/* How coarse drafts are. */
typedef struct {
    double scale; /* their share of the full width and height */
    bool long_steps;
} draft_quality;

typedef struct {
    uint64_t number;
    shared_renderer *renderer;
    vxm_scene scene;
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

    /* The rest is the thread's own. */
    request current;
    vxm_image *picture, *overlay;
    vxm_report report;
    uint64_t frame_count;
    draft_quality quality;
    bool drafting;
    double march_began, seconds;
};

/* ---- Pacing ---------------------------------------------------------------------------------- */

static draft_quality first_quality(vxm_backend backend) {
    return backend == VXM_BACKEND_GPU ? (draft_quality){1, false} : (draft_quality){0.3, true};
}

/* Time goes with the square of the scale. Small changes are ignored, since each shows as a shimmer.
 */
static void adapt_quality(draft_quality *quality, double seconds) {
    const double fitting = quality->scale * sqrt(DRAFT_SECONDS / seconds);
    if (fitting >= 1 || fitting < 0.92 * quality->scale || fitting > 1.15 * quality->scale)
        quality->scale = clamp(fitting, SMALLEST_SCALE, 1);
    quality->long_steps = fitting < (quality->long_steps ? 1 : LONG_STEPS_BELOW);
}

static vxm_scene draft_of(vxm_scene scene, draft_quality quality) {
    if (quality.long_steps)
        scene.step = clamp(LONGEST_DRAFT_STEP, scene.step, STEP_FACTOR * scene.step);
    for (int side = 0; side < 2; side++)
        scene.size[side] = (int)ceil(scene.size[side] * quality.scale);
    return scene;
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
    const double spent = now - self->march_began;
    if (self->drafting && spent > HOPELESS_SECONDS && fraction < 0.5 &&
        self->quality.scale > SMALLEST_SCALE) {
        adapt_quality(&self->quality, spent / fmax(fraction, 1e-3));
        return false;
    }
    return is_still_wanted(self);
}

/* Whether no other scene is asked for in the next moment. */
static bool scene_rests(progressive *self) {
    const struct timespec until = time_in(REST_SECONDS);
    pthread_mutex_lock(&self->lock);
    while (self->newest.number == self->current.number &&
           pthread_cond_timedwait(&self->requested, &self->lock, &until) == 0) {
    }
    pthread_mutex_unlock(&self->lock);
    return is_still_wanted(self);
}

/* ---- Frames ---------------------------------------------------------------------------------- */

static bool has_overlay(const vxm_scene *scene) {
    return scene->scale_bar || scene->color_bar || scene->axes;
}

/* `*picture` becomes NULL if the pixels stay on the device. */
static vxm_status refine(progressive *self, shared_renderer *used, const vxm_scene *scene,
                         int first, int end, const vxm_image **picture) {
    *picture = NULL;
    if (self->sink.refine_on_device && vxm_renderer_backend(used->renderer) == VXM_BACKEND_GPU) {
        const vxm_status status = self->sink.refine_on_device(self->sink.user, used->renderer,
                                                              scene, first, end, &self->report);
        /* Only vxm_refine can move to the CPU. */
        const bool may_move =
            status == VXM_ERROR_MEMORY && first == 0 && used->options.backend == VXM_BACKEND_AUTO;
        if (status != VXM_ERROR_UNAVAILABLE && !may_move)
            return status;
    }
    const vxm_status status =
        vxm_refine(used->renderer, scene, first, end, &self->picture, &self->report);
    used->backend = vxm_renderer_backend(used->renderer);
    *picture = self->picture;
    return status;
}

/* `scene` is the request's own, or a draft of it. */
static vxm_status render_frame(progressive *self, const vxm_scene *scene, int first, int end) {
    const vxm_scene *asked = &self->current.scene;
    shared_renderer *used = self->current.renderer;
    if (self->drafting && used->for_drafts)
        used = used->for_drafts;
    const vxm_scene adapted = scene_adapted_to(used->source, scene);
    const vxm_image *picture;
    const double began = self->march_began = seconds_now();
    TRY(refine(self, used, &adapted, first, end, &picture));
    if (self->drafting)
        adapt_quality(&self->quality, seconds_now() - self->march_began);
    const double earlier = first == 0 ? 0 : self->seconds;
    frame_info frame = {.number = ++self->frame_count,
                        .request = self->current.number,
                        .size = {asked->size[0], asked->size[1]},
                        .pixels = {scene->size[0], scene->size[1]},
                        .passes_done = end,
                        .passes = vxm_scene_passes(asked),
                        .is_draft = scene != asked,
                        .is_reduced = used->source->is_reduced,
                        .has_overlay = has_overlay(asked),
                        .seconds = earlier + seconds_now() - began,
                        .backend = used->backend};
    COPY_TEXT(frame.device, vxm_renderer_device(used->renderer));
    self->sink.deliver(self->sink.user, &frame, picture, frame.has_overlay ? self->overlay : NULL);
    self->seconds = earlier + seconds_now() - began;
    return VXM_OK;
}

/* `passes_done` becomes 1 if the draft could be the picture's own first pass. */
static vxm_status render_draft(progressive *self, int *passes_done) {
    const vxm_scene *scene = &self->current.scene;
    vxm_status status;
    draft_quality tried;
    do {
        tried = self->quality;
        *passes_done = tried.scale == 1 && !tried.long_steps && !self->current.renderer->for_drafts;
        const vxm_scene draft = draft_of(*scene, tried);
        status = render_frame(self, *passes_done ? scene : &draft, 0, 1);
    } while (status == VXM_CANCELLED && self->quality.scale < tried.scale);
    return status;
}

static vxm_status render_request(progressive *self) {
    const vxm_scene *scene = &self->current.scene;
    const int passes = vxm_scene_passes(scene);
    int done;
    self->drafting = true;
    self->march_began = seconds_now();
    if (has_overlay(scene))
        TRY(vxm_render_overlay(self->current.renderer->source->volume, scene, &self->overlay,
                               &self->report));
    TRY(render_draft(self, &done));
    self->drafting = false;
    if (done == passes || !scene_rests(self))
        return VXM_OK;
    while (done < passes && is_still_wanted(self)) {
        const int batch = (int)clamp(BATCH_SECONDS * done / self->seconds, 1, passes - done);
        TRY(render_frame(self, scene, done, done + batch));
        done += batch;
    }
    return VXM_OK;
}

/* ---- The thread ------------------------------------------------------------------------------ */

/* Waits for one. False when it is time to stop. */
static bool take_request(progressive *self) {
    shared_renderer *last = self->current.renderer;
    pthread_mutex_lock(&self->lock);
    while (self->newest.number == self->current.number)
        pthread_cond_wait(&self->requested, &self->lock);
    self->current = self->newest;
    shared_renderer *next = shared_renderer_retain(self->current.renderer);
    const bool stopping = self->stopping;
    pthread_mutex_unlock(&self->lock);
    if (next && next != last)
        self->quality = first_quality(next->backend);
    shared_renderer_release(last);
    return !stopping;
}

static void serve_request(progressive *self) {
    shared_renderer *renderer = self->current.renderer;
    vxm_status status = VXM_OK;
    if (renderer) {
        pthread_mutex_lock(&renderer->in_use);
        status = render_request(self);
        pthread_mutex_unlock(&renderer->in_use);
    }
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
    self->report = (vxm_report){.progress = should_go_on, .user = self};
    steady_condition_init(&self->requested);
    pthread_mutex_init(&self->lock, NULL);
    const vxm_status status = thread_start(&self->thread, run, self, report);
    if (status == VXM_OK)
        *started = self;
    else
        free(self);
    return status;
}

static void post(progressive *self, shared_renderer *renderer, const vxm_scene *scene,
                 bool stopping) {
    shared_renderer *last = self->newest.renderer;
    pthread_mutex_lock(&self->lock);
    self->newest.number++;
    self->newest.renderer = shared_renderer_retain(renderer);
    if (renderer)
        self->newest.scene = *scene;
    self->stopping = stopping;
    pthread_cond_signal(&self->requested);
    pthread_mutex_unlock(&self->lock);
    shared_renderer_release(last);
}

void progressive_stop(progressive *self) {
    post(self, NULL, NULL, true);
    pthread_join(self->thread, NULL);
    vxm_image_destroy(self->picture);
    vxm_image_destroy(self->overlay);
    pthread_cond_destroy(&self->requested);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

uint64_t progressive_request(progressive *self, shared_renderer *renderer, const vxm_scene *scene) {
    if (renderer == self->newest.renderer &&
        (!renderer || same_bytes(scene, &self->newest.scene, sizeof *scene)))
        return 0;
    post(self, renderer, scene, false);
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

bool progressive_is_idle(progressive *self) {
    pthread_mutex_lock(&self->lock);
    const bool idle = self->finished == self->newest.number && self->failure == VXM_OK;
    pthread_mutex_unlock(&self->lock);
    return idle;
}
