#include "viewer/work/painter.h"

#include <GL/glew.h>
#include <GLFW/glfw3.h>

#include "base/report.h"
#include "viewer/base/numbers.h"
#include "viewer/base/support.h"
#include "viewer/base/thread.h"

static const double DRAFT_SECONDS = 0.02;   /* what marching a draft should take */
static const double HOPELESS_SECONDS = 0.1; /* a draft not half done by then is begun again */
static const double BATCH_SECONDS = 0.03;   /* of passes, between two frames on the screen */
static const double COARSEST = 1.0 / 8;
static const double REST_SECONDS = 0.12;

/* A draft that would be coarser than this takes longer steps instead, which shows less. */
static const double STRIDING_BELOW = 0.4, STRIDE = 4, LONGEST_DRAFT_STEP = 2;

typedef struct {
    frame shown;
    GLsync last_use;        /* by the context that handed it over */
    uint64_t overlay_order; /* that its overlay texture is for */
} slot;

typedef struct {
    uint64_t number;
    engine *source;
    vxm_scene scene;
} order;

struct painter {
    pthread_t thread;
    GLFWwindow *context;
    slot slots[3];
    slot *front; /* the window's */

    pthread_mutex_t lock; /* guards this group */
    pthread_cond_t ordered, published;
    order wanted;
    uint64_t finished_order;
    slot *middle;
    bool middle_is_new, closing;
    char failure[VXM_MESSAGE_SIZE];

    /* The rest is the thread's own. */
    slot *back;
    order current;
    canvas easel;
    vxm_image *overlay;
    vxm_report report;
    uint64_t frame_count;
    double fineness; /* of drafts: their share of the full width and height */
    bool strides, drafting;
    double march_began, seconds;
};

static void hand_over(slot *given) {
    glDeleteSync(given->last_use);
    given->last_use = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFlush();
}

/* It is the GPU that waits here, not the thread. */
static void take_over(const slot *taken) {
    if (taken->last_use)
        glWaitSync(taken->last_use, 0, GL_TIMEOUT_IGNORED);
}

static void wait_for_order(painter *self) {
    pthread_mutex_lock(&self->lock);
    self->finished_order = self->current.number;
    glfwPostEmptyEvent();
    while (self->wanted.number == self->current.number)
        pthread_cond_wait(&self->ordered, &self->lock);
    pthread_mutex_unlock(&self->lock);
}

/* False when it is time to stop. */
static bool take_order(painter *self) {
    engine *last = self->current.source;
    pthread_mutex_lock(&self->lock);
    self->current = self->wanted;
    engine *next = engine_hold(self->current.source);
    const bool closing = self->closing;
    pthread_mutex_unlock(&self->lock);
    if (next && next != last) {
        self->strides = next->backend != VXM_BACKEND_GPU;
        self->fineness = self->strides ? 0.3 : 1;
    }
    engine_release(last);
    return !closing;
}

static struct timespec time_in(double seconds) {
    struct timespec then;
    clock_gettime(CLOCK_MONOTONIC, &then);
    const long long nanoseconds = then.tv_nsec + (long long)(seconds * 1e9);
    then.tv_sec += nanoseconds / 1000000000;
    then.tv_nsec = nanoseconds % 1000000000;
    return then;
}

/* Whether no other scene is asked for in the next moment. */
static bool scene_rests(painter *self) {
    const struct timespec until = time_in(REST_SECONDS);
    pthread_mutex_lock(&self->lock);
    while (self->wanted.number == self->current.number &&
           pthread_cond_timedwait(&self->ordered, &self->lock, &until) == 0) {
    }
    const bool rests = self->wanted.number == self->current.number;
    pthread_mutex_unlock(&self->lock);
    return rests;
}

/* Small changes are ignored, since each change of size shows as a shimmer. */
static void learn_pace(painter *self, double seconds) {
    const double fitting = self->fineness * sqrt(DRAFT_SECONDS / seconds);
    if (fitting >= 1 || fitting < 0.92 * self->fineness || fitting > 1.15 * self->fineness)
        self->fineness = within(fitting, COARSEST, 1);
    self->strides = fitting < (self->strides ? 1 : STRIDING_BELOW);
}

