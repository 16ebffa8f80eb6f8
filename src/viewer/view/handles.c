#include "viewer/view/handles.h"

#include "viewer/base/trace.h"
#include "viewer/ui/widgets.h"
#include "viewer/view/navigation.h"

enum { GRIP = 11, MOST_KNOBS = 6 + 2 * VXM_MAX_CLIP_PLANES };

static const double THINNEST_CROP = 0.002, ARROW = 0.3, TILT_PER_POINT = 0.008;

typedef struct {
    enum { CROP_FACE, PLANE_TIP, PLANE_CENTRE } kind;
    int index;
    vector at;
    vector travel; /* for one unit of what it sets */
    color fill;
} knob;

static void draw_line(const lens *seen, vector from, vector to, color ink) {
    point ends[2];
    if (!lens_project_line(seen, from, to, ends))
        return;
    ui_line(ends[0], ends[1], 0x00000050, 3);
    ui_line(ends[0], ends[1], ink, 1.25);
}

static int add_crop_box(const viewer *app, const lens *seen, knob *knobs) {
    const vxm_volume_info *info = document_of(app)->info;
    const double *crop = app->scene.crop;
    for (int corner = 0; corner < 8; corner++)
        for (int bit = 1; bit < 8; bit *= 2)
            if (!(corner & bit))
                draw_line(seen, box_corner(info, crop, corner),
                          box_corner(info, crop, corner | bit), faded(COLOR_TEXT, 0.6));
    for (int face = 0; face < 6; face++) {
        vector shares;
        for (int axis = 0; axis < 3; axis++)
            shares.at[axis] = (crop[2 * axis] + crop[2 * axis + 1]) / 2;
        shares.at[face / 2] = crop[face];
        const vector at = box_point(info, shares);
        const vector further = box_point(info, moved(shares, along_axis(face / 2, 1), 1));
        knobs[face] = (knob){CROP_FACE, face, at, moved(further, at, -1), AXIS_COLORS[face / 2]};
    }
    return 6;
}

/* Where the plane crosses one face of the crop box, if it does. */
static void draw_crossing(const viewer *app, const lens *seen, const double plane[4], int face) {
    const int axis = face / 2, first = 1 << (axis + 1) % 3, second = 1 << (axis + 2) % 3;
    const int around[] = {0, first, first | second, second, 0};
    vector crossings[4];
    int count = 0;
    for (int side = 0; side < 4; side++) {
        vector ends[2];
        double heights[2];
        for (int end = 0; end < 2; end++) {
            ends[end] = box_corner(document_of(app)->info, app->scene.crop,
                                   (face % 2) << axis | around[side + end]);
            heights[end] = dot(vector_of(plane), ends[end]) - plane[3];
        }
        if ((heights[0] > 0) != (heights[1] > 0))
            crossings[count++] =
                moved(ends[0], moved(ends[1], ends[0], -1), heights[0] / (heights[0] - heights[1]));
    }
    if (count >= 2)
        draw_line(seen, crossings[0], crossings[1], COLOR_WARNING);
}

static vector normal_of(const double plane[4]) {
    return scaled(vector_of(plane), 1 / length(vector_of(plane)));
}

static double height_over(vector centre, const double plane[4]) {
    return (plane[3] - dot(vector_of(plane), centre)) / length(vector_of(plane));
}

static int add_plane(const viewer *app, const lens *seen, int index, knob *knobs) {
    const vxm_volume_info *info = document_of(app)->info;
    const double *plane = app->scene.clip.planes[index];
    for (int face = 0; face < 6; face++)
        draw_crossing(app, seen, plane, face);
    const vector normal = normal_of(plane);
    const vector centre = moved(box_centre(info), normal, height_over(box_centre(info), plane));
    const vector tip = moved(centre, normal, ARROW * box_radius(info) / app->scene.zoom);
    draw_line(seen, centre, tip, COLOR_WARNING);
    knobs[0] = (knob){PLANE_TIP, index, tip, normal, COLOR_PANEL};
    knobs[1] = (knob){PLANE_CENTRE, index, centre, normal, COLOR_WARNING};
    return 2;
}

