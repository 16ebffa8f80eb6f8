/* Three slices through the crosshair, square to the world's axes, in grey. */
#include "viewer/base/trace.h"
#include "viewer/panel/panel.h"
#include "viewer/ui/widgets.h"

enum { MARGIN = 8, MOST_PIXELS = 512 };

/* Across which world axis a slice is, and which axes run to its right and upward. */
typedef struct {
    const char *title;
    int normal, right, up;
    double rightward; /* -1 where the axis runs to the left */
} orientation;

/* Anatomy is shown as radiologists see it: from the feet, from the front and from the left. */
static const orientation ANATOMICAL[3] = {
    {"Axial", 2, 0, 1, -1}, {"Coronal", 1, 0, 2, -1}, {"Sagittal", 0, 1, 2, -1}};

/* By the scene's up axis, so that the slices stand as the volume does. */
static const orientation PLAIN[3][3] = {
    [VXM_AXIS_X] = {{"YZ", 0, 1, 2, 1}, {"YX", 2, 1, 0, 1}, {"ZX", 1, 2, 0, 1}},
    [VXM_AXIS_Y] = {{"ZX", 1, 2, 0, 1}, {"ZY", 0, 2, 1, 1}, {"XY", 2, 0, 1, 1}},
    [VXM_AXIS_Z] = {{"XY", 2, 0, 1, 1}, {"XZ", 1, 0, 2, 1}, {"YZ", 0, 1, 2, 1}},
};

/* Where a slice lies: its top left corner, and the ways from there across all of it and down. */
typedef struct {
    vector corner, across, down;
    int pixels[2];
} sheet;

static struct {
    unsigned volume_number;
    sheet sampled;
    double range[2];
    double *values;
    texture picture;
} slices[3];

void slices_free(void) {
    for (int i = 0; i < COUNT_OF(slices); i++) {
        free(slices[i].values);
        texture_free(&slices[i].picture);
    }
}

static vector point_on(const sheet *plane, double across, double down) {
    return moved(moved(plane->corner, plane->across, across), plane->down, down);
}

/* How far the box reaches from its centre along each world axis. */
static vector reach_of(const vxm_volume_info *info) {
    vector reach = {0};
    for (int i = 0; i < 9; i++)
        reach.at[i / 3] += fabs(info->affine[i / 3 * 4 + i % 3]) * info->dims[i % 3] / 2;
    return reach;
}

static sheet lay_sheet(const viewer *app, const orientation *way, rect box) {
    const vxm_volume_info *info = document_of(app)->info;
    const vector reach = reach_of(info);
    const double per_point =
        2 * fmax(reach.at[way->right] / box.width, reach.at[way->up] / box.height);
    const double fineness = fmin(app->window.scale, MOST_PIXELS / fmax(box.width, box.height));
    sheet plane = {box_centre(info),
                   along_axis(way->right, way->rightward * per_point * box.width),
                   along_axis(way->up, -per_point * box.height),
                   {(int)ceil(box.width * fineness), (int)ceil(box.height * fineness)}};
    plane.corner = point_on(&plane, -0.5, -0.5);
    plane.corner.at[way->normal] = app->crosshair.at[way->normal];
    return plane;
}

static void sample(const vxm_volume *volume, const sheet *plane, double *values) {
    const vxm_volume_info *info = vxm_volume_describe(volume);
    const int *pixels = plane->pixels;
    const vector start = index_of(info, plane->corner);
    const sheet grid = {start,
                        moved(index_of(info, point_on(plane, 1, 0)), start, -1),
                        moved(index_of(info, point_on(plane, 0, 1)), start, -1),
                        {0}};
    for (int y = 0; y < pixels[1]; y++)
        for (int x = 0; x < pixels[0]; x++) {
            const vector at = point_on(&grid, (x + 0.5) / pixels[0], (y + 0.5) / pixels[1]);
            *values++ = vxm_volume_value(volume, nearest_voxel(at.at[0]), nearest_voxel(at.at[1]),
                                         nearest_voxel(at.at[2]));
        }
}

static void update_picture(const viewer *app, int index, const sheet *plane) {
    const bool resample = slices[index].volume_number != app->volume_number ||
                          !same_bytes(plane, &slices[index].sampled, sizeof *plane);
    if (resample) {
        if (!slices[index].values)
            slices[index].values = allocate(sizeof(double) * (MOST_PIXELS + 1) * (MOST_PIXELS + 1));
        slices[index].volume_number = app->volume_number;
        slices[index].sampled = *plane;
        sample(document_at_hand(document_of(app))->volume, plane, slices[index].values);
    }
    if (resample || !same_bytes(slices[index].range, app->slice_range, sizeof app->slice_range)) {
        memcpy(slices[index].range, app->slice_range, sizeof app->slice_range);
        texture_upload_grey(&slices[index].picture, plane->pixels, slices[index].values,
                            app->slice_range);
    }
}

