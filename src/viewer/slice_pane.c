/* A slice's pane: its picture, the cuts and the crosshair over it, and the pointer on it. */
#include <GLFW/glfw3.h>

#include "viewer/annotating.h"

static struct {
    slice_frame frame;
    texture picture, overlay;
    double wheel; /* what a touchpad has turned, short of a whole notch */
} slices[SLICE_COUNT];

void slice_panes_free(void) {
    for (int i = 0; i < SLICE_COUNT; i++) {
        slice_frame_free(&slices[i].frame);
        texture_free(&slices[i].picture);
        texture_free(&slices[i].overlay);
    }
}

const frame_info *slice_pane_frame(int slice) {
    return &slices[slice].frame.info;
}

/* ---- Drawing --------------------------------------------------------------------------------- */

static void draw_cuts(const viewer *app, const lens *seen) {
    cut_piece pieces[MAX_CUT_PIECES];
    const int count = session_slice_cuts(app->session, seen->pane, pieces);
    for (const cut_piece *piece = pieces; piece < pieces + count; piece++) {
        point corners[MAX_PIECE_CORNERS];
        for (int i = 0; i < piece->count; i++)
            lens_project(seen, piece->corners[i], &corners[i]);
        ui_fill_convex(corners, piece->count, 0x2a1a0088);
        for (int i = 0; i < piece->count; i++)
            if (piece->is_cut[i])
                ui_line(corners[i], corners[(i + 1) % piece->count], COLOR_WARNING, 1.25);
    }
}

static void draw_picture(const viewer *app, const lens *seen) {
    slice_frame *frame = &slices[seen->pane].frame;
    texture *picture = &slices[seen->pane].picture, *overlay = &slices[seen->pane].overlay;
    const frame_info *info = &frame->info;
    if (session_take_slice(app->session, seen->pane, frame)) {
        texture_upload(picture, info->pixels[0], info->pixels[1], frame->picture);
        if (info->has_overlay)
            texture_upload(overlay, info->size[0], info->size[1], frame->overlay);
    }
    ui_fill(seen->box, 0x000000ff, 0);
    if (info->number == 0)
        return;
    /* A frame from before a resize keeps its shape. */
    const double fit = fmin(seen->box.width / info->size[0], seen->box.height / info->size[1]);
    const rect box = inset(seen->box, (seen->box.width - fit * info->size[0]) / 2,
                           (seen->box.height - fit * info->size[1]) / 2);
    ui_picture(box, picture->name);
    draw_cuts(app, seen);
    if (info->has_overlay)
        ui_picture(box, overlay->name);
}

/* Such as "R", or "RA" where a direction is oblique. */
static void write_direction(const viewer *app, const double direction[3], point at, point anchor) {
    const int first = largest_of3(direction);
    vec3 rest = vec3_of(direction);
    rest.at[first] = 0;
    const int second = largest_of3(rest.at);
    const bool anatomical = view_of(app)->space.anatomical;
    char letters[16];
    text_builder text = text_begin(letters, sizeof letters);
    text_append(&text, "%s", direction_name(anatomical, first, direction[first] > 0));
    if (fabs(rest.at[second]) > 0.35)
        text_append(&text, "%s%s", anatomical ? "" : " ",
                    direction_name(anatomical, second, direction[second] > 0));
    write_on_picture(at, anchor, AXIS_COLORS[first], letters);
}

static void draw_captions(const viewer *app, const lens *seen) {
    enum { LINE = 17, NARROW = 200 };
    const slice_place place = session_slice_place(app->session, seen->pane);
    const frame_info *shown = slice_pane_frame(seen->pane);
    const rect inner = inset(seen->box, 7, 5);
    char text[96];
    if (fabs(place.normal.at[place.axis]) > 1 - 1e-9)
        snprintf(text, sizeof text, "%c = %.10g %s", 'x' + place.axis,
                 round_to_precision(place.depth, place.step / 5), view_of(app)->space.unit_name);
    else if (place.plane >= 0)
        snprintf(text, sizeof text, "plane %d", place.plane);
    else
        COPY_TEXT(text, "oblique");
    /* Clear of a legend at the top, and in a narrow pane, of the scale bar at the foot. */
    const bool has_legend = seen->pane == enlarged_pane(app) && view_of(app)->legend;
    const point foot = shifted(point_in(inner, 0, 1), 0, -15);
    const point title = has_legend ? shifted(foot, 0, -LINE) : point_in(inner, 0, 0);
    write_on_picture(title, TOP_LEFT, AXIS_COLORS[place.axis], place.title);
    write_on_picture(seen->box.width < NARROW ? shifted(title, 0, LINE) : foot, TOP_LEFT,
                     shown->is_reduced ? COLOR_WARNING : COLOR_MUTED, text);
    write_direction(app, seen->camera.up, shifted(point_in(inner, 0.5, 0), 7, 0), TOP_LEFT);
    write_direction(app, seen->camera.right, point_in(inner, 1, 0.5), (point){1, 1.3});
}

