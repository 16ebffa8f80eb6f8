#include "figure/font.h"

#include <stdalign.h>
#include <stdlib.h>

#include "base/numbers.h"

/* stb_truetype crashes or draws nothing when an allocation fails, so it gets its memory from a
 * block that is far larger than any glyph needs. */
typedef struct {
    char *next, *end;
} scratch;

static void *take(scratch *from, size_t size) {
    size = divide_up(size, alignof(max_align_t)) * alignof(max_align_t);
    if (size > (size_t)(from->end - from->next))
        return NULL;
    from->next += size;
    return from->next - size;
}

#define STBTT_malloc(size, from) take(from, size)
#define STBTT_free(block, from) ((void)(block), (void)(from))
#define STB_TRUETYPE_IMPLEMENTATION
#define STBTT_STATIC
#include <stb_truetype.h>

extern const unsigned char figure_font[];

struct font {
    stbtt_fontinfo outlines;
    float scale;
    scratch spare;
    alignas(max_align_t) char block[];
};

font *font_create(double em) {
    const size_t room = (4 << 20) + (size_t)(16 * em * em);
    font *face = malloc(sizeof *face + room);
    if (!face)
        return NULL;
    stbtt_InitFont(&face->outlines, figure_font, 0);
    face->outlines.userdata = &face->spare;
    face->scale = stbtt_ScaleForMappingEmToPixels(&face->outlines, (float)em);
    face->spare = (scratch){face->block, face->block + room};
    return face;
}

void font_destroy(font *face) {
    free(face);
}

double font_capital_height(const font *face) {
    int top = 0;
    stbtt_GetCodepointBox(&face->outlines, 'H', NULL, NULL, NULL, &top);
    return (double)face->scale * top;
}

double font_advance(const font *face, int character) {
    int advance;
    stbtt_GetCodepointHMetrics(&face->outlines, character, &advance, NULL);
    return (double)face->scale * advance;
}

glyph font_glyph(font *face, int character, double shift) {
    face->spare.next = face->block;
    glyph shape = {0};
    shape.coverage = stbtt_GetCodepointBitmapSubpixel(&face->outlines, face->scale, face->scale,
                                                      (float)shift, 0, character, &shape.width,
                                                      &shape.height, &shape.left, &shape.top);
    return shape.coverage ? shape : (glyph){0};
}
