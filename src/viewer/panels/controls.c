/* A control for each row of the settings table. Every edit becomes text, as if typed after the
 * setting's flag, so the library checks it. */
#include <ctype.h>

#include "viewer/handles.h"
#include "viewer/panels/panels.h"

/* ---- The field that suits a setting's kind and limits ---------------------------------------- */

enum { MAX_NUMBERS = 6, FIELD_TEXT_SIZE = VXM_PATH_SIZE };

/* Past this span a slider would be too coarse, and a number is dragged instead. */
static const double WIDEST_SLIDER = 1e5;

static setting_values shown; /* in this frame */

static const void *field_in(const vxm_setting *setting) {
    return (const char *)parameters_in(&shown, setting) + setting->offset;
}

static bool shows_at_once(const vxm_setting *setting) {
    return setting->group == VXM_GROUP_SCENE || setting->group == VXM_GROUP_LAYER;
}

static void write_numbers(const double *numbers, int count, char text[FIELD_TEXT_SIZE]) {
    for (int i = 0, used = 0; i < count; i++)
        used += snprintf(text + used, FIELD_TEXT_SIZE - used, "%s%.17g", i ? "," : "", numbers[i]);
}

/* A value of the data, a place in the world and an angle each have a pace of their own. */
static double drag_speed(const viewer *app, const vxm_setting *setting, double value) {
    const char *hint = setting->hint;
    if (strcmp(hint, "VALUE") == 0 || strcmp(hint, "LO,HI") == 0)
        return (layer_of(app)->range[1] - layer_of(app)->range[0]) / 400;
    if (strcmp(hint, "X,Y,Z") == 0 || is_listed(setting->name, "ground-level focus"))
        return view_of(app)->space.radius / view_of(app)->zoom / 300;
    if (strcmp(hint, "DEGREES") == 0 || setting->kind == VXM_KIND_INTEGER)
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
    *value = clamp(*value, limits[0], limits[1]);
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
    const void *field = field_in(setting);
    const int count = setting->count;
    double numbers[MAX_NUMBERS];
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
static bool edit_choice(const vxm_setting *setting, double width, char text[FIELD_TEXT_SIZE]) {
    const char *const *choices = setting->choices;
    const int before = *(const int *)field_in(setting), first = choices_in_row(choices, width);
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

static bool edit_switch(const vxm_setting *setting, char text[FIELD_TEXT_SIZE]) {
    bool on = *(const bool *)field_in(setting);
    const bool changed = ui_checkbox("##switch", &on);
    snprintf(text, FIELD_TEXT_SIZE, "%s", on ? "on" : "off");
    return changed;
}

static bool edit_color(const vxm_setting *setting, double width, char text[FIELD_TEXT_SIZE]) {
    double rgba[4];
    memcpy(rgba, field_in(setting), sizeof rgba);
    const bool changed = ui_color_field("color", width, rgba);
    snprintf(text, FIELD_TEXT_SIZE, "#%08x", color_of(rgba, rgba[3]));
    return changed;
}

/* Reading a file again is slow, so this takes a click or Enter where the scene takes a drag. */
static bool edit_as_text(const vxm_setting *setting, double width, char text[FIELD_TEXT_SIZE]) {
    const bool counts =
        setting->kind == VXM_KIND_INTEGER && strcmp(setting->default_text, "0") == 0;
    const double side = ui_field_height();
    vxm_setting_format(setting, parameters_in(&shown, setting), text, FIELD_TEXT_SIZE);
    bool changed = ui_text_field("text", counts ? width - 2 * (side + FIELD_GAP) : width, text,
                                 FIELD_TEXT_SIZE);
    for (int step = -1; counts && step <= 1; step += 2) {
        const double next = (double)*(const int *)field_in(setting) + step;
        ui_same_line(FIELD_GAP);
        if (ui_button(step < 0 ? "−" : "+", side, COLOR_FIELD) && next >= setting->min) {
            write_numbers(&next, 1, text);
            changed = true;
        }
    }
    return changed;
}

/* A list of the names, beside a field for anything else. */
static bool edit_name_or_text(const vxm_setting *setting, double width,
                              char text[FIELD_TEXT_SIZE]) {
    const double half = (width - FIELD_GAP) / 2;
    const bool is_typed = edit_as_text(setting, half, text);
    int chosen = -1;
    for (int i = 0; setting->choices[i]; i++)
        chosen = strcmp(setting->choices[i], text) == 0 ? i : chosen;
    ui_same_line(FIELD_GAP);
    if (!ui_dropdown("name", half, setting->choices, &chosen))
        return is_typed;
    snprintf(text, FIELD_TEXT_SIZE, "%s", setting->choices[chosen]);
    return true;
}

/* Returns whether it was edited. Then `text` is the new value. */
static bool field_edit(const viewer *app, const vxm_setting *setting, double width,
                       char text[FIELD_TEXT_SIZE]) {
    const bool numeric = setting->kind == VXM_KIND_NUMBER || setting->kind == VXM_KIND_INTEGER;
    if (setting->kind == VXM_KIND_SWITCH)
        return edit_switch(setting, text);
    if (setting->kind == VXM_KIND_CHOICE)
        return edit_choice(setting, width, text);
    if (setting->choices)
        return edit_name_or_text(setting, width, text);
    if (setting->kind == VXM_KIND_COLOR)
        return edit_color(setting, width, text);
    if (numeric && shows_at_once(setting) && setting->count <= MAX_NUMBERS &&
        !isnan(setting->kind == VXM_KIND_NUMBER ? *(const double *)field_in(setting) : 0))
        return edit_numbers(app, setting, width, text);
    return edit_as_text(setting, width, text);
}

/* ---- Rows and sections ----------------------------------------------------------------------- */

enum { MAX_SECTIONS = 64 };

/* Its normal, and where it lies: as a share of the box, and in the world. */
static bool edit_plane(const viewer *app, int index, double width, double plane[4]) {
    const view_space *space = &view_of(app)->space;
    double share = plane_share(space, plane), normal[3] = {plane[0], plane[1], plane[2]};
    field_label("   Normal");
    bool moved =
        numbers_in_row("normal", index, width, normal, 3, 0.005, "%.3g") && length3(normal) > 1e-6;
    if (moved)
        memcpy(plane, normal, sizeof normal);
    field_label("   Position");
    ui_tooltip("How far through the box it lies; and D, where Ax + By + Cz = D");
    double percent = 100 * share;
    if (ui_slider("share", 0.6 * width, &percent, (double[2]){0, 100}, "%.1f%%", false)) {
        share = percent / 100;
        moved = true;
    }
    trace_place("share", index, ui_last_box());
    if (moved)
        set_plane_share(space, share, plane);
    ui_same_line(FIELD_GAP);
    return numbers_in_row("offset", index, 0.4 * width - FIELD_GAP, &plane[3], 1,
                          length3(plane) * space->radius / 300, "%.5g") ||
           moved;
}

static void draw_planes(viewer *app, double width) {
    vxm_clip_planes *clip = &shown.scene.clip;
    ui_begin_disabled(clip->count == VXM_MAX_CLIP_PLANES);
    if (ui_button("Add a plane", width, COLOR_FIELD))
        add_clip_plane(app);
    trace_place("Add a plane", -1, ui_last_box());
    ui_end_disabled();
    for (int i = 0; i < clip->count; i++) {
        char name[32];
        snprintf(name, sizeof name, "Plane %d", i + 1);
        ui_begin_scope("plane", i);
        field_label(name);
        const bool flips = ui_button("Flip", (width - FIELD_GAP) / 2, COLOR_FIELD);
        for (int k = 0; flips && k < 4; k++)
            clip->planes[i][k] = 0 - clip->planes[i][k];
        ui_same_line(FIELD_GAP);
        const bool removes = ui_button("Remove", (width - FIELD_GAP) / 2, COLOR_FIELD);
        const bool moves = edit_plane(app, i, width, clip->planes[i]);
        if (removes)
            REMOVE(clip->planes, clip->count, i);
        if (flips || removes || moves)
            viewer_set_from(app, "clip", &shown.scene);
        ui_end_scope();
    }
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

static void trace_control(const vxm_setting *setting) {
    char flag[64];
    snprintf(flag, sizeof flag, "--%s", setting->name);
    trace_place(flag, -1, ui_last_box());
}

static void draw_control(viewer *app, const vxm_setting *setting) {
    char text[FIELD_TEXT_SIZE];
    draw_label(setting);
    const double width = ui_width_left() - RESET_WIDTH;
    if (setting->kind == VXM_KIND_PLANES)
        draw_planes(app, width);
    else if (field_edit(app, setting, width, text))
        viewer_set(app, setting->name, text);
    trace_control(setting);
    if (setting->kind == VXM_KIND_SWITCH || setting->kind == VXM_KIND_PLANES ||
        (setting->kind == VXM_KIND_CHOICE && shows_at_once(setting)) ||
        setting_is_default(app->session, &shown, setting))
        return;
    ui_same_line(1);
    const ui_area reset = ui_claim("reset", RESET_WIDTH - 1, ui_field_height());
    ui_tooltip("Back to %s", setting->default_text);
    ui_write(point_in(reset.box, 0.5, 0.5), CENTRE, reset.hovered ? COLOR_ACCENT : COLOR_MUTED,
             false, "↺");
    if (reset.clicked)
        viewer_set(app, setting->name, setting->default_text);
}

/* The scene has the view's size. The one for saving is in the dialog that saves. */
static void draw_setting(viewer *app, const vxm_setting *setting) {
    ui_begin_scope(setting->name, 0);
    if (setting->kind == VXM_KIND_TRANSFER)
        transfer_editor_draw(app);
    else if (strcmp(setting->name, "size") != 0)
        draw_control(app, setting);
    if (strcmp(setting->name, "dataset") == 0) {
        field_label("");
        if (button("Choose an array…", false, "Of those that this file holds"))
            COMMAND(app, session_list_arrays);
    }
    ui_end_scope();
}

/* Of a section, by its first setting. The transfer function comes first, then the rest of the
 * scene, then the file and the machine. */
static int rank_of(const vxm_setting *first) {
    if (strcmp(first->section, vxm_setting_find("tf")->section) == 0)
        return 0;
    return first->group == VXM_GROUP_SCENE ? 1 + (strcmp(first->section, "Image") == 0) : 3;
}

static bool is_unfolded(const char *title, bool at_first, bool *toggled) {
    bool open = *toggled != at_first;
    *toggled = section(title, &open) != at_first;
    return open;
}

/* The section that the table's row `first` begins. Labels take the transfer function's. */
static void draw_section(viewer *app, size_t first, bool *toggled) {
    const char *title = vxm_setting_at(first)->section;
    const bool has_transfer = rank_of(vxm_setting_at(first)) == 0;
    const bool has_labels = has_transfer && layer_of(app)->palette;
    if (!is_unfolded(has_labels ? "Labels" : title, has_transfer || strcmp(title, "Sampling") == 0,
                     toggled))
        return;
    if (has_labels) {
        labels_draw(app);
        return;
    }
    for (size_t i = first; vxm_setting_at(i) && strcmp(vxm_setting_at(i)->section, title) == 0; i++)
        draw_setting(app, vxm_setting_at(i));
    if (has_transfer)
        gradient_editor_draw(app);
}

static void draw_rank(viewer *app, int rank) {
    static bool toggled[MAX_SECTIONS];
    for (size_t i = 0, number = 0; vxm_setting_at(i); i++) {
        if (i > 0 && strcmp(vxm_setting_at(i - 1)->section, vxm_setting_at(i)->section) == 0)
            continue;
        if (rank_of(vxm_setting_at(i)) == rank)
            draw_section(app, i, &toggled[number % MAX_SECTIONS]);
        number++;
    }
}

/* Those that the other table lacks. */
static void draw_layer_settings(viewer *app) {
    for (size_t i = 0; vxm_layer_setting_at(i); i++)
        if (!vxm_setting_find(vxm_layer_setting_at(i)->name))
            draw_setting(app, vxm_layer_setting_at(i));
}

static void draw_scene(viewer *app) {
    static bool toggled[2];
    if (is_unfolded("Layers", true, &toggled[0]))
        layers_draw(app);
    session_settings(app->session, &shown);
    for (int rank = 0; rank < 4; rank++) {
        draw_rank(app, rank);
        if (rank == 0 && is_unfolded("This layer", false, &toggled[1]))
            draw_layer_settings(app);
    }
}

/* ---- Tabs ------------------------------------------------------------------------------------ */

enum { TAB_HEIGHT = 32, PADDING = 12 };

static const struct {
    const char *title;
    void (*draw)(viewer *app);
} TABS[] = {
    [TAB_SCENE] = {"Scene", draw_scene},
    [TAB_SLICES] = {"Slices", slice_controls_draw},
    [TAB_MEASURE] = {"Measure", measurements_draw},
};

static void draw_tabs(viewer *app, rect box) {
    const int count = (int)COUNT_OF(TABS);
    ui_begin_pane("tabs", box, (point){PADDING, 0}, false);
    for (int i = 0; i < count; i++) {
        if (i > 0)
            ui_same_line(0);
        const ui_area tab =
            ui_claim(TABS[i].title, (box.width - 2 * PADDING - 10) / count, box.height);
        trace_place("tab", i, tab.box);
        app->tab = tab.pressed ? (tab_name)i : app->tab;
        const bool is_chosen = (int)app->tab == i;
        ui_write(point_in(tab.box, 0.5, 0.45), CENTRE,
                 is_chosen || tab.hovered ? COLOR_TEXT : COLOR_MUTED, is_chosen, TABS[i].title);
        if (is_chosen)
            ui_fill((rect){tab.box.x, box.y + box.height - 2, tab.box.width, 2}, COLOR_ACCENT, 0);
    }
    ui_end_pane();
}

void controls_draw(viewer *app, rect box) {
    draw_tabs(app, (rect){box.x, box.y, box.width, TAB_HEIGHT});
    box.y += TAB_HEIGHT;
    box.height = fmax(box.height - TAB_HEIGHT, 1);
    ui_begin_pane(TABS[app->tab].title, box, (point){PADDING, 0}, true);
    TABS[app->tab].draw(app);
    ui_end_pane();
}