/* How many units a drag moves a knob. One that travels toward the eye follows upward drags. */
static double units_dragged(const lens *seen, const knob *held, point drag) {
    const double nudge = 1e-3 * seen->camera.half_height / length(held->travel);
    point from, to;
    lens_project(seen, held->at, &from);
    lens_project(seen, moved(held->at, held->travel, nudge), &to);
    const double points_per_unit = distance_between(from, to) / nudge;
    const double if_flat = length(held->travel) / length(lens_unproject(seen, (point){1, 0}));
    if (points_per_unit < 0.15 * if_flat)
        return -drag.y / if_flat;
    return (drag.x * (to.x - from.x) + drag.y * (to.y - from.y)) / nudge / pow(points_per_unit, 2);
}

static void move_face(double crop[6], int face, double shift) {
    const double low = face % 2 ? crop[face - 1] + THINNEST_CROP : 0;
    const double high = face % 2 ? 1 : crop[face + 1] - THINNEST_CROP;
    crop[face] = within(rounded(within(crop[face] + shift, low, high), 1e-4), 0, 1);
}

static void set_plane(const vxm_volume_info *info, vector normal, double height, double plane[4]) {
    const double radius = box_radius(info);
    for (int i = 0; i < 3; i++)
        plane[i] = rounded(normal.at[i] / length(normal), 1e-4);
    plane[3] = rounded(dot(vector_of(plane), box_centre(info)) + within(height, -radius, radius),
                       1e-4 * radius);
}

static void drag_knob(viewer *app, const lens *seen, const knob *held, point drag) {
    if (held->kind == CROP_FACE) {
        move_face(app->scene.crop, held->index, units_dragged(seen, held, drag));
        return;
    }
    const vxm_volume_info *info = document_of(app)->info;
    double *plane = app->scene.clip.planes[held->index];
    vector normal = normal_of(plane);
    double height = height_over(box_centre(info), plane);
    if (held->kind == PLANE_CENTRE) {
        height += units_dragged(seen, held, drag);
    } else {
        const vector pull = lens_unproject(seen, drag);
        normal =
            moved(normal, pull, fmin(TILT_PER_POINT * hypot(drag.x, drag.y), 0.9) / length(pull));
    }
    set_plane(info, normal, height, plane);
}

/* A knob beyond the view waits at its edge. One behind the eye is out of reach. */
static point place_of(const lens *seen, const knob *shown) {
    const rect room = inset(seen->box, GRIP, GRIP);
    point at;
    if (!lens_project(seen, shown->at, &at))
        return (point){-GRIP, -GRIP};
    return (point){within(at.x, room.x, room.x + room.width),
                   within(at.y, room.y, room.y + room.height)};
}

bool handles_draw(viewer *app, const ui_area *area, const lens *seen) {
    static int chosen = -1;
    knob knobs[MOST_KNOBS];
    int count = add_crop_box(app, seen, knobs);
    for (int i = 0; i < app->scene.clip.count; i++)
        count += add_plane(app, seen, i, knobs + count);

    point places[MOST_KNOBS];
    double nearest = GRIP;
    if (!area->held || chosen >= count)
        chosen = -1;
    for (int i = 0; i < count; i++) {
        places[i] = place_of(seen, &knobs[i]);
        const double distance = distance_between(places[i], area->pointer);
        if (area->hovered && (!area->held || area->pressed) && distance <= nearest + 0.5) {
            nearest = distance;
            chosen = i;
        }
    }
    for (int i = 0; i < count; i++) {
        draw_knob(places[i], knobs[i].fill, i == chosen);
        trace_place("knob", i, square_around(places[i], GRIP));
    }
    if (chosen >= 0 && (area->dragged.x != 0 || area->dragged.y != 0))
        drag_knob(app, seen, &knobs[chosen], area->dragged);
    return chosen >= 0 && area->wheel == 0;
}

void add_clip_plane(viewer *app) {
    const vxm_camera camera = lens_of(app, (rect){0}).camera;
    int facing = 0;
    for (int axis = 1; axis < 3; axis++)
        if (fabs(camera.forward[axis]) > fabs(camera.forward[facing]))
            facing = axis;
    vxm_clip_planes *clip = &app->scene.clip;
    set_plane(document_of(app)->info, along_axis(facing, -camera.forward[facing]), 0,
              clip->planes[clip->count++]);
    app->shows_handles = true;
}
