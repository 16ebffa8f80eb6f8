#include "viewer/view/screen.h"

#include <GL/glew.h>

#include "cli/terminal.h"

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
        return fail(report, VXM_ERROR_UNAVAILABLE,
                    "this OpenGL driver rejects a shader (%s); render with -o OUT.png instead",
                    log);
    return VXM_OK;
}

vxm_status screen_start(vxm_report *report) {
    program = glCreateProgram();
    TRY(add_shader(GL_VERTEX_SHADER, picture_vertex_shader, report));
    TRY(add_shader(GL_FRAGMENT_SHADER, picture_fragment_shader, report));
    glLinkProgram(program);
    GLint linked;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked)
        return fail(report, VXM_ERROR_UNAVAILABLE,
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

void screen_show(const frame *shown, const int viewport[4]) {
    /* A frame from before a resize keeps its shape. The camera is scaled by the shorter side. */
    const double shrink = fmin(shown->size[0], shown->size[1]) / fmin(viewport[2], viewport[3]);
    glViewport(viewport[0], viewport[1], viewport[2], viewport[3]);
    glUseProgram(program);
    glUniform2f(glGetUniformLocation(program, "reach"),
                (float)(shrink * viewport[2] / shown->size[0]),
                (float)(shrink * viewport[3] / shown->size[1]));
    glUniform1i(glGetUniformLocation(program, "has_overlay"), shown->has_overlay);
    if (shown->has_overlay)
        bind("overlay", 1, &shown->overlay, viewport);
    bind("picture", 0, &shown->picture, viewport);
    glBindVertexArray(no_vertices);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}