/* A newer scene stops a refinement but not a draft, or a long drag would show nothing. */
static bool should_go_on(void *user, const char *stage, double fraction) {
    painter *self = user;
    const double now = glfwGetTime();
    if (fraction == 0 || !same_text(stage, "rendering"))
        self->march_began = now; /* preparing takes as long at any size */
    const double spent = now - self->march_began;
    if (self->drafting && spent > HOPELESS_SECONDS && fraction < 0.5 && self->fineness > COARSEST) {
        learn_pace(self, spent / fmax(fraction, 1e-3));
        return false;
    }
    pthread_mutex_lock(&self->lock);
    const bool wanted = self->drafting ? self->wanted.source == self->current.source
                                       : self->wanted.number == self->current.number;
    pthread_mutex_unlock(&self->lock);
    return wanted;
}

static void publish(painter *self) {
    pthread_mutex_lock(&self->lock);
    slot *painted = self->back;
    self->back = self->middle;
    self->middle = painted;
    self->middle_is_new = true;
    pthread_cond_signal(&self->published);
    pthread_mutex_unlock(&self->lock);
    glfwPostEmptyEvent();
}

static bool has_overlay(const vxm_scene *scene) {
    return scene->scale_bar || scene->color_bar || scene->axes;
}

static void describe(painter *self, const engine *used, const vxm_scene *painted, int passes_done) {
    const vxm_scene *scene = &self->current.scene;
    frame *shown = &self->back->shown;
    shown->number = ++self->frame_count;
    shown->order = self->current.number;
    shown->has_overlay = has_overlay(scene);
    memcpy(shown->size, scene->size, sizeof shown->size);
    shown->passes_done = passes_done;
    shown->passes = vxm_scene_passes(scene);
    shown->is_draft = painted != scene;
    shown->is_reduced = used->source->is_reduced;
    COPY_TEXT(shown->device, vxm_renderer_device(used->renderer));
    shown->seconds = self->seconds;
    shown->route = self->easel.route;
    COPY_TEXT(shown->no_interop, self->easel.no_interop);
}

static vxm_status paint_passes(painter *self, const vxm_scene *scene, int first, int end) {
    engine *used = self->current.source;
    if (self->drafting && used->for_drafts)
        used = used->for_drafts;
    vxm_scene adapted = *scene;
    document_adapt(used->source, &adapted);
    slot *target = self->back;
    take_over(target);
    const double began = self->march_began = glfwGetTime();
    TRY(canvas_refine(&self->easel, used, &adapted, first, end, &target->shown.picture,
                      &self->report));
    if (self->drafting)
        learn_pace(self, self->easel.rendered_at - self->march_began);
    if (has_overlay(scene) && target->overlay_order != self->current.number) {
        upload_image(&target->shown.overlay, self->overlay);
        target->overlay_order = self->current.number;
    }
    hand_over(target);
    self->seconds = (first == 0 ? 0 : self->seconds) + glfwGetTime() - began;
    describe(self, used, scene, end);
    publish(self);
    return VXM_OK;
}

/* `passes_done` becomes 1 if the draft could be the picture's own first pass. */
static vxm_status paint_draft(painter *self, int *passes_done) {
    const vxm_scene *scene = &self->current.scene;
    vxm_status status;
    double fineness;
    do {
        fineness = self->fineness;
        *passes_done = fineness == 1 && !self->strides && !self->current.source->for_drafts;
        vxm_scene coarse = *scene;
        if (self->strides)
            coarse.step = within(LONGEST_DRAFT_STEP, scene->step, STRIDE * scene->step);
        for (int side = 0; side < 2; side++)
            coarse.size[side] = (int)ceil(scene->size[side] * fineness);
        status = paint_passes(self, *passes_done ? scene : &coarse, 0, 1);
    } while (status == VXM_CANCELLED && self->fineness < fineness);
    return status;
}

static vxm_status paint(painter *self) {
    const vxm_scene *scene = &self->current.scene;
    const int passes = vxm_scene_passes(scene);
    int done;
    self->drafting = true;
    self->march_began = glfwGetTime();
    if (has_overlay(scene))
        TRY(vxm_render_overlay(self->current.source->source->volume, scene, &self->overlay,
                               &self->report));
    TRY(paint_draft(self, &done));
    self->drafting = false;
    if (done == passes || !scene_rests(self))
        return VXM_OK;
    while (done < passes && should_go_on(self, "", 0)) {
        const int batch = (int)within(BATCH_SECONDS * done / self->seconds, 1, passes - done);
        TRY(paint_passes(self, scene, done, done + batch));
        done += batch;
    }
    return VXM_OK;
}

