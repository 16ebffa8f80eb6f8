#include "viewer/screen.h"

#include <GL/glew.h>
#include <GLFW/glfw3.h>
#include <stdio.h>

#include "base/machine.h"
#include "base/threads.h"

typedef struct {
    screen_frame frame;
    GLsync last_use;          /* by the context that handed it over */
    uint64_t overlay_request; /* that its overlay texture is for */
} slot;

static struct {
    slot slots[3];
    slot *front; /* the window's */

    pthread_mutex_t lock; /* guards this group */
    pthread_cond_t published;
    slot *middle;
    bool middle_is_new;

    /* The rest is the render thread's. */
    slot *back;
    GLuint buffer; /* that CUDA writes into */
    size_t buffer_size;
    vxm_gl_buffer *shared;
    char no_interop[sizeof(screen_frame){0}.no_interop];
} chain = {.front = chain.slots,
           .lock = PTHREAD_MUTEX_INITIALIZER,
           .middle = chain.slots + 1,
           .back = chain.slots + 2};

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

/* ---- The sink, on the render thread ---------------------------------------------------------- */

static void free_buffer(void) {
    vxm_gl_buffer_destroy(chain.shared);
    glDeleteBuffers(1, &chain.buffer);
    chain.shared = NULL;
    chain.buffer = 0;
    chain.buffer_size = 0;
}

/* Sharing a buffer is slow, so it has room for the window to grow. */
static vxm_gl_buffer *share_buffer(void *user, size_t size) {
    (void)user;
    if (*chain.no_interop || size <= chain.buffer_size)
        return chain.shared;
    free_buffer();
    chain.buffer_size = size + size / 2;
    glGenBuffers(1, &chain.buffer);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, chain.buffer);
    glBufferData(GL_PIXEL_UNPACK_BUFFER, (GLsizeiptr)chain.buffer_size, NULL, GL_STREAM_COPY);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    vxm_report report = {0};
    if (vxm_gl_buffer_create(chain.buffer, &chain.shared, &report) == VXM_OK)
        return chain.shared;
    COPY_TEXT(chain.no_interop, report.message);
    free_buffer();
    return NULL;
}

static void publish(void) {
    pthread_mutex_lock(&chain.lock);
    slot *filled = chain.back;
    chain.back = chain.middle;
    chain.middle = filled;
    chain.middle_is_new = true;
    pthread_cond_signal(&chain.published);
    pthread_mutex_unlock(&chain.lock);
    glfwPostEmptyEvent();
}

static void deliver(void *user, const frame_info *info, const vxm_image *image,
                    const vxm_image *overlay) {
    (void)user;
    const double began = seconds_now();
    slot *target = chain.back;
    screen_frame *frame = &target->frame;
    take_over(target);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, image ? 0 : chain.buffer);
    texture_upload(&frame->picture, info->pixels[0], info->pixels[1],
                   image ? vxm_image_pixels(image) : NULL);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    if (overlay && target->overlay_request != info->request) {
        texture_upload(&frame->overlay, info->size[0], info->size[1], vxm_image_pixels(overlay));
        target->overlay_request = info->request;
    }
    hand_over(target);
    frame->info = *info;
    frame->info.seconds += seconds_now() - began;
    frame->by_interop = !image;
    COPY_TEXT(frame->no_interop, chain.no_interop);
    publish();
}

static void enter_context(void *context) {
    glfwMakeContextCurrent(context);
}

static void leave_context(void *user) {
    (void)user;
    free_buffer();
    glfwMakeContextCurrent(NULL);
}

/* ---- Taking frames, on the window's thread --------------------------------------------------- */

bool screen_await(uint64_t request, double seconds) {
    const struct timespec until = time_in(seconds);
    bool arrived = false;
    pthread_mutex_lock(&chain.lock);
    do
        arrived = chain.middle_is_new && chain.middle->frame.info.request == request;
    while (!arrived && pthread_cond_timedwait(&chain.published, &chain.lock, &until) == 0);
    pthread_mutex_unlock(&chain.lock);
    return arrived;
}

