#include "viewer/panel/presets.h"

#include "viewer/base/trace.h"
#include "viewer/dialogs/open_dialog.h"
#include "viewer/panel/palette.h"
#include "viewer/ui/widgets.h"

enum { ROW_HEIGHT = 28, LIST_WIDTH = 302, SWATCH_WIDTH = 112 };

static bool draw_row(const viewer *app, int index, const char *name, const char *description) {
    const ui_area row = list_row(index, ROW_HEIGHT, same_text(name, app->transfer_name));
    ui_tooltip("%s", description);
    trace_place(name, -1, row.box);
    ui_write(shifted(point_in(row.box, 0, 0.5), 8, 0), MIDDLE_LEFT, COLOR_TEXT, false, name);
    vxm_scene sample = app->scene;
    if (vxm_setting_parse(vxm_setting_find("tf"), &sample, name, NULL) == VXM_OK &&
        sample.transfer.color_count > 0)
        draw_colors(&sample.transfer, (rect){row.box.x + row.box.width - SWATCH_WIDTH - 8,
                                             row.box.y + 6, SWATCH_WIDTH, ROW_HEIGHT - 12});
    return row.clicked;
}

static void draw_list(viewer *app) {
    int count = 0;
    while (vxm_preset_at(count))
        count++;
    const char *chosen = NULL;
    ui_begin_list("presets", LIST_WIDTH,
                  fmin((count + 1) * ROW_HEIGHT, fmax(app->window.size.y - 180, ROW_HEIGHT)));
    if (draw_row(app, -1, "auto", "chosen from this volume's histogram"))
        chosen = "auto";
    for (int i = 0; i < count; i++)
        if (draw_row(app, i, vxm_preset_at(i)->name, vxm_preset_at(i)->description))
            chosen = vxm_preset_at(i)->name;
    ui_end_list();
    if (chosen)
        viewer_set(app, "tf", chosen);
    const bool from_file = ui_button("From a ParaView or Slicer file…", LIST_WIDTH, COLOR_FIELD);
    if (from_file)
        open_dialog_show(app);
    if (chosen || from_file)
        ui_close_popup();
}

void presets_draw(viewer *app, double width) {
    const ui_area area = ui_claim("presets", width, ui_field_height());
    trace_place("presets", -1, area.box);
    const bool is_points = !*app->transfer_name || strchr(app->transfer_name, ',');
    char label[40];
    snprintf(label, sizeof label, "Preset: %.28s",
             is_points ? "edited" : text_file_name(app->transfer_name));
    ui_fill(area.box, area.hovered ? COLOR_HOVER : COLOR_FIELD, 5);
    ui_write(shifted(point_in(area.box, 0, 0.5), 9, 0), MIDDLE_LEFT, COLOR_TEXT, false, label);
    draw_chevron(shifted(point_in(area.box, 1, 0.5), -13, 0), true, COLOR_TEXT);
    if (area.clicked)
        ui_open_popup("list");
    if (ui_begin_popup("list", area.box)) {
        draw_list(app);
        ui_end_popup();
    }
}
