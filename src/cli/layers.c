#include "cli/layers.h"

#include <string.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/shell.h"
#include "cli/terminal.h"

static int index_of(const setting_flags *flags, const vxm_setting *setting) {
    int index = 0;
    while (index < flags->count && flags->at[index].setting != setting)
        index++;
    return index;
}

static bool is_given(const setting_flags *flags, const char *name) {
    return index_of(flags, vxm_setting_find(name)) < flags->count;
}

vxm_status layers_add_flag(setting_flags *flags, const vxm_setting *setting, const char *value,
                           arguments *parsed, vxm_report *report) {
    if (setting->kind == VXM_KIND_TRANSFER) {
        parsed->transfer_text = value;
        return VXM_OK;
    }
    const int index = index_of(flags, setting);
    flags->count += index == flags->count;
    flags->at[index].setting = setting;
    flags->at[index].value = value;
    return vxm_setting_parse(setting, parameters_of(parsed, setting), value, report);
}

static vxm_status load_scene(arguments *parsed, vxm_report *report) {
    char *volume = parsed->scene_volume;
    TRY(vxm_scene_load(parsed->scene_file, volume, sizeof parsed->scene_volume, &parsed->read,
                       &parsed->scene, report));
    if (parsed->input)
        return VXM_OK;
    const char *name = text_file_name(volume);
    const bool exists = access(volume, F_OK) == 0;
    parsed->input = exists ? volume : name;
    if (exists || strcmp(name, "demo") == 0)
        return VXM_OK;
    return fail(report, VXM_ERROR_FILE,
                "%.400s: cannot find its volume '%.400s'; name it: voxmarch FILE --scene %s",
                parsed->scene_file, volume, shell_path(parsed->scene_file).chars);
}

/* A scene file holds the range and the angles that were chosen for it. They must not defeat a flag
 * that brings its own. */
static void forget_superseded(const setting_flags *flags, arguments *parsed) {
    vxm_scene *scene = &parsed->scene;
    if (parsed->transfer_text && scene->transfer.in_data_units)
        scene->range[0] = scene->range[1] = VXM_AUTO;
    if (is_given(flags, "view"))
        scene->azimuth = scene->elevation = VXM_AUTO;
}

vxm_status layers_apply(const setting_flags *flags, arguments *parsed, vxm_report *report) {
    if (parsed->input && vxm_is_scene_file(parsed->input)) {
        if (parsed->scene_file)
            return FAIL(report, VXM_ERROR_ARGUMENT,
                        "%.600s and %.600s are two scenes; with --scene, FILE must be a volume",
                        parsed->input, parsed->scene_file);
        parsed->scene_file = parsed->input;
        parsed->input = NULL;
    }
    if (parsed->scene_file)
        TRY(load_scene(parsed, report));
    if (parsed->transfer_text)
        TRY(vxm_setting_parse(vxm_setting_find("tf"), &parsed->scene, parsed->transfer_text,
                              report));
    forget_superseded(flags, parsed);
    for (int i = 0; i < flags->count; i++) {
        const vxm_setting *setting = flags->at[i].setting;
        TRY(vxm_setting_parse(setting, parameters_of(parsed, setting), flags->at[i].value, report));
    }
    return VXM_OK;
}
