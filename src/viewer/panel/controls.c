/* A control for each row of the settings table. Every edit becomes text, as if typed after the
 * setting's flag, so the library checks it. */
#include <ctype.h>

#include "viewer/command_line.h"
#include "viewer/opening.h"
#include "viewer/panel/editor.h"
#include "viewer/panel/panel.h"
#include "viewer/trace.h"
#include "viewer/ui/widgets.h"
#include "viewer/view/view.h"

enum { MOST_NUMBERS = 6, MOST_SECTIONS = 64, TEXT_SIZE = 256, RESET_WIDTH = 22, GAP = 4 };

/* Past this span a slider would be too coarse, and a number is dragged instead. */
static const double WIDEST_SLIDER = 1e5;

static const void *parameters_in(const viewer *app, const vxm_setting *setting) {
    return setting->group == VXM_GROUP_READ    ? (const void *)&document_of(app)->read
           : setting->group == VXM_GROUP_SCENE ? (const void *)&app->scene
                                               : (const void *)&app->machine;
}

static const void *field_in(const viewer *app, const vxm_setting *setting) {
    return (const char *)parameters_in(app, setting) + setting->offset;
}

static void apply(viewer *app, const vxm_setting *setting, const char *text) {
    vxm_read_options read = document_of(app)->read;
    vxm_renderer_options machine = app->machine;
    vxm_report report = {0};
    const bool reads = setting->group == VXM_GROUP_READ;
    if (setting->group == VXM_GROUP_SCENE)
        viewer_set(app, setting->name, text);
    else if (vxm_setting_parse(setting, reads ? (void *)&read : &machine, text, &report) != VXM_OK)
        viewer_show_error(app, report.message);
    else if (reads)
        open_again(app, &read);
    else
        change_machine(app, &machine);
}

static void write_numbers(const double *numbers, int count, char text[TEXT_SIZE]) {
    for (int i = 0, used = 0; i < count; i++)
        used += snprintf(text + used, TEXT_SIZE - used, "%s%.17g", i ? "," : "", numbers[i]);
}

/* A value of the data, a place in the world and an angle each have a pace of their own. */
static double drag_speed(const viewer *app, const vxm_setting *setting, double value) {
    const char *hint = setting->hint;
    if (same_text(hint, "VALUE") || same_text(hint, "LO,HI"))
        return (app->scene.range[1] - app->scene.range[0]) / 400;
    if (same_text(hint, "X,Y,Z"))
        return box_radius(document_of(app)->info) / app->scene.zoom / 300;
    if (same_text(hint, "DEGREES") || setting->kind == VXM_KIND_INTEGER)
        return 0.4;
    return fmax(fabs(value), 1e-3) / 150;
}

static bool edit_number(const viewer *app, const vxm_setting *setting, double width,
                        double *value) {
    const double limits[2] = {setting->min, setting->max}, span = limits[1] - limits[0];
    const bool whole = setting->kind == VXM_KIND_INTEGER;
    if (span <= WIDEST_SLIDER) {
        const bool logarithmic = limits[0] >= 0 && span > 8;
        const char *format = whole || (!logarithmic && span > 100) ? "%.0f" : "%.2f";
        return ui_slider("value", width, value, limits, format, logarithmic);
    }
    if (!ui_number("value", width, value, drag_speed(app, setting, *value),
                   whole                 ? "%.0f"
                   : setting->count == 3 ? "%.4g"
                                         : "%.6g"))
        return false;
    *value = within(*value, limits[0], limits[1]);
    return true;
}

static bool edit_interval(const vxm_setting *setting, int index, double width, double *interval) {
    const ui_area area = ui_claim("interval", width, ui_field_height());
    ui_fill(area.box, COLOR_FIELD, 5);
    const bool changed = interval_bar(&area, (double[2]){setting->min, setting->max}, interval);
    char text[64];
    snprintf(text, sizeof text, "%.1s   %.2f – %.2f", &"xyz"[index], interval[0], interval[1]);
    ui_write(point_in(area.box, 0.5, 0.5), CENTRE, COLOR_TEXT, false, text);
    return changed;
}

