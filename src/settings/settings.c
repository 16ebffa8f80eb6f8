#include "settings/settings.h"

#include <string.h>

#include "base/numbers.h"
#include "settings/values.h"
#include "transfer/transfer_source.h"

static const size_t STRUCT_SIZES[] = {
    [VXM_GROUP_READ] = sizeof(vxm_read_options),
    [VXM_GROUP_SCENE] = sizeof(vxm_scene),
    [VXM_GROUP_RENDERER] = sizeof(vxm_renderer_options),
};

static size_t struct_size_of(const void *parameters) {
    return *(const size_t *)parameters;
}

void vxm_fill_defaults(vxm_group group, void *parameters, size_t struct_size) {
    memset(parameters, 0, struct_size);
    memcpy(parameters, &struct_size, sizeof struct_size);
    const vxm_setting *setting;
    for (size_t i = 0; (setting = vxm_setting_at(i)); i++)
        if (setting->group == group && setting->offset < struct_size)
            vxm_setting_parse(setting, parameters, setting->default_text, NULL);
}

vxm_status settings_import(vxm_group group, const void *given, void *checked, vxm_report *report) {
    const size_t size = STRUCT_SIZES[group], given_size = given ? struct_size_of(given) : 0;
    if (given && (given_size <= sizeof(size_t) || given_size > size))
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "a struct_size of %zu is not one that voxmarch %s knows; start from a "
                    "vxm_default_ function, and run with a library as new as its header",
                    given_size, vxm_version());
    if (given_size < size)
        vxm_fill_defaults(group, checked, size);
    if (given)
        memcpy(checked, given, given_size);
    memcpy(checked, &size, sizeof size);
    const vxm_setting *setting;
    for (size_t i = 0; (setting = vxm_setting_at(i)); i++)
        if (setting->group == group)
            TRY(value_check(setting, (const char *)checked + setting->offset, report));
    return VXM_OK;
}

void settings_export(const void *checked, void *given) {
    memcpy((size_t *)given + 1, (const size_t *)checked + 1,
           struct_size_of(given) - sizeof(size_t));
}

/* A Slicer file brings these, and its reader does not know their limits. */
static vxm_status check_lighting(const vxm_scene *scene, vxm_report *report) {
    static const char *const names[] = {"ambient", "diffuse", "specular", "specular-power"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const vxm_setting *setting = vxm_setting_find(names[i]);
        if (value_check(setting, (const char *)scene + setting->offset, report) != VXM_OK)
            return VXM_ERROR_FORMAT;
    }
    return VXM_OK;
}

vxm_status settings_parse_transfer(const char *text, const char *folder, vxm_scene *scene,
                                   vxm_report *report) {
    const size_t size = min_size(scene->struct_size, sizeof *scene);
    vxm_scene parsed = {0};
    memcpy(&parsed, scene, size);
    TRY(transfer_parse(text, folder, &parsed, report));
    TRY(report_about(report, check_lighting(&parsed, report), text));
    memcpy(scene, &parsed, size);
    return VXM_OK;
}

vxm_status vxm_setting_parse(const vxm_setting *setting, void *parameters, const char *text,
                             vxm_report *report) {
    if (setting->offset >= struct_size_of(parameters))
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "`%s` is newer than this program; compile it with the current voxmarch.h",
                    setting->name);
    if (setting->kind == VXM_KIND_TRANSFER)
        return settings_parse_transfer(text, "", parameters, report);
    return value_parse(setting, (char *)parameters + setting->offset, text, report);
}

size_t vxm_setting_format(const vxm_setting *setting, const void *parameters, char *text,
                          size_t size) {
    text_builder builder = text_begin(text, size);
    if (setting->offset < struct_size_of(parameters))
        value_write(setting, (const char *)parameters + setting->offset, &builder);
    else
        text_append(&builder, "%s", setting->default_text);
    return builder.length;
}
