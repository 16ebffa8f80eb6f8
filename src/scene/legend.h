/* What the legend lists, and where. Framing leaves it room, and src/figure draws it. */
#pragma once

#include "scene/layer.h"
#include "scene/view.h"

static const double FIGURE_MARGIN = 1.4; /* between a mark and the image's edge, in ems */

/* The size of a figure's text, in pixels. */
static inline double figure_em(const scene_view *view) {
    return fmax(10, min_int(view->size[0], view->size[1]) / 38.0);
}

enum { MAX_LEGEND_ENTRIES = 256 };

typedef struct {
    const scene_layer *layer; /* NULL for "and N more" */
    size_t label;             /* by dense index; 0 for the layer itself */
    double x, y, width;       /* in pixels: its left end, its middle, and the room that it has */
} legend_entry;

typedef struct {
    legend_entry entries[MAX_LEGEND_ENTRIES];
    size_t count, left_out;
    double em;    /* of its text, which shrinks a little before anything is left out */
    double width; /* in pixels, from the image's left edge; 0 without a legend */
} legend_layout;

static const double LEGEND_INDENT = 1.35; /* of a name, past its swatch, in ems */

/* The layers and the labels that show, in columns from the top left. */
void legend_lay_out(const scene_layer *layers, int count, const scene_view *view,
                    legend_layout *legend);

/* Of a layer or a label. */
const char *legend_name(const legend_entry *entry);