/* ---- The crosshair: a line for each other slice, with knobs that turn both ------------------- */

enum { GAP = 7, GRIP = 9 };

/* Returns whether the pointer is on one of its knobs. */
static bool draw_arms(const viewer *app, const ui_area *area, const lens *seen, int other) {
    const slice_place place = session_slice_place(app->session, other);
    point centre,
        way = {dot3(place.normal.at, seen->camera.up), dot3(place.normal.at, seen->camera.right)};
    const double length = hypot(way.x, way.y),
                 reach = 0.4 * fmin(seen->box.width, seen->box.height);
    if (length < 1e-6 || !lens_project(seen, session_crosshair(app->session), &centre))
        return false;
    const double far = distance_between(centre, point_in(seen->box, 0.5, 0.5)) + seen->box.width +
                       seen->box.height;
    const double half_slab =
        app->session->slices.layout.slab / 4 * seen->box.height / seen->camera.half_height / length;
    const color ink = faded(AXIS_COLORS[place.axis], app->shows_crosshair ? 0.85 : 0.4);
    bool is_on_knob = false;
    for (int sign = -1; sign <= 1; sign += 2) {
        const point arm = {sign * way.x / length, sign * way.y / length};
        ui_line(shifted(centre, GAP * arm.x, GAP * arm.y),
                shifted(centre, far * arm.x, far * arm.y), ink, 1);
        const point side = shifted(centre, -half_slab * arm.y, half_slab * arm.x);
        if (half_slab > 0)
            ui_line(shifted(side, -far * arm.x, -far * arm.y),
                    shifted(side, far * arm.x, far * arm.y), faded(ink, 0.3), 1);
        if (!area->hovered || app->session->measuring.is_placing)
            continue;
        const point knob = shifted(centre, reach * arm.x, reach * arm.y);
        const bool is_near = distance_between(knob, area->pointer) <= GRIP;
        ui_disc(knob, is_near ? 6 : 3.5, AXIS_COLORS[place.axis]);
        trace_place("turn", 2 * other + (sign > 0), square_around(knob, GRIP));
        is_on_knob |= is_near;
    }
    return is_on_knob;
}

static void turn_with_pointer(viewer *app, const ui_area *area, const lens *seen) {
    point centre;
    lens_project(seen, session_crosshair(app->session), &centre);
    const point now = shifted(area->pointer, -centre.x, -centre.y);
    const point before = shifted(now, -area->dragged.x, -area->dragged.y);
    const double angle =
        atan2(before.x * now.y - before.y * now.x, before.x * now.x + before.y * now.y);
    session_turn_slices(app->session, seen->pane, angle * 180 / M_PI);
}

/* Returns whether it took the pointer. */
static bool crosshair_draw(viewer *app, const ui_area *area, const lens *seen, bool may_turn) {
    static int turning = VOLUME_PANE;
    bool is_on_knob = false;
    for (int other = 0; other < SLICE_COUNT; other++)
        if (other != seen->pane && !app->hides_crosshair)
            is_on_knob |= draw_arms(app, area, seen, other) && may_turn;
    if (area->pressed)
        turning = is_on_knob && area->button == BUTTON_LEFT ? seen->pane : VOLUME_PANE;
    if (!area->held)
        return is_on_knob && area->wheel == 0;
    if (turning == seen->pane && (area->dragged.x != 0 || area->dragged.y != 0))
        turn_with_pointer(app, area, seen);
    return turning == seen->pane;
}

/* ---- The pointer ----------------------------------------------------------------------------- */

static const double ZOOM_PER_NOTCH = 1.2, ZOOM_PER_POINT = 1.008;