static bool edit_numbers(const viewer *app, const vxm_setting *setting, double width,
                         char text[TEXT_SIZE]) {
    const void *field = field_in(app, setting);
    const int count = setting->count;
    double numbers[MOST_NUMBERS];
    for (int i = 0; i < count; i++)
        numbers[i] = setting->kind == VXM_KIND_INTEGER ? ((const int *)field)[i]
                                                       : ((const double *)field)[i];
    const bool intervals = count == 6 && setting->max - setting->min <= WIDEST_SLIDER;
    bool changed = false;
    for (int i = 0; i < count; i += 1 + intervals) {
        ui_begin_scope("part", i);
        if (i > 0 && intervals)
            field_label("");
        else if (i > 0)
            ui_same_line(GAP);
        changed |= intervals ? edit_interval(setting, i / 2, width, &numbers[i])
                             : edit_number(app, setting, (width + GAP) / count - GAP, &numbers[i]);
        ui_end_scope();
    }
    write_numbers(numbers, count, text);
    return changed;
}

/* How many of the choices fit side by side. */
static int choices_in_row(const char *const *choices, double width) {
    int count = 0;
    while (choices[count] && (width -= ui_text_width(choices[count]) + 10) >= 0)
        count++;
    return count;
}

/* Buttons take one click where a list takes two, so they are used if two rows hold them. */
static bool edit_choice(const viewer *app, const vxm_setting *setting, double width,
                        char text[TEXT_SIZE]) {
    const char *const *choices = setting->choices;
    const int before = *(const int *)field_in(app, setting), first = choices_in_row(choices, width);
    const int second = choices_in_row(choices + first, width);
    int chosen = before, in_second = before - first;
    if (choices[first + second])
        ui_dropdown("choice", width, choices, &chosen);
    else
        segments(choices, first, width, &chosen);
    if (second > 0 && !choices[first + second]) {
        field_label("");
        if (segments(choices + first, second, width, &in_second))
            chosen = first + in_second;
    }
    snprintf(text, TEXT_SIZE, "%s", choices[chosen]);
    return chosen != before;
}

static bool edit_switch(const viewer *app, const vxm_setting *setting, char text[TEXT_SIZE]) {
    bool on = same_text(setting->name, "fit") ? app->framed : *(const bool *)field_in(app, setting);
    const bool changed = ui_checkbox("##switch", &on);
    snprintf(text, TEXT_SIZE, "%s", on ? "on" : "off");
    return changed;
}

static bool edit_color(const viewer *app, const vxm_setting *setting, double width,
                       char text[TEXT_SIZE]) {
    double rgba[4];
    memcpy(rgba, field_in(app, setting), sizeof rgba);
    const bool changed = ui_color_field("color", width, rgba);
    snprintf(text, TEXT_SIZE, "#%08x", color_of(rgba, rgba[3]));
    return changed;
}

/* Reading a file again is slow, so this takes a click or Enter where the scene takes a drag. */
static bool edit_as_text(const viewer *app, const vxm_setting *setting, double width,
                         char text[TEXT_SIZE]) {
    const bool counts = setting->kind == VXM_KIND_INTEGER && same_text(setting->default_text, "0");
    const double side = ui_field_height();
    vxm_setting_format(setting, parameters_in(app, setting), text, TEXT_SIZE);
    bool changed =
        ui_text_field("text", counts ? width - 2 * (side + GAP) : width, text, TEXT_SIZE);
    for (int step = -1; counts && step <= 1; step += 2) {
        const double next = (double)*(const int *)field_in(app, setting) + step;
        ui_same_line(GAP);
        if (ui_button(step < 0 ? "−" : "+", side, COLOR_FIELD) && next >= setting->min) {
            write_numbers(&next, 1, text);
            changed = true;
        }
    }
    return changed;
}

static bool edit(const viewer *app, const vxm_setting *setting, double width,
                 char text[TEXT_SIZE]) {
    const bool numeric = setting->kind == VXM_KIND_NUMBER || setting->kind == VXM_KIND_INTEGER;
    if (setting->kind == VXM_KIND_SWITCH)
        return edit_switch(app, setting, text);
    if (setting->kind == VXM_KIND_CHOICE)
        return edit_choice(app, setting, width, text);
    if (setting->kind == VXM_KIND_COLOR)
        return edit_color(app, setting, width, text);
    if (numeric && setting->group == VXM_GROUP_SCENE && setting->count <= MOST_NUMBERS &&
        !isnan(setting->kind == VXM_KIND_NUMBER ? *(const double *)field_in(app, setting) : 0))
        return edit_numbers(app, setting, width, text);
    return edit_as_text(app, setting, width, text);
}

