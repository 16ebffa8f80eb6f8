/* Anti-aliased lines and text over an image. Points are in pixels, from its top left corner. */
#pragma once

#include "voxmarch.h"

typedef struct font font;

/* The embedded font, at a size in pixels, for the caller to free(). NULL if memory runs out. */
font *font_create(double em);

typedef struct {
    double x, y;
} point;

/* Everything is drawn twice: first a little larger, as a halo that parts it from the picture. */
typedef struct {
    vxm_image *image;
    double em; /* the size of text, which every other size follows */
    font *face;
    double ink[3], halo[3];
    bool drawing_halo;
} canvas;

/* With round ends, and a width that changes evenly from the one to the other. */
void canvas_line(canvas *on, point from, point to, const double widths[2], const double rgb[3]);

/* Rounded to whole pixels, so that it is crisp and can be measured. */
void canvas_box(canvas *on, point low, point high, const double rgb[3]);

typedef enum { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT } alignment;

/* UTF-8, with its capitals centred on the height of `at`. */
void canvas_text(canvas *on, point at, alignment align, const char *text, const double rgb[3]);

/* The same, in ink, for a user's text: on one line, and cut short with "…" to fit `width`,
 * at the start if it is aligned right. */
void canvas_name(canvas *on, point at, alignment align, const char *name, double width);
