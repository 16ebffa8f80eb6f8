#include "viewer/work/canvas.h"

#include <GL/glew.h>
#include <GLFW/glfw3.h>

#include "base/report.h"
#include "viewer/base/support.h"

static void free_buffer(canvas *self) {
    vxm_gl_buffer_destroy(self->shared);
    glDeleteBuffers(1, &self->buffer);
    self->shared = NULL;
    self->buffer = 0;
    self->buffer_size = 0;
}

/* Sharing a buffer is slow, so it has room for the window to grow. */
static bool share_buffer(canvas *self, size_t size) {
    if (*self->no_interop || size <= self->buffer_size)
        return self->shared != NULL;
    free_buffer(self);
    self->buffer_size = size + size / 2;
    glGenBuffers(1, &self->buffer);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, self->buffer);
    glBufferData(GL_PIXEL_UNPACK_BUFFER, (GLsizeiptr)self->buffer_size, NULL, GL_STREAM_COPY);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    vxm_report report = {0};
    if (vxm_gl_buffer_create(self->buffer, &self->shared, &report) == VXM_OK)
        return true;
    COPY_TEXT(self->no_interop, report.message);
    free_buffer(self);
    return false;
}

void upload_image(texture *target, const vxm_image *image) {
    texture_upload(target, vxm_image_width(image), vxm_image_height(image),
                   vxm_image_pixels(image));
}

static vxm_status refine_through_host(canvas *self, engine *source, const vxm_scene *scene,
                                      int first, int end, texture *target, vxm_report *report) {
    const vxm_status status = vxm_refine(source->renderer, scene, first, end, &self->image, report);
    source->backend = vxm_renderer_backend(source->renderer);
    TRY(status);
    self->route = source->backend == VXM_BACKEND_GPU ? ROUTE_HOST_COPY : ROUTE_UPLOAD;
    self->rendered_at = glfwGetTime();
    upload_image(target, self->image);
    return VXM_OK;
}

vxm_status canvas_refine(canvas *self, engine *source, const vxm_scene *scene, int first, int end,
                         texture *target, vxm_report *report) {
    const size_t size = 4 * (size_t)scene->size[0] * (size_t)scene->size[1];
    if (vxm_renderer_backend(source->renderer) != VXM_BACKEND_GPU || !share_buffer(self, size))
        return refine_through_host(self, source, scene, first, end, target, report);
    const vxm_status status =
        vxm_refine_gl(source->renderer, scene, first, end, self->shared, report);
    /* Only vxm_refine can move to the CPU. */
    if (status == VXM_ERROR_MEMORY && first == 0 && source->options.backend == VXM_BACKEND_AUTO)
        return refine_through_host(self, source, scene, first, end, target, report);
    TRY(status);
    self->route = ROUTE_INTEROP;
    self->rendered_at = glfwGetTime();
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, self->buffer);
    texture_upload(target, scene->size[0], scene->size[1], NULL);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    return VXM_OK;
}

void canvas_free(canvas *self) {
    free_buffer(self);
    vxm_image_destroy(self->image);
}