static void serve_order(painter *self) {
    engine *source = self->current.source;
    pthread_mutex_lock(&source->in_use);
    const vxm_status status = paint(self);
    pthread_mutex_unlock(&source->in_use);
    if (status == VXM_OK || status == VXM_CANCELLED)
        return;
    pthread_mutex_lock(&self->lock);
    COPY_TEXT(self->failure, self->report.message);
    pthread_mutex_unlock(&self->lock);
}

static void *run(void *argument) {
    painter *self = argument;
    glfwMakeContextCurrent(self->context);
    for (wait_for_order(self); take_order(self); wait_for_order(self))
        if (self->current.source)
            serve_order(self);
    canvas_free(&self->easel);
    vxm_image_destroy(self->overlay);
    glfwMakeContextCurrent(NULL);
    return NULL;
}

vxm_status painter_start(GLFWwindow *context, painter **started, vxm_report *report) {
    painter *self = allocate(sizeof *self);
    self->context = context;
    self->front = &self->slots[0];
    self->middle = &self->slots[1];
    self->back = &self->slots[2];
    self->report = (vxm_report){.progress = should_go_on, .user = self};
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&self->ordered, &steady);
    pthread_cond_init(&self->published, &steady);
    pthread_mutex_init(&self->lock, NULL);
    const vxm_status status = start_thread(&self->thread, run, self, report);
    if (status == VXM_OK)
        *started = self;
    else
        free(self);
    return status;
}

static void post(painter *self, engine *source, const vxm_scene *scene, bool closing) {
    engine *last = self->wanted.source;
    pthread_mutex_lock(&self->lock);
    self->wanted.number++;
    self->wanted.source = engine_hold(source);
    if (source)
        self->wanted.scene = *scene;
    self->closing = closing;
    pthread_cond_signal(&self->ordered);
    pthread_mutex_unlock(&self->lock);
    engine_release(last);
}

void painter_stop(painter *self) {
    post(self, NULL, NULL, true);
    pthread_join(self->thread, NULL);
    for (int i = 0; i < COUNT_OF(self->slots); i++) {
        texture_free(&self->slots[i].shown.picture);
        texture_free(&self->slots[i].shown.overlay);
        glDeleteSync(self->slots[i].last_use);
    }
    pthread_cond_destroy(&self->ordered);
    pthread_cond_destroy(&self->published);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

bool painter_order(painter *self, engine *source, const vxm_scene *scene) {
    const bool is_new = source != self->wanted.source ||
                        (source && !same_bytes(scene, &self->wanted.scene, sizeof *scene));
    if (is_new)
        post(self, source, scene, false);
    return is_new && source;
}

bool painter_await(painter *self, double seconds) {
    const struct timespec until = time_in(seconds);
    bool arrived = false;
    pthread_mutex_lock(&self->lock);
    do
        arrived = self->middle_is_new && self->middle->shown.order == self->wanted.number;
    while (!arrived && pthread_cond_timedwait(&self->published, &self->lock, &until) == 0);
    pthread_mutex_unlock(&self->lock);
    return arrived;
}

const frame *painter_latest(painter *self) {
    pthread_mutex_lock(&self->lock);
    const bool is_new = self->middle_is_new;
    if (is_new) {
        slot *spent = self->front;
        hand_over(spent);
        self->front = self->middle;
        self->middle = spent;
        self->middle_is_new = false;
    }
    pthread_mutex_unlock(&self->lock);
    if (is_new)
        take_over(self->front);
    return &self->front->shown;
}

bool painter_take_failure(painter *self, char message[VXM_MESSAGE_SIZE]) {
    pthread_mutex_lock(&self->lock);
    const bool failed = *self->failure;
    if (failed)
        memcpy(message, self->failure, sizeof self->failure);
    *self->failure = '\0';
    pthread_mutex_unlock(&self->lock);
    return failed;
}

bool painter_is_idle(painter *self) {
    pthread_mutex_lock(&self->lock);
    const bool idle =
        self->finished_order == self->wanted.number && !self->middle_is_new && !*self->failure;
    pthread_mutex_unlock(&self->lock);
    return idle;
}