bool screen_has_new_frame(void) {
    pthread_mutex_lock(&chain.lock);
    const bool is_new = chain.middle_is_new;
    pthread_mutex_unlock(&chain.lock);
    return is_new;
}

const screen_frame *screen_latest(void) {
    pthread_mutex_lock(&chain.lock);
    const bool is_new = chain.middle_is_new;
    if (is_new) {
        slot *spent = chain.front;
        hand_over(spent);
        chain.front = chain.middle;
        chain.middle = spent;
        chain.middle_is_new = false;
    }
    pthread_mutex_unlock(&chain.lock);
    if (is_new)
        take_over(chain.front);
    return &chain.front->frame;
}

/* ---- Drawing --------------------------------------------------------------------------------- */

extern const unsigned char picture_vertex_shader[], picture_fragment_shader[];

static GLuint program, no_vertices;

static vxm_status add_shader(GLenum kind, const unsigned char *source, vxm_report *report) {
    const GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, (const GLchar *const[]){(const GLchar *)source}, NULL);
    glCompileShader(shader);
    GLint compiled;
    char log[1024] = "";
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    if (!compiled)
        return FAIL(report, VXM_ERROR_UNAVAILABLE,
                    "this OpenGL driver rejects a shader (%s); render with -o OUT.png instead",
                    log);
    return VXM_OK;
}

static vxm_status build_program(vxm_report *report) {
    program = glCreateProgram();
    TRY(add_shader(GL_VERTEX_SHADER, picture_vertex_shader, report));
    TRY(add_shader(GL_FRAGMENT_SHADER, picture_fragment_shader, report));
    glLinkProgram(program);
    GLint linked;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked)
        return FAIL(report, VXM_ERROR_UNAVAILABLE,
                    "this OpenGL driver cannot link a shader; render with -o OUT.png instead");
    glGenVertexArrays(1, &no_vertices);
    return VXM_OK;
}

static void bind(const char *name, int unit, const texture *image, const int viewport[4]) {
    const bool exact = image->width == viewport[2] && image->height == viewport[3];
    glUniform1i(glGetUniformLocation(program, name), unit);
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(GL_TEXTURE_2D, image->name);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, exact ? GL_NEAREST : GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, exact ? GL_NEAREST : GL_LINEAR);
}

void screen_clear(color fill) {
    glClearColor((float)(fill >> 24) / 255, (float)(fill >> 16 & 0xff) / 255,
                 (float)(fill >> 8 & 0xff) / 255, 1);
    glClear(GL_COLOR_BUFFER_BIT);
}

void screen_show(const screen_frame *shown, const int viewport[4]) {
    /* A frame from before a resize keeps its shape. The camera is scaled by the shorter side. */
    const double shrink =
        fmin(shown->info.size[0], shown->info.size[1]) / fmin(viewport[2], viewport[3]);
    glViewport(viewport[0], viewport[1], viewport[2], viewport[3]);
    glUseProgram(program);
    glUniform2f(glGetUniformLocation(program, "reach"),
                (float)(shrink * viewport[2] / shown->info.size[0]),
                (float)(shrink * viewport[3] / shown->info.size[1]));
    glUniform1i(glGetUniformLocation(program, "has_overlay"), shown->info.has_overlay);
    if (shown->info.has_overlay)
        bind("overlay", 1, &shown->overlay, viewport);
    bind("picture", 0, &shown->picture, viewport);
    glBindVertexArray(no_vertices);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

vxm_status screen_start(GLFWwindow *context, frame_sink *sink, vxm_report *report) {
    steady_condition_init(&chain.published);
    *sink = (frame_sink){.user = context,
                         .deliver = deliver,
                         .device_buffer = share_buffer,
                         .begin = enter_context,
                         .end = leave_context};
    return build_program(report);
}

void screen_stop(void) {
    for (int i = 0; i < 3; i++) {
        texture_free(&chain.slots[i].frame.picture);
        texture_free(&chain.slots[i].frame.overlay);
        glDeleteSync(chain.slots[i].last_use);
    }
}
