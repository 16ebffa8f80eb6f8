#include "viewer/panel/fields.h"

#include "viewer/state/settings.h"
#include "viewer/ui/widgets.h"

enum { MOST_NUMBERS = 6 };

/* Past this span a slider would be too coarse, and a number is dragged instead. */
static const double WIDEST_SLIDER = 1e5;

static const void *field_in(const viewer *app, const vxm_setting *setting) {
    return (const char *)parameters_in(app, setting) + setting->offset;
}

static void write_numbers(const double *numbers, int count, char text[FIELD_TEXT_SIZE]) {
    for (int i = 0, used = 0; i < count; i++)
        used += snprintf(text + used, FIELD_TEXT_SIZE - used, "%s%.17g", i ? "," : "", numbers[i]);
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
                         char text[FIELD_TEXT_SIZE]) {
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
            ui_same_line(FIELD_GAP);
        changed |= intervals ? edit_interval(setting, i / 2, width, &numbers[i])
                             : edit_number(app, setting, (width + FIELD_GAP) / count - FIELD_GAP,
                                           &numbers[i]);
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
                        char text[FIELD_TEXT_SIZE]) {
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
    snprintf(text, FIELD_TEXT_SIZE, "%s", choices[chosen]);
    return chosen != before;
}

static bool edit_switch(const viewer *app, const vxm_setting *setting, char text[FIELD_TEXT_SIZE]) {
    bool on = same_text(setting->name, "fit") ? app->framed : *(const bool *)field_in(app, setting);
    const bool changed = ui_checkbox("##switch", &on);
    snprintf(text, FIELD_TEXT_SIZE, "%s", on ? "on" : "off");
    return changed;
}

static bool edit_color(const viewer *app, const vxm_setting *setting, double width,
                       char text[FIELD_TEXT_SIZE]) {
    double rgba[4];
    memcpy(rgba, field_in(app, setting), sizeof rgba);
    const bool changed = ui_color_field("color", width, rgba);
    snprintf(text, FIELD_TEXT_SIZE, "#%08x", color_of(rgba, rgba[3]));
    return changed;
}

/* Reading a file again is slow, so this takes a click or Enter where the scene takes a drag. */
static bool edit_as_text(const viewer *app, const vxm_setting *setting, double width,
                         char text[FIELD_TEXT_SIZE]) {
    const bool counts = setting->kind == VXM_KIND_INTEGER && same_text(setting->default_text, "0");
    const double side = ui_field_height();
    vxm_setting_format(setting, parameters_in(app, setting), text, FIELD_TEXT_SIZE);
    bool changed = ui_text_field("text", counts ? width - 2 * (side + FIELD_GAP) : width, text,
                                 FIELD_TEXT_SIZE);
    for (int step = -1; counts && step <= 1; step += 2) {
        const double next = (double)*(const int *)field_in(app, setting) + step;
        ui_same_line(FIELD_GAP);
        if (ui_button(step < 0 ? "−" : "+", side, COLOR_FIELD) && next >= setting->min) {
            write_numbers(&next, 1, text);
            changed = true;
        }
    }
    return changed;
}

bool field_edit(const viewer *app, const vxm_setting *setting, double width,
                char text[FIELD_TEXT_SIZE]) {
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
