/* The colours over the scene's range, at the right, with round values beside them. */
#include "base/numbers.h"
#include "base/report.h"
#include "figure/marks.h"
#include "scene/value_scale.h"

enum { MOST_TICKS = 6 };

typedef struct {
    value_scale scale;
    spot low, high; /* corners */
    double line;    /* the width of its frame and ticks */
} bar;

static void draw_tick(canvas *on, const bar *box, double value, int digits) {
    const double place = scale_place(box->scale, value);
    if (!(place > -1e-9 && place < 1 + 1e-9))
        return;
    const double y = round(mix(box->high.y, box->low.y - box->line, place));
    canvas_box(on, (spot){box->low.x - 0.35 * on->em, y}, (spot){box->low.x, y + box->line},
               on->ink);
    char label[40];
    text_builder text = text_begin(label, sizeof label);
    text_append(&text, "%s%.*g", value < 0 ? "−" : "", digits, fabs(value));
    canvas_text(on, (spot){box->low.x - 0.65 * on->em, y + box->line / 2}, ALIGN_RIGHT, label,
                on->ink);
}

static void draw_even_ticks(canvas *on, const bar *box, const double range[2], int most) {
    const double step = round_number_below(2.5 * (range[1] - range[0]) / most);
    const double largest = fmax(fabs(range[0]), fabs(range[1]));
    const int digits = (int)clamp(floor(log10(largest)) - floor(log10(step)) + 1, 6, 17);
    for (int i = 0; i <= most; i++)
        draw_tick(on, box, (ceil(range[0] / step - 1e-9) + i) * step, digits);
}

static void draw_decade_ticks(canvas *on, const bar *box, const double range[2], int most) {
    const double decades = log10(range[1]) - log10(range[0]), step = ceil(decades / most);
    for (int i = 0; i <= most + 1; i++) {
        const double value = pow(10, (floor(log10(range[0]) / step) + i) * step);
        draw_tick(on, box, value, 6);
        if (2 * decades <= most)
            draw_tick(on, box, 3 * value, 6);
    }
}

static void draw_colors(canvas *on, const bar *box, const vxm_transfer *transfer) {
    double span[2];
    vxm_transfer_span(transfer, span);
    const int rows = (int)(box->high.y - box->low.y);
    for (int row = 0; row < rows; row++) {
        double rgba[4];
        vxm_transfer_evaluate(transfer, mix(span[1], span[0], (row + 0.5) / rows), rgba);
        const double y = box->low.y + row;
        canvas_box(on, (spot){box->low.x, y}, (spot){box->high.x, y + 1}, rgba);
    }
}

void draw_color_bar(canvas *on, const vxm_scene *scene) {
    const double em = on->em, right = round(scene->size[0] - MARGIN * em);
    const double middle = round(scene->size[1] / 2.0), half = round(fmin(9 * em, middle / 2));
    const bar box = {scale_of(scene),
                     {right - round(em), middle - half},
                     {right, middle + half},
                     fmax(1, round(em / 16))};
    canvas_box(on, (spot){box.low.x - box.line, box.low.y - box.line},
               (spot){box.high.x + box.line, box.high.y + box.line}, on->ink);
    if (!on->drawing_halo)
        draw_colors(on, &box, &scene->transfer);
    const int most = (int)clamp(2 * half / (1.3 * em), 3, MOST_TICKS);
    if (scene->log_scale && scene->range[1] >= 10 * scene->range[0])
        draw_decade_ticks(on, &box, scene->range, most);
    else
        draw_even_ticks(on, &box, scene->range, most);
}
