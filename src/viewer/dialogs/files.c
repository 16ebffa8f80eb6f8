/* Choosing a file to open, and naming one to save. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "viewer/dialogs/dialogs.h"

/* What a person means by typing `name` in `folder`, which is NULL for the current one. */
static void typed_path(const char *folder, const char *name, char *path, size_t size) {
    const char *home = strncmp(name, "~/", 2) == 0 ? getenv("HOME") : NULL;
    text_builder text = text_begin(path, size);
    if (home)
        text_append(&text, "%s%s", home, name + 1);
    else if (folder && *name != '/')
        text_append(&text, "%s/%s", folder, name);
    else
        text_append(&text, "%s", name);
}

/* ---- Opening a file, or a folder of slices --------------------------------------------------- */

enum { ROW_HEIGHT = 24, LIST_HEIGHT = 15 * ROW_HEIGHT, MAX_ROWS = 3000 };

static struct {
    char folder[PATH_MAX], typed[PATH_MAX];
    struct dirent **entries;
    int count, error;
    bool takes_focus, adds;
} browser;

static int is_shown(const struct dirent *entry) {
    return entry->d_name[0] != '.' || strcmp(entry->d_name, "..") == 0;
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
    const int count = scandir(browser.folder, &browser.entries, is_shown, folders_first);
    browser.error = count < 0 ? errno : 0;
    browser.count = count < 0 ? 0 : count;
}

void open_dialog_show(viewer *app, bool adds) {
    browser.adds = adds;
    char beside[PATH_MAX] = "";
    if (is_open(app))
        COPY_TEXT(beside, session_layer(app->session)->path);
    beside[folder_length(beside)] = '\0';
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
    if (browser.adds)
        COMMAND(app, session_add_path, path);
    else
        COMMAND(app, session_open_path, path);
}

/* Returns the name that was clicked, or NULL. */
static const char *draw_entries(void) {
    const char *clicked = NULL;
    for (int i = 0; i < browser.count && i < MAX_ROWS; i++) {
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
    ui_title(browser.adds ? "Add a layer" : "Open a volume, a scene or a transfer function");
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
    else if (browser.count > MAX_ROWS)
        ui_text(COLOR_MUTED, "Only the first %d names are listed. Type any other.", MAX_ROWS);
    else
        ui_text(COLOR_MUTED, "For a folder of slices, such as DICOM, go into it and press Open.");
    if (dialog_buttons(app, "Open"))
        choose(app, browser.typed, false);
}

/* ---- Saving a picture or a scene file -------------------------------------------------------- */

static struct {
    char name[PATH_MAX];
    char taken[2 * PATH_MAX]; /* the name that the user has been warned about */
    bool as_scene, takes_focus;
} form;

void save_dialog_show(viewer *app, bool as_scene) {
    if (is_busy_with(app, &SAVING))
        return;
    if (revision_is_preview(app->session->now)) {
        viewer_set_status(app, "This is a preview. Save once the whole volume is open.");
        return;
    }
    session_unused_name(app->session, as_scene ? ".json" : ".png", form.name);
    *form.taken = '\0';
    form.as_scene = as_scene;
    form.takes_focus = true;
    app->dialog = DIALOG_SAVE;
}

static void edit_size(viewer *app) {
    static const char *const names[] = {"As shown", "2×", "4×", "Full HD", "4K"};
    const int *view = view_of(app)->size, *chosen_size = app->session->picture_size;
    const int *now = chosen_size[0] ? chosen_size : view;
    const int sizes[][2] = {{view[0], view[1]},
                            {2 * view[0], 2 * view[1]},
                            {4 * view[0], 4 * view[1]},
                            {1920, 1080},
                            {3840, 2160}};
    int chosen = (int)COUNT_OF(sizes) - 1;
    while (chosen >= 0 && !same_bytes(sizes[chosen], now, sizeof *sizes))
        chosen--;
    double width = now[0], height = now[1];
    field_label("Size");
    if (segments(names, (int)COUNT_OF(names), ui_width_left(), &chosen))
        session_set_picture_size(app->session, sizes[chosen][0], sizes[chosen][1]);
    field_label("");
    bool typed = ui_number("width", 90, &width, 4, "%.0f");
    trace_place("width", -1, ui_last_box());
    ui_same_line(8);
    ui_label(COLOR_MUTED, "×");
    ui_same_line(8);
    typed |= ui_number("height", 90, &height, 4, "%.0f");
    ui_same_line(8);
    ui_label(COLOR_MUTED, "pixels");
    if (typed)
        session_set_picture_size(app->session, width, height);
}

void save_dialog_draw(viewer *app) {
    ui_title(form.as_scene ? "Save the scene" : "Save a picture");
    field_label("Name");
    if (form.takes_focus)
        ui_focus_next();
    const bool entered = form.takes_focus = ui_text_field("name", 0, form.name, sizeof form.name);
    char folder[PATH_MAX], path[sizeof form.taken];
    typed_path(NULL, form.name, path, sizeof path);
    if (*path != '/' && getcwd(folder, sizeof folder)) {
        field_label("");
        ui_text(COLOR_MUTED, "in %s", folder);
    }
    edit_size(app);

    const char *ending = form.as_scene ? ".json" : ".png";
    const size_t length = strlen(path);
    if (!text_ends_with(path, ending))
        snprintf(path + length, sizeof path - length, "%s", ending);
    const bool warned = strcmp(path, form.taken) == 0;
    if (warned)
        ui_text(COLOR_WARNING, "%s exists. Replace it, or type another name.", path);
    /* Only the button replaces a file, so that a second Enter cannot. */
    const bool pressed = dialog_buttons(app, warned ? "Replace" : "Save");
    if (!(pressed || entered) || !*form.name)
        return;
    if (file_exists(path) && !(warned && pressed)) {
        COPY_TEXT(form.taken, path);
        return;
    }
    app->dialog = DIALOG_NONE;
    if (app->banner_is_error)
        *app->banner = '\0'; /* an earlier failure would read as this one's */
    COMMAND(app, session_save, path, warned && pressed);
}
