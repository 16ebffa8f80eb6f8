/* An OpenGL texture of RGBA bytes that takes the size of what is put into it. */
#pragma once

typedef struct {
    unsigned name; /* 0 until the first upload */
    int width, height;
} texture;

/* With a pixel buffer bound, `pixels` is an offset into it. */
void texture_upload(texture *self, int width, int height, const void *pixels);

/* `range` goes from black to white. NaN is black. */
void texture_upload_grey(texture *self, const int size[2], const double *values,
                         const double range[2]);

void texture_free(texture *self);
