/* The world's axes as the camera sees them, at the bottom left. */
#include <stdlib.h>

#include "figure/marks.h"
#include "scene/camera.h"

static const double ARM = 2.7; /* in ems */

typedef struct {
    int axis;
    bool negative;
    spot direction; /* in the image; shorter the more it points at or away from the camera */
    double depth;
} arm;

static int farthest_first(const void *a, const void *b) {
    const arm *left = a, *right = b;
    if (left->depth != right->depth)
        return left->depth < right->depth ? 1 : -1;
    return 2 * (left->axis - right->axis) + left->negative - right->negative;
}

static void draw_arm(canvas *on, spot origin, arm own, const char *letter) {
    /* Vermilion, green and blue that colour-blind readers can tell apart. */
    static const double colors[3][3] = {{0.9, 0.4, 0.1}, {0.05, 0.68, 0.5}, {0.22, 0.58, 0.92}};
    const double em = on->em, seen = hypot(own.direction.x, own.direction.y);
    const double *color = colors[own.axis];
    if (seen < 0.2) /* end on, its letter would cover the others' lines */
        return;
    const spot way = {own.direction.x / seen * em, own.direction.y / seen * em};
    const double tip = ARM * seen, neck = own.negative ? tip : tip - 0.6 * seen;
    const double width = fmax(1, (own.negative ? 0.07 : 0.14) * em);
    const spot at_neck = {origin.x + way.x * neck, origin.y + way.y * neck};
    canvas_line(on, origin, at_neck, (double[]){width, width}, color);
    if (!own.negative)
        canvas_line(on, at_neck, (spot){origin.x + way.x * tip, origin.y + way.y * tip},
                    (double[]){0.42 * em, 0}, color);
    canvas_text(on, (spot){origin.x + way.x * (tip + 0.7), origin.y + way.y * (tip + 0.7)},
                ALIGN_CENTRE, letter, on->ink);
}

void draw_axes(canvas *on, const vxm_volume *volume, const vxm_scene *scene) {
    static const char *const sides[3][2] = {{"R", "L"}, {"A", "P"}, {"S", "I"}};
    static const char *const names[3] = {"X", "Y", "Z"};
    const bool anatomical = vxm_volume_describe(volume)->anatomical;
    const vxm_camera camera = camera_of(scene, volume);
    arm arms[6];
    const int count = anatomical ? 6 : 3;
    for (int i = 0; i < count; i++) {
        const int axis = i % 3;
        const double sign = i < 3 ? 1 : -1;
        arms[i] = (arm){axis,
                        i >= 3,
                        {sign * camera.right[axis], -sign * camera.up[axis]},
                        sign * camera.forward[axis]};
    }
    qsort(arms, (size_t)count, sizeof *arms, farthest_first);
    const double inset = (MARGIN + ARM + 0.5) * on->em;
    for (const arm *own = arms; own < arms + count; own++)
        draw_arm(on, (spot){inset, scene->size[1] - inset}, *own,
                 anatomical ? sides[own->axis][own->negative] : names[own->axis]);
}
