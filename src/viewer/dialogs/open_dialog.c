#include "viewer/dialogs/open_dialog.h"

#include <dirent.h>
#include <errno.h>

#include "viewer/dialogs/buttons.h"
#include "viewer/state/opening.h"
#include "viewer/ui/widgets.h"

enum { ROW_HEIGHT = 24, LIST_HEIGHT = 15 * ROW_HEIGHT, MOST_ROWS = 3000 };

static struct {
    char folder[PATH_MAX], typed[PATH_MAX];
    struct dirent **entries;
    int count, error;
    bool takes_focus;
} browser;

static int is_listed(const struct dirent *entry) {
    return entry->d_name[0] != '.' || same_text(entry->d_name, "..");
}

static int folders_first(const struct dirent **a, const struct dirent **b) {
    const int order = ((*b)->d_type == DT_DIR) - ((*a)->d_type == DT_DIR);
    return order ? order : versionsort(a, b);
}

void open_dialog_free(void) {
    for (int i = 0; i < browser.count; i++)
        free(browser.entries[i]);
    free(browser.entries);
    browser.entries = NULL;
    browser.count = 0;
}

static void enter(const char *path) {
    char folder[PATH_MAX];
    if (realpath(path, folder))
        COPY_TEXT(browser.folder, folder);
    COPY_TEXT(browser.typed, browser.folder);
    open_dialog_free();
    const int count = scandir(browser.folder, &browser.entries, is_listed, folders_first);
    browser.error = count < 0 ? errno : 0;
    browser.count = count < 0 ? 0 : count;
}

void open_dialog_show(viewer *app) {
    char beside[PATH_MAX] = "";
    if (app->engine)
        COPY_TEXT(beside, document_of(app)->path);
    beside[text_file_name(beside) - beside] = '\0';
    enter(*browser.folder ? browser.folder : *beside ? beside : ".");
    browser.takes_focus = true;
    app->dialog = DIALOG_OPEN;
}

static void choose(viewer *app, const char *name, bool enters_folders) {
    char path[2 * PATH_MAX];
    typed_path(browser.folder, name, path, sizeof path);
    if (enters_folders && is_folder(path)) {
        enter(path);
        return;
    }
    app->dialog = DIALOG_NONE;
    open_path(app, path);
}

/* Returns the name that was clicked, or NULL. */
static const char *draw_entries(void) {
    const char *clicked = NULL;
    for (int i = 0; i < browser.count && i < MOST_ROWS; i++) {
        const struct dirent *entry = browser.entries[i];
        const ui_area row = list_row(i, ROW_HEIGHT, false);
        const bool folder = entry->d_type == DT_DIR;
        char name[sizeof entry->d_name + 1];
        snprintf(name, sizeof name, "%s%s", entry->d_name, folder ? "/" : "");
        vxm_make_printable(name);
        ui_write(shifted(point_in(row.box, 0, 0.5), 9, 0), MIDDLE_LEFT,
                 folder ? COLOR_ACCENT : COLOR_TEXT, false, name);
        if (row.pressed && !row.double_clicked)
            clicked = entry->d_name;
    }
    return clicked;
}

void open_dialog_draw(viewer *app) {
    ui_title("Open a volume, a scene or a transfer function");
    if (browser.takes_focus)
        ui_focus_next();
    browser.takes_focus = ui_text_field("path", 0, browser.typed, sizeof browser.typed);
    if (browser.takes_focus)
        choose(app, browser.typed, true);
    ui_begin_list(browser.folder, 0, fmin(LIST_HEIGHT, app->window.size.y / 2));
    const char *clicked = draw_entries();
    ui_end_list();
    if (clicked)
        choose(app, clicked, true);
    if (browser.error)
        ui_text(COLOR_ERROR, "Cannot list this folder: %s", strerror(browser.error));
    else if (browser.count > MOST_ROWS)
        ui_text(COLOR_MUTED, "Only the first %d names are listed. Type any other.", MOST_ROWS);
    else
        ui_text(COLOR_MUTED, "For a folder of slices, such as DICOM, go into it and press Open.");
    if (dialog_buttons(app, "Open"))
        choose(app, browser.typed, false);
}
