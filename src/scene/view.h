/* A view: the camera, the light, the mode, the cuts and the image. It knows no volume. */
#pragma once

#include <math.h>

#include "voxmarch.h"

/* All that a view needs of its layers. The box round them all lies on the grid of the largest, and
 * runs from -0.5 to dims - 0.5 in its indices. Steps and crops are cut from it. For one layer, or
 * one that holds all the others, it is exactly that layer's own. */
typedef struct {
    double affine[16], world_to_index[16];
    int dims[3];
    double centre[3], radius;
    double unit;         /* the finest spacing of any layer */
    double mean_spacing; /* of the layer that has it */
    bool anatomical;
    char unit_name[16];
} view_space;

/* The fields after the space are those of vxm_scene. */
typedef struct {
    view_space space; /* set when the view is resolved */

    int size[2];
    double background[4];
    bool scale_bar, color_bar, axes, legend, timestamp;
    double dpi, width_mm, scale_bar_length, font_size;
    const struct annotation_list *annotations; /* borrowed; may be NULL */

    vxm_mode mode;
    vxm_sampling sampling;
    vxm_filter filter;
    double step;
    int supersample;

    vxm_shade shade;
    double ambient, diffuse, specular, specular_power;
    double key_azimuth, key_elevation, key_light, sky_light;
    int samples, bounces, seed;
    double exposure;
    char environment[VXM_PATH_SIZE]; /* what resolving leaves automatic is "none" */
    double environment_turn, key_size, key_color[4], sky_color[4];
    double ground_level, aperture, focus;
    vxm_choice ground, denoise, stratify;

    double crop[6];
    vxm_clip_planes clip;
    double slab, cutout[6];
    vxm_cutaway cutaway;
    vxm_cut_face cut_face;
    vxm_choice flat_faces, see_through; /* what resolving leaves automatic is off */
    bool clip_out;

    double azimuth, elevation, roll, fov, zoom, target[3];
    vxm_view view;
    vxm_axis up;
    bool ortho, fit;
    bool has_earlier_choices; /* its camera or a range was chosen before, and not by the user */
} scene_view;

/* The camera of the image model, for a resolved view. */
vxm_camera view_camera(const scene_view *view);

/* Sets the azimuth, the elevation and the roll that look along `forward`, with `up` at the top.
 * Neither need be of length 1, nor the two at right angles. */
void view_orient(scene_view *view, const double forward[3], const double up[3]);

static inline int view_up_axis(const scene_view *view) {
    return (int)view->up % 3;
}

static inline double view_up_sign(const scene_view *view) {
    return view->up >= VXM_AXIS_MINUS_X ? -1 : 1;
}

/* The axis that a direction is nearest to. */
static inline int largest_of3(const double parts[3]) {
    const int of_two = fabs(parts[1]) > fabs(parts[0]);
    return fabs(parts[2]) > fabs(parts[of_two]) ? 2 : of_two;
}

/* Whether resolving the view will frame what is visible. */
bool view_wants_framing(const scene_view *view);

/* Such as "R" or "L" in a body, and otherwise "X" or "-X". */
const char *direction_name(bool anatomical, int axis, bool positive);

static inline int view_passes(const scene_view *view) {
    return view->mode == VXM_PATH ? view->samples : view->supersample * view->supersample;
}
