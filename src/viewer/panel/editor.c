#include "viewer/panel/editor.h"

#include "viewer/base/trace.h"
#include "viewer/panel/curve.h"
#include "viewer/panel/palette.h"
#include "viewer/panel/presets.h"
#include "viewer/ui/widgets.h"

enum { PLOT_HEIGHT = 168, GRADIENT_HEIGHT = 84, WINDOW_HEIGHT = 28, COLUMNS = 100 };

/* The value of the data at a place, from 0 to 1, across the scene's range. */
static double value_at(const vxm_scene *scene, double place) {
    const double *range = scene->range;
    if (scene->log_scale)
        return range[0] * pow(range[1] / range[0], place);
    return range[0] + (range[1] - range[0]) * place;
}

/* `edges` are the values between the columns, whose heights are logarithmic. */
static void draw_histogram(const histogram *counted, const double edges[COLUMNS + 1], rect plot) {
    double heights[COLUMNS], highest = 1;
    for (int i = 0; i < COLUMNS; i++) {
        heights[i] = counted ? log1p(histogram_between(counted, edges[i], edges[i + 1])) : 0;
        highest = fmax(highest, heights[i]);
    }
    for (int i = 0; i < COLUMNS; i++) {
        const double height = plot.height * heights[i] / highest;
        ui_fill((rect){plot.x + plot.width * i / COLUMNS, plot.y + plot.height - height,
                       plot.width / COLUMNS, height},
                0x465064ff, 0);
    }
}

static void write_number(point at, point anchor, double number) {
    char text[32];
    snprintf(text, sizeof text, "%.5g", number);
    ui_write(at, anchor, COLOR_MUTED, false, text);
}

static void draw_axis(const vxm_scene *scene) {
    const rect line = inset(ui_claim("axis", ui_width_left(), 14).box, 8, 0);
    for (int i = 0; i <= 2; i++)
        write_number(point_in(line, i / 2.0, 0), (point){i / 2.0, 0}, value_at(scene, i / 2.0));
}

static void write_reading(rect plot, const char *what, double x, const char *of, double opacity) {
    char text[96];
    snprintf(text, sizeof text, "%s %.5g, %s %.3g", what, x, of, opacity);
    ui_fill((rect){plot.x, plot.y - 3, ui_text_width(text) + 12, 21}, faded(COLOR_WELL, 0.85), 4);
    ui_write(shifted(point_in(plot, 0, 0), 6, 0), TOP_LEFT, COLOR_TEXT, false, text);
}

static bool edit_opacity(viewer *app) {
    const ui_area area = ui_claim("opacity", ui_width_left(), PLOT_HEIGHT);
    const rect plot = plot_in(area.box);
    trace_place("plot", -1, plot);
    double edges[COLUMNS + 1];
    for (int i = 0; i <= COLUMNS; i++)
        edges[i] = value_at(&app->scene, (double)i / COLUMNS);
    ui_fill(area.box, COLOR_WELL, 6);
    draw_histogram(app->histogram, edges, plot);

    const curve opacity = opacity_curve(&app->scene.transfer);
    int touched;
    const bool changed = curve_edit(&opacity, &area, &touched);
    if (touched >= 0) {
        const vxm_opacity_point *at = &opacity.points[touched];
        const double place = (at->x - opacity.span[0]) / (opacity.span[1] - opacity.span[0]);
        write_reading(plot, "value", value_at(&app->scene, place), "opacity", at->opacity);
    } else if (area.hovered) {
        ui_write(point_in(plot, 0.5, 0), (point){0.5, 0}, COLOR_MUTED, false,
                 "Click to add, right-click to delete");
    }
    return changed;
}

/* Ignores a range that the library would refuse. */
static void set_range(viewer *app, double low, double high) {
    vxm_scene wanted = app->scene;
    wanted.range[0] = low;
    wanted.range[1] = high;
    if (vxm_scene_resolve(&wanted, document_of(app)->volume, NULL) == VXM_OK)
        app->scene = wanted;
}

