/* A control for each row of the settings table. Every edit becomes text, as if typed after the
 * setting's flag, so the library checks it. */
#include <ctype.h>

#include "viewer/base/trace.h"
#include "viewer/panel/editor.h"
#include "viewer/panel/fields.h"
#include "viewer/panel/panel.h"
#include "viewer/state/settings.h"
#include "viewer/ui/widgets.h"
#include "viewer/view/handles.h"

enum { MOST_SECTIONS = 64 };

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
        if (ui_button("Flip", (width - FIELD_GAP) / 2, COLOR_FIELD))
            for (int k = 0; k < 4; k++)
                clip->planes[i][k] = 0 - clip->planes[i][k];
        ui_same_line(FIELD_GAP);
        if (ui_button("Remove", (width - FIELD_GAP) / 2, COLOR_FIELD))
            memmove(clip->planes + i, clip->planes + i + 1,
                    (size_t)(--clip->count - i) * sizeof *clip->planes);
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
        setting_apply(app, setting, text);
    trace_control(setting);
    if (setting->kind == VXM_KIND_SWITCH || setting->kind == VXM_KIND_PLANES ||
        (setting->kind == VXM_KIND_CHOICE && setting->group == VXM_GROUP_SCENE) ||
        setting_is_default(setting, parameters_in(app, setting)))
        return;
    ui_same_line(1);
    const ui_area reset = ui_claim("reset", RESET_WIDTH - 1, ui_field_height());
    ui_tooltip("Back to %s", setting->default_text);
    ui_write(point_in(reset.box, 0.5, 0.5), CENTRE, reset.hovered ? COLOR_ACCENT : COLOR_MUTED,
             false, "↺");
    if (reset.clicked)
        setting_apply(app, setting, setting->default_text);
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

/* Of a section, by its first setting. The transfer function comes first, then the rest of the
 * scene, then the file and the machine. */
static int rank_of(const vxm_setting *first) {
    if (same_text(first->section, vxm_setting_find("tf")->section))
        return 0;
    return first->group == VXM_GROUP_SCENE ? 1 + same_text(first->section, "Image") : 3;
}

/* The section that the table's row `first` begins. */
static void draw_section(viewer *app, size_t first, bool *toggled) {
    const char *title = vxm_setting_at(first)->section;
    const bool has_transfer = rank_of(vxm_setting_at(first)) == 0;
    const bool open_at_first = has_transfer || same_text(title, "Sampling");
    bool open = *toggled != open_at_first;
    *toggled = section(title, &open) != open_at_first;
    if (!open)
        return;
    for (size_t i = first; vxm_setting_at(i) && same_text(vxm_setting_at(i)->section, title); i++)
        draw_setting(app, vxm_setting_at(i));
    if (has_transfer)
        gradient_editor_draw(app);
}

static void draw_rank(viewer *app, int rank) {
    static bool toggled[MOST_SECTIONS];
    for (size_t i = 0, number = 0; vxm_setting_at(i); i++) {
        if (i > 0 && same_text(vxm_setting_at(i - 1)->section, vxm_setting_at(i)->section))
            continue;
        if (rank_of(vxm_setting_at(i)) == rank)
            draw_section(app, i, &toggled[number % MOST_SECTIONS]);
        number++;
    }
}

void controls_draw(viewer *app, rect box) {
    ui_begin_pane("controls", box, (point){12, 0}, true);
    for (int rank = 0; rank < 4; rank++)
        draw_rank(app, rank);
    ui_end_pane();
}
