/* Transfer functions: building and evaluating one, and its forms as text, JSON and files. */
#pragma once

#include "base/json.h"
#include "base/report.h"
#include "base/views.h"

/* ---- Points ---------------------------------------------------------------------------------- */

typedef enum { COLOR_POINTS, OPACITY_POINTS, GRADIENT_POINTS, POINT_LIST_COUNT } point_list;

/* Either kind of point: x, then red, green and blue, or opacity, midpoint and sharpness. */
typedef double point_row[4];

const point_row *transfer_rows(const vxm_transfer *transfer, point_list list, int *count);

/* Fails if the list is full. */
vxm_status transfer_add(vxm_transfer *transfer, point_list list, const point_row point,
                        vxm_report *report);

vxm_status transfer_check(const vxm_transfer *transfer, vxm_report *report);
bool transfer_equal(const vxm_transfer *a, const vxm_transfer *b);

/* Whether it is just what "auto" gives. */
bool transfer_is_automatic(const vxm_transfer *transfer);

/* VTK's curve: the midpoint warps x, and sharpness bends the line into an S, then a step. */
double transfer_ease(double fraction, double midpoint, double sharpness);

double transfer_opacity(const vxm_transfer *transfer, double x);

/* A point from which the opacity runs straight to the next. */
static inline vxm_opacity_point straight_opacity(double x, double opacity) {
    return (vxm_opacity_point){x, opacity, .midpoint = 0.5};
}

static inline bool is_straight(const point_row opacity) {
    return opacity[2] == 0.5 && opacity[3] == 0;
}

/* ---- Colours --------------------------------------------------------------------------------- */

/* Reads #rrggbb, #rrggbbaa, a name, or R/G/B or R/G/B/A from 0 to 1, and moves `*cursor` on. */
bool color_read(const char **cursor, double rgba[4]);

/* Writes text that color_read takes back exactly. */
void color_write(const double rgba[4], text_builder *text);

/* Indexed by vxm_color_space; ends with NULL. */
extern const char *const COLOR_SPACE_NAMES[];

/* Takes VTK's names too, in any letter case. */
vxm_status color_space_find(const char *name, vxm_color_space *space, vxm_report *report);

/* The colours are sRGB, whatever the space in which they blend. */
void color_blend(vxm_color_space space, const double from[3], const double to[3], double fraction,
                 double rgb[3]);

/* ---- Text, JSON and files -------------------------------------------------------------------- */

/* Inline text is like 40:#aa3300:0,120:#ffeecc:0.8. */
bool transfer_is_inline(const char *text);
vxm_status transfer_read(const char *text, vxm_transfer *transfer, vxm_report *report);

/* Writes "auto" or inline text, which parses back to exactly the same function. */
void transfer_write(const vxm_transfer *transfer, text_builder *text);

/* The object in a scene file; NULL if memory is short. */
json_object *transfer_json(const vxm_transfer *transfer);
vxm_status transfer_from_json(json_object *object, vxm_transfer *transfer, vxm_report *report);

/* Takes "auto", a preset, a file or inline text. A Slicer file also sets the scene's filter and
 * lighting. A relative path starts at `folder`, which is empty or ends with a slash. */
vxm_status transfer_parse(const char *text, const char *folder, vxm_scene *scene,
                          vxm_report *report);

/* 3D Slicer's two formats, for a scene whose transfer function is empty. */
vxm_status slicer_read_vp(const char *text, vxm_scene *scene, vxm_report *report);
vxm_status slicer_read_json(const json_object *root, vxm_scene *scene, vxm_report *report);
