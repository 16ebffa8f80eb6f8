#include "viewer/state/command_line.h"

#include <GLFW/glfw3.h>
#include <unistd.h>

#include "viewer/state/saving.h"
#include "viewer/state/settings.h"

static bool is_automatic(const vxm_transfer *transfer) {
    return transfer->color_count == 0 || transfer->opacity_count == 0;
}

/* Whether the transfer function's short name still stands for it. A preview cannot tell what
 * would be chosen for the whole volume. */
static bool name_is_enough(const viewer *app) {
    vxm_scene named = app->scene;
    bool enough =
        *app->transfer_name &&
        vxm_setting_parse(vxm_setting_find("tf"), &named, app->transfer_name, NULL) == VXM_OK &&
        !(document_of(app)->is_reduced && is_automatic(&named.transfer)) &&
        vxm_scene_resolve(&named, document_of(app)->volume, NULL) == VXM_OK;
    for (size_t i = 0; enough && vxm_setting_at(i); i++)
        enough = vxm_setting_at(i)->group != VXM_GROUP_SCENE ||
                 setting_agrees(vxm_setting_at(i), &named, &app->scene);
    return enough;
}

/* As one word of a POSIX shell. */
static void write_word(FILE *line, const char *word) {
    static const char harmless[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/";
    if (*word && word[strspn(word, harmless)] == '\0') {
        fprintf(line, " %s", word);
        return;
    }
    fputs(" '", line);
    for (; *word; word++)
        if (*word == '\'')
            fputs("'\\''", line);
        else
            fputc(*word, line);
    fputc('\'', line);
}

/* In full, so that the command works from any folder. The demo is no file. */
static void write_path(FILE *line, const char *path) {
    char folder[PATH_MAX], full[2 * PATH_MAX];
    const bool relative = *path != '/' && file_exists(path) && getcwd(folder, sizeof folder);
    snprintf(full, sizeof full, "%s%s%s", relative ? folder : "", relative ? "/" : "", path);
    write_word(line, full);
}

static void write_flag(FILE *line, const vxm_setting *setting, const void *parameters) {
    char *text = setting_text(setting, parameters);
    const bool is_switch = setting->kind == VXM_KIND_SWITCH;
    fprintf(line, " --%s%s", is_switch && same_text(text, "off") ? "no-" : "", setting->name);
    if (!is_switch)
        write_word(line, text);
    free(text);
}

static void write_flags(FILE *line, const viewer *app) {
    const vxm_scene picture = viewer_picture(app);
    vxm_renderer_options machine = app->engine->options;
    machine.backend = app->engine->backend;
    const void *const groups[] = {[VXM_GROUP_READ] = &document_of(app)->read,
                                  [VXM_GROUP_SCENE] = &picture,
                                  [VXM_GROUP_RENDERER] = &machine};
    for (size_t i = 0; vxm_setting_at(i); i++) {
        const vxm_setting *setting = vxm_setting_at(i);
        if (setting->kind == VXM_KIND_TRANSFER && name_is_enough(app)) {
            if (!same_text(app->transfer_name, setting->default_text)) {
                fprintf(line, " --%s", setting->name);
                write_path(line, app->transfer_name);
            }
        } else if (!setting_is_default(setting, groups[setting->group])) {
            write_flag(line, setting, groups[setting->group]);
        }
    }
}

void copy_command_line(viewer *app) {
    char *text = NULL, output[PATH_MAX];
    size_t size;
    FILE *line = open_memstream(&text, &size);
    if (!line)
        return;
    fputs("voxmarch", line);
    write_path(line, document_of(app)->path);
    write_flags(line, app);
    unused_name(app, ".png", output);
    fputs(" -o", line);
    write_word(line, output);
    if (fclose(line) == 0) {
        glfwSetClipboardString(app->window.handle, text);
        viewer_set_status(app, "Copied the command that renders this view to %s", output);
    }
    free(text);
}
