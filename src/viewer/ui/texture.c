#include "viewer/ui/texture.h"

#include <GL/glew.h>

#include "viewer/base/support.h"

void texture_upload(texture *self, int width, int height, const void *pixels) {
    if (!self->name)
        glGenTextures(1, &self->name);
    glBindTexture(GL_TEXTURE_2D, self->name);
    if (width == self->width && height == self->height) {
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
        return;
    }
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    self->width = width;
    self->height = height;
}

void texture_upload_grey(texture *self, const int size[2], const double *values,
                         const double range[2]) {
    const size_t count = (size_t)size[0] * (size_t)size[1];
    const double gain = 255 / (range[1] - range[0]);
    GLubyte(*pixels)[4] = allocate(count * sizeof *pixels);
    for (size_t i = 0; i < count; i++) {
        const double level = (values[i] - range[0]) * gain + 0.5;
        const GLubyte grey = level > 0 ? (level < 255 ? (GLubyte)level : 255) : 0;
        memcpy(pixels[i], (GLubyte[4]){grey, grey, grey, 255}, sizeof *pixels);
    }
    texture_upload(self, size[0], size[1], pixels);
    free(pixels);
}

void texture_free(texture *self) {
    if (self->name)
        glDeleteTextures(1, &self->name);
    *self = (texture){0};
}