/* Where no layer is grey, it is the chosen channel's contrast. */
static void drag_window(viewer *app, point drag) {
    const bool is_grey = session_grey_layer(app->session) >= 0;
    if (!is_grey && volume_of(app)->info.content != VXM_CONTENT_SCALAR)
        return;
    const double *range = is_grey ? session_slice_window(app->session) : layer_of(app)->range;
    const double *usual = is_grey ? app->session->slices.usual_window : volume_of(app)->usual_range;
    const double widest = 4 * (usual[1] - usual[0]);
    const double width = clamp((range[1] - range[0]) * exp(drag.x / 100), 1e-4 * widest, widest);
    const double level = range[0] + (range[1] - range[0]) * (0.5 + drag.y / 200);
    const double dragged[2] = {round_to_precision(level - width / 2, width / 1000),
                               round_to_precision(level + width / 2, width / 1000)};
    char text[80];
    snprintf(text, sizeof text, "%.17g,%.17g", dragged[0], dragged[1]);
    if (is_grey)
        session_set_slice_window(app->session, dragged);
    else
        session_set(app->session, "range", text, NULL);
    viewer_set_status(app, "Window %.5g, level %.5g%s", width, level,
                      is_grey ? ". Right-click to reset." : "");
}

void slice_pane_scroll(viewer *app, int slice, double planes) {
    const slice_place place = session_slice_place(app->session, slice);
    session_set_slice_depth(app->session, slice, place.depth + planes * place.step);
}

static void follow_wheel(viewer *app, const ui_area *area, int slice) {
    const point middle = point_in(area->box, 0.5, 0.5);
    if (app->input.modifiers & GLFW_MOD_CONTROL) {
        session_zoom_slice(app->session, slice, pow(ZOOM_PER_NOTCH, area->wheel),
                           (area->pointer.x - middle.x) / area->box.height,
                           (area->pointer.y - middle.y) / area->box.height);
        return;
    }
    double notches;
    slices[slice].wheel = modf(slices[slice].wheel + area->wheel, &notches);
    slice_pane_scroll(app, slice, notches * (app->input.modifiers & GLFW_MOD_SHIFT ? 10 : 1));
}

static void steer(viewer *app, const ui_area *area, const lens *seen) {
    const point drag = area->dragged;
    const int slice = seen->pane, modifiers = app->input.modifiers;
    const bool moves = drag.x != 0 || drag.y != 0, is_placing = app->session->measuring.is_placing;
    if (area->wheel != 0)
        follow_wheel(app, area, slice);
    if (area->button == BUTTON_RIGHT && area->clicked)
        session_set_slice_window(app->session, NULL);
    if (!area->held)
        return;
    if (area->button == BUTTON_RIGHT) {
        if (moves)
            drag_window(app, drag);
    } else if (area->button == BUTTON_LEFT && modifiers & GLFW_MOD_CONTROL) {
        session_zoom_slice(app->session, slice, pow(ZOOM_PER_POINT, -drag.y), 0, 0);
    } else if (area->button == BUTTON_MIDDLE || modifiers & GLFW_MOD_SHIFT) {
        session_pan_slice(app->session, slice, drag.x / area->box.height,
                          drag.y / area->box.height);
    } else if (!is_placing) {
        session_move_crosshair(
            app->session, lens_unproject(seen, area->pointer, session_crosshair(app->session)));
    }
}

void slice_pane_draw(viewer *app, int slice, rect box) {
    int viewport[4];
    window_viewport(&app->window, box, viewport);
    session_resize_slice(app->session, slice, viewport[2], viewport[3]);
    char id[16];
    snprintf(id, sizeof id, "slice %d", slice);
    ui_begin_pane(id, box, (point){0, 0}, false);
    const ui_area area = ui_claim("slice", box.width, box.height);
    trace_place("slice", slice, box);
    const lens seen = lens_of(app, slice, box);
    draw_picture(app, &seen);
    draw_captions(app, &seen);
    bool is_taken = enlarge_button_draw(app, &area, slice);
    is_taken = is_taken || annotating_follow(app, &area, &seen);
    if (crosshair_draw(app, &area, &seen, !is_taken) || is_taken)
        ui_show_hand();
    else
        steer(app, &area, &seen);
    if (area.hovered || area.held) {
        app->probe = lens_unproject(&seen, area.pointer, vec3_of(seen.camera.target));
        app->has_probe = app->points_at_slice = true;
    }
    ui_end_pane();
}