/* The bar spans the data, and the window too where that is wider. */
static void edit_window_bar(viewer *app) {
    static double limits[2];
    const vxm_volume_info *info = document_of(app)->info;
    double *range = app->scene.range;
    const ui_area area = ui_claim("window", ui_width_left(), WINDOW_HEIGHT);
    ui_tooltip("The window within all the values. Drag its ends or its middle.");
    trace_place("window", -1, area.box);
    if (!area.held) {
        limits[0] = fmin(info->min, range[0]);
        limits[1] = fmax(info->max, range[1]);
    }
    double edges[COLUMNS + 1];
    for (int i = 0; i <= COLUMNS; i++)
        edges[i] = limits[0] + (limits[1] - limits[0]) * i / COLUMNS;
    ui_fill(area.box, COLOR_WELL, 5);
    draw_histogram(app->histogram, edges, inset(area.box, 3, 2));
    double wanted[2] = {range[0], range[1]};
    if (interval_bar(&area, limits, wanted))
        set_range(app, app->scene.log_scale && wanted[0] <= 0 ? range[0] : wanted[0], wanted[1]);
}

static void edit_window_numbers(viewer *app) {
    const double *range = app->scene.range;
    double width = range[1] - range[0], level = range[0] + width / 2;
    const double speed = width / 300;
    field_label("Window, level");
    const double field = (ui_width_left() - RESET_WIDTH - FIELD_GAP) / 2;
    bool changed = ui_number("width", field, &width, speed, "%.6g");
    ui_same_line(FIELD_GAP);
    changed |= ui_number("level", field, &level, speed, "%.6g");
    if (changed)
        set_range(app, level - width / 2, level + width / 2);
}

static bool switch_gradient(vxm_scene *scene) {
    vxm_transfer *transfer = &scene->transfer;
    bool on = transfer->gradient_count > 0;
    field_label("Gradient opacity");
    ui_tooltip("Fades out the even insides, and keeps the edges");
    const bool changed = ui_checkbox("##gradient", &on);
    trace_place("gradient", -1, ui_last_box());
    if (changed) {
        const double steep = (scene->range[1] - scene->range[0]) / 10;
        transfer->gradient_count = on ? 2 : 0;
        transfer->gradients[0] = (vxm_opacity_point){0, 0, 0.5, 0};
        transfer->gradients[1] = (vxm_opacity_point){rounded(steep, steep / 10), 1, 0.5, 0};
    }
    return changed;
}

static bool edit_gradient(vxm_scene *scene) {
    static double steepest;
    vxm_transfer *transfer = &scene->transfer;
    const ui_area area = ui_claim("gradients", ui_width_left(), GRADIENT_HEIGHT);
    if (!area.held)
        steepest = fmax((scene->range[1] - scene->range[0]) / 4,
                        transfer->gradients[transfer->gradient_count - 1].x);
    const curve factor = {.name = "gradient",
                          .points = transfer->gradients,
                          .count = &transfer->gradient_count,
                          .capacity = VXM_MAX_GRADIENT_POINTS,
                          .span = {fmin(0, transfer->gradients[0].x), steepest}};
    ui_fill(area.box, COLOR_WELL, 6);
    write_number(point_in(plot_in(area.box), 1, 1), (point){1, 1}, steepest);
    int touched;
    const bool changed = curve_edit(&factor, &area, &touched);
    if (touched >= 0)
        write_reading(plot_in(area.box), "gradient", factor.points[touched].x, "factor",
                      factor.points[touched].opacity);
    return changed;
}

void editor_draw(viewer *app) {
    presets_draw(app, ui_width_left());
    bool changed = edit_opacity(app);
    changed |= palette_edit(&app->scene.transfer, ui_width_left());
    draw_axis(&app->scene);
    edit_window_bar(app);
    edit_window_numbers(app);
    if (changed)
        *app->transfer_name = '\0';
}

void gradient_editor_draw(viewer *app) {
    bool changed = switch_gradient(&app->scene);
    if (app->scene.transfer.gradient_count > 0)
        changed |= edit_gradient(&app->scene);
    if (changed)
        *app->transfer_name = '\0';
}
