#include "viewer/state/settings.h"

#include "viewer/state/opening.h"

const void *parameters_in(const viewer *app, const vxm_setting *setting) {
    const void *const groups[] = {[VXM_GROUP_READ] = &document_of(app)->read,
                                  [VXM_GROUP_SCENE] = &app->scene,
                                  [VXM_GROUP_RENDERER] = &app->machine};
    return groups[setting->group];
}

char *setting_text(const vxm_setting *setting, const void *parameters) {
    char brief[128]; /* nearly always enough, which spares formatting twice in every frame */
    const size_t size = vxm_setting_format(setting, parameters, brief, sizeof brief) + 1;
    char *text = allocate(size);
    if (size <= sizeof brief)
        memcpy(text, brief, size);
    else
        vxm_setting_format(setting, parameters, text, size);
    return text;
}

bool setting_agrees(const vxm_setting *setting, const void *a, const void *b) {
    char *first = setting_text(setting, a), *second = setting_text(setting, b);
    const bool agree = same_text(first, second);
    free(first);
    free(second);
    return agree;
}

bool setting_is_default(const vxm_setting *setting, const void *parameters) {
    static vxm_read_options read;
    static vxm_scene scene;
    static vxm_renderer_options machine;
    if (!scene.struct_size) {
        read = vxm_default_read_options();
        scene = vxm_default_scene();
        machine = vxm_default_renderer_options();
    }
    const void *const groups[] = {
        [VXM_GROUP_READ] = &read, [VXM_GROUP_SCENE] = &scene, [VXM_GROUP_RENDERER] = &machine};
    return setting_agrees(setting, parameters, groups[setting->group]);
}

void setting_apply(viewer *app, const vxm_setting *setting, const char *text) {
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