/* The way along a world axis that crosses one layer of voxels. */
static double layer_along(const vxm_volume_info *info, int axis) {
    const vector centre = box_centre(info);
    const vector step = moved(index_of(info, moved(centre, along_axis(axis, info->spacing[0]), 1)),
                              index_of(info, centre), -1);
    return info->spacing[0] / fmax(fabs(step.at[0]), fmax(fabs(step.at[1]), fabs(step.at[2])));
}

static void move_crosshair(viewer *app, vector wanted) {
    const vxm_volume_info *info = document_of(app)->info;
    const vector centre = box_centre(info), reach = scaled(reach_of(info), 1 - 1e-6);
    for (int i = 0; i < 3; i++)
        app->crosshair.at[i] =
            within(wanted.at[i], centre.at[i] - reach.at[i], centre.at[i] + reach.at[i]);
}

static void drag_window(viewer *app, point drag) {
    const double *usual = document_of(app)->usual_range, widest = 4 * (usual[1] - usual[0]);
    double *range = app->slice_range;
    const double width = within((range[1] - range[0]) * exp(drag.x / 100), 1e-4 * widest, widest);
    const double level = range[0] + (range[1] - range[0]) * (0.5 + drag.y / 200);
    range[0] = level - width / 2;
    range[1] = level + width / 2;
    viewer_set_status(app, "Slices: window %.5g, level %.5g. Right-click to reset.", width, level);
}

static void follow_pointer(viewer *app, const ui_area *area, const orientation *way,
                           const sheet *plane) {
    const vector under = point_on(plane, (area->pointer.x - area->box.x) / area->box.width,
                                  (area->pointer.y - area->box.y) / area->box.height);
    if (area->held && area->button == BUTTON_LEFT)
        move_crosshair(app, under);
    else if (area->dragged.x != 0 || area->dragged.y != 0)
        drag_window(app, area->dragged);
    if (area->clicked && area->button != BUTTON_LEFT)
        memcpy(app->slice_range, document_of(app)->usual_range, sizeof app->slice_range);
    const double layer = layer_along(document_of(app)->info, way->normal);
    if (area->wheel != 0)
        move_crosshair(app, moved(app->crosshair, along_axis(way->normal, layer), area->wheel));
    viewer_probe(app, under);
    app->shows_crosshair = true;
}

static void write_shadowed(point at, point anchor, color ink, const char *text) {
    const double width = ui_text_width(text), height = 15;
    const rect words = {at.x - anchor.x * width, at.y - anchor.y * height, width, height};
    ui_fill(inset(words, -3, -1), 0x000000a0, 3);
    ui_write(at, anchor, ink, false, text);
}

static void draw_marks(const viewer *app, const orientation *way, const sheet *plane, rect box) {
    const vector from_corner = moved(app->crosshair, plane->corner, -1);
    const double across = from_corner.at[way->right] / plane->across.at[way->right];
    const double down = from_corner.at[way->up] / plane->down.at[way->up];
    const double alpha = app->shows_crosshair ? 0.8 : 0.35;
    ui_fill((rect){floor(point_in(box, across, 0).x), box.y, 1, box.height},
            faded(AXIS_COLORS[way->up], alpha), 0);
    ui_fill((rect){box.x, floor(point_in(box, 0, down).y), box.width, 1},
            faded(AXIS_COLORS[way->right], alpha), 0);

    const vxm_volume_info *info = document_of(app)->info;
    const rect inner = inset(box, 7, 5);
    const double depth = app->crosshair.at[way->normal];
    char place[64];
    snprintf(place, sizeof place, "%c = %.4g %s", 'x' + way->normal, depth, info->unit);
    write_shadowed(point_in(inner, 0, 0), TOP_LEFT, COLOR_TEXT, way->title);
    write_shadowed(point_in(inner, 0, 1), (point){0, 1}, COLOR_MUTED, place);
    write_shadowed(shifted(point_in(inner, 0.5, 0), 5, 0), TOP_LEFT, AXIS_COLORS[way->up],
                   axis_name(info, way->up, true));
    write_shadowed(point_in(inner, 1, 0.5), (point){1, 1.2}, AXIS_COLORS[way->right],
                   axis_name(info, way->right, way->rightward > 0));
}

void slices_draw(viewer *app, rect box) {
    const orientation *ways =
        document_of(app)->info->anatomical ? ANATOMICAL : PLAIN[app->scene.up];
    ui_area areas[3];
    ui_begin_pane("slices", box, (point){MARGIN, 0}, false);
    for (int i = 0; i < 3; i++) {
        areas[i] = ui_claim(ways[i].title, box.width - 2 * MARGIN, floor((box.height - 10) / 3));
        trace_place("slice", i, areas[i].box);
        const sheet plane = lay_sheet(app, &ways[i], areas[i].box);
        if (areas[i].hovered || areas[i].held)
            follow_pointer(app, &areas[i], &ways[i], &plane);
    }
    for (int i = 0; i < 3; i++) {
        const sheet plane = lay_sheet(app, &ways[i], areas[i].box);
        update_picture(app, i, &plane);
        ui_picture(areas[i].box, slices[i].picture.name);
        draw_marks(app, &ways[i], &plane, areas[i].box);
    }
    ui_end_pane();
}
