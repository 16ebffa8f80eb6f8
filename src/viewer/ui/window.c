#include "viewer/ui/window.h"

#include <GL/glew.h>
#include <GLFW/glfw3.h>
#include <stb_image.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#include "cli/terminal.h"

extern const unsigned char viewer_icon[];
extern const size_t viewer_icon_size;

static const point PREFERRED_SIZE = {1500, 920}, SMALLEST_SIZE = {320, 240};

static vxm_status fail_with_glfw(const char *what, vxm_report *report) {
    const char *reason = NULL;
    glfwGetError(&reason);
    return fail(report, VXM_ERROR_UNAVAILABLE, "%s (%s); render with -o OUT.png instead", what,
                reason ? reason : "no reason given");
}

vxm_status window_connect(vxm_report *report) {
    return glfwInit() ? VXM_OK : fail_with_glfw("there is no display", report);
}

void window_disconnect(void) {
#ifdef __SANITIZE_ADDRESS__
    __lsan_do_leak_check(); /* once the driver is unloaded, its own blocks would look like leaks */
#endif
    glfwTerminate();
}

static double chosen_scale_or(double otherwise) {
    const char *text = getenv("VOXMARCH_UI_SCALE");
    const double scale = text ? strtod(text, NULL) : 0;
    return scale >= 0.5 && scale <= 4 ? scale : otherwise;
}

static point first_size(void) {
    const double scale = chosen_scale_or(1);
    point size = {PREFERRED_SIZE.x * scale, PREFERRED_SIZE.y * scale};
    GLFWmonitor *monitor = glfwGetPrimaryMonitor();
    int width = 0, height = 0;
    float desktop_scale = 1;
    if (monitor) {
        glfwGetMonitorWorkarea(monitor, NULL, NULL, &width, &height);
        glfwGetMonitorContentScale(monitor, &desktop_scale, NULL);
    }
    if (width > 0 && height > 0 && desktop_scale > 0) {
        size.x = fmin(size.x, 0.94 * width / desktop_scale);
        size.y = fmin(size.y, 0.92 * height / desktop_scale);
    }
    return size;
}

static void set_icon(GLFWwindow *handle) {
    GLFWimage icon;
    icon.pixels = stbi_load_from_memory(viewer_icon, (int)viewer_icon_size, &icon.width,
                                        &icon.height, NULL, 4);
    if (icon.pixels)
        glfwSetWindowIcon(handle, 1, &icon);
    stbi_image_free(icon.pixels);
}

static vxm_status load_opengl(vxm_report *report) {
    glewExperimental = GL_TRUE;
    const GLenum error = glewInit();
    /* Under Wayland there is no GLX, but by then OpenGL's own functions are loaded. */
    if (error != GLEW_OK && error != GLEW_ERROR_NO_GLX_DISPLAY)
        return fail(report, VXM_ERROR_UNAVAILABLE,
                    "cannot load OpenGL (%s); render with -o OUT.png instead",
                    (const char *)glewGetErrorString(error));
    return VXM_OK;
}

vxm_status window_open(window *self, vxm_report *report) {
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    /* By these a desktop finds voxmarch.desktop. */
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "voxmarch");
    glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "voxmarch");
#ifdef GLFW_WAYLAND_APP_ID /* since GLFW 3.4 */
    glfwWindowHintString(GLFW_WAYLAND_APP_ID, "voxmarch");
#endif
    const point size = first_size();
    self->handle = glfwCreateWindow((int)size.x, (int)size.y, "voxmarch", NULL, NULL);
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    if (self->handle)
        self->backstage = glfwCreateWindow(1, 1, "backstage", NULL, self->handle);
    if (!self->backstage)
        return fail_with_glfw("the display has no OpenGL 3.3", report);
    glfwSetWindowSizeLimits(self->handle, (int)SMALLEST_SIZE.x, (int)SMALLEST_SIZE.y,
                            GLFW_DONT_CARE, GLFW_DONT_CARE);
    set_icon(self->handle);
    glfwMakeContextCurrent(self->handle);
    glfwSwapInterval(1);
    return load_opengl(report);
}

bool window_measure(window *self) {
    int width;
    float desktop_scale;
    glfwGetWindowSize(self->handle, &width, NULL);
    glfwGetFramebufferSize(self->handle, &self->pixels[0], &self->pixels[1]);
    glfwGetWindowContentScale(self->handle, &desktop_scale, NULL);
    self->scale = chosen_scale_or(fmax(desktop_scale, 1));
    self->size = (point){self->pixels[0] / self->scale, self->pixels[1] / self->scale};
    self->cursor_to_points = self->size.x / fmax(width, 1);
    return self->pixels[0] > 0 && self->pixels[1] > 0 &&
           !glfwGetWindowAttrib(self->handle, GLFW_ICONIFIED);
}

void window_name_file(const window *self, const char *name) {
    char title[512];
    snprintf(title, sizeof title, "%s - voxmarch", name);
    vxm_make_printable(title);
    glfwSetWindowTitle(self->handle, title);
}