static void draw_planes(viewer *app, double width) {
    vxm_clip_planes *clip = &app->scene.clip;
    ui_begin_disabled(clip->count == VXM_MAX_CLIP_PLANES);
    if (ui_button("Add a plane", width, COLOR_FIELD))
        add_clip_plane(app);
    trace_place("Add a plane", -1, ui_last_box());
    ui_end_disabled();
    for (int i = 0; i < clip->count; i++) {
        char name[32];
        snprintf(name, sizeof name, "   Plane %d", i + 1);
        ui_begin_scope("plane", i);
        field_label(name);
        if (ui_button("Flip", (width - GAP) / 2, COLOR_FIELD))
            for (int k = 0; k < 4; k++)
                clip->planes[i][k] = 0 - clip->planes[i][k];
        ui_same_line(GAP);
        if (ui_button("Remove", (width - GAP) / 2, COLOR_FIELD))
            memmove(clip->planes + i, clip->planes + i + 1,
                    (size_t)(--clip->count - i) * sizeof *clip->planes);
        ui_end_scope();
    }
}

static bool is_default(const viewer *app, const vxm_setting *setting) {
    static vxm_scene usual;
    if (!usual.struct_size)
        usual = vxm_default_scene();
    char now[TEXT_SIZE], at_first[TEXT_SIZE];
    vxm_setting_format(setting, parameters_in(app, setting), now, sizeof now);
    if (setting->group != VXM_GROUP_SCENE)
        return same_text(now, setting->default_text);
    vxm_setting_format(setting, &usual, at_first, sizeof at_first);
    return same_text(now, at_first);
}

static void draw_label(const vxm_setting *setting) {
    char label[64];
    COPY_TEXT(label, setting->name);
    for (char *dash; (dash = strchr(label, '-'));)
        *dash = ' ';
    *label = (char)toupper((unsigned char)*label);
    field_label(label);
    ui_tooltip("--%s: %s", setting->name, setting->help);
}

static void draw_control(viewer *app, const vxm_setting *setting) {
    char text[TEXT_SIZE];
    draw_label(setting);
    const double width = ui_width_left() - RESET_WIDTH;
    if (setting->kind == VXM_KIND_PLANES)
        draw_planes(app, width);
    else if (edit(app, setting, width, text))
        apply(app, setting, text);
    trace_place(setting->name, -1, ui_last_box());
    if (setting->kind == VXM_KIND_SWITCH || setting->kind == VXM_KIND_PLANES ||
        (setting->kind == VXM_KIND_CHOICE && setting->group == VXM_GROUP_SCENE) ||
        is_default(app, setting))
        return;
    ui_same_line(1);
    const ui_area reset = ui_claim("reset", RESET_WIDTH - 1, ui_field_height());
    ui_tooltip("Back to %s", setting->default_text);
    ui_write(point_in(reset.box, 0.5, 0.5), CENTRE, reset.hovered ? COLOR_ACCENT : COLOR_MUTED,
             false, "↺");
    if (reset.clicked)
        apply(app, setting, setting->default_text);
}

/* The scene has the view's size. The one for saving is in the dialog that saves. */
static void draw_setting(viewer *app, const vxm_setting *setting) {
    ui_begin_scope(setting->name, 0);
    if (setting->kind == VXM_KIND_TRANSFER)
        editor_draw(app);
    else if (!same_text(setting->name, "size"))
        draw_control(app, setting);
    ui_end_scope();
}

/* The transfer function comes first, then the rest of the scene, then the file and the machine. */
static int rank_of(const vxm_setting *setting) {
    if (same_text(setting->section, vxm_setting_find("tf")->section))
        return 0;
    return setting->group == VXM_GROUP_SCENE ? 1 + same_text(setting->section, "Image") : 3;
}

static void draw_rank(viewer *app, int rank) {
    static bool toggled[MOST_SECTIONS];
    const char *title = "";
    bool open = false;
    for (size_t i = 0, number = 0; vxm_setting_at(i); i++) {
        const vxm_setting *setting = vxm_setting_at(i);
        const bool begins = !same_text(title, setting->section);
        title = setting->section;
        number += begins;
        if (rank_of(setting) != rank)
            continue;
        if (begins) {
            const bool open_at_first = rank == 0 || same_text(title, "Sampling");
            open = toggled[number % MOST_SECTIONS] != open_at_first;
            toggled[number % MOST_SECTIONS] = section(title, &open) != open_at_first;
        }
        if (open)
            draw_setting(app, setting);
    }
    if (rank == 0 && open)
        gradient_editor_draw(app);
}

void controls_draw(viewer *app, rect box) {
    ui_begin_pane("controls", box, (point){12, 0}, true);
    for (int rank = 0; rank < 4; rank++)
        draw_rank(app, rank);
    ui_end_pane();
}
