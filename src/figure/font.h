/* The embedded font, at one size. Lengths are in pixels. */
#pragma once

#include "voxmarch.h"

typedef struct font font;

/* NULL if memory runs out. */
font *font_create(double em);
void font_destroy(font *face);

double font_capital_height(const font *face);
double font_advance(const font *face, int character);

typedef struct {
    const unsigned char *coverage; /* valid until the font's next glyph */
    int width, height, left, top;  /* from the pen, on the baseline */
} glyph;

/* `shift`, from 0 to 1, is how far into its pixel the pen is. */
glyph font_glyph(font *face, int character, double shift);
