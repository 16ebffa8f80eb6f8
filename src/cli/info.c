/* The commands that only tell something: info, devices and presets. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/input.h"
#include "cli/terminal.h"

vxm_status print_json(json_object *root, vxm_report *report) {
    char *text = json_write(root, false);
    if (!text)
        return FAIL_OUT_OF_MEMORY(report);
    fputs(text, stdout);
    free(text);
    return VXM_OK;
}

static json_object *json_of_info(const vxm_volume_info *info) {
    json_object *root = json_object_new_object();
    root = json_with(root, "format", json_object_new_string(info->format));
    root = json_with(root, "dims", json_new_integers(info->dims, 3));
    root = json_with(root, "type", json_object_new_string(vxm_type_name(info->type)));
    root = json_with(root, "spacing", json_new_numbers(info->spacing, 3));
    root = json_with(root, "unit", json_object_new_string(info->unit));
    root = json_with(root, "affine", json_new_numbers(info->affine, 16));
    root = json_with(root, "channels", json_object_new_int(info->channels));
    root = json_with(root, "frames", json_object_new_int(info->frames));
    root = json_with(root, "min", json_new_number(info->min));
    root = json_with(root, "max", json_new_number(info->max));
    return json_with(root, "mean", json_new_number(info->mean));
}

static void print_as_text(const vxm_volume_info *info) {
    printf("format    %s\n", info->format);
    printf("dims      %d x %d x %d\n", info->dims[0], info->dims[1], info->dims[2]);
    printf("type      %s\n", vxm_type_name(info->type));
    printf("spacing   %g x %g x %g%s%s\n", info->spacing[0], info->spacing[1], info->spacing[2],
           *info->unit ? " " : "", info->unit);
    printf("channels  %d\n", info->channels);
    printf("frames    %d\n", info->frames);
    printf("values    %.10g to %.10g, mean %.10g\n", info->min, info->max, info->mean);
}

vxm_status run_info(const arguments *given, vxm_report *report) {
    vxm_volume *volume;
    TRY(open_input(given->input, &given->read, &volume, report));
    terminal_erase_progress();
    const vxm_volume_info *info = vxm_volume_describe(volume);
    const vxm_status status = given->json ? print_json(json_of_info(info), report) : VXM_OK;
    if (!given->json)
        print_as_text(info);
    vxm_volume_destroy(volume);
    return status;
}

static void print_device(const char *flag, const vxm_renderer_options *options) {
    char name[256];
    vxm_report probe = {0};
    const bool available = vxm_probe_device(options, name, sizeof name, &probe) == VXM_OK;
    printf("%-18s%s%s\n", flag, available ? "" : "unavailable: ", available ? name : probe.message);
}

void print_devices(const arguments *given) {
    vxm_renderer_options options = given->renderer;
    options.backend = VXM_BACKEND_GPU;
    print_device("--backend gpu", &options);
    options.backend = VXM_BACKEND_CPU;
    print_device("--backend cpu", &options);

    const char *const *names = vxm_setting_find("simd")->choices;
    for (options.simd = VXM_SIMD_SCALAR; names[options.simd]; options.simd++) {
        char flag[32];
        snprintf(flag, sizeof flag, "  --simd %s", names[options.simd]);
        print_device(flag, &options);
    }
}

void print_presets(void) {
    for (size_t i = 0; vxm_preset_at(i); i++)
        printf("%-22s%s\n", vxm_preset_at(i)->name, vxm_preset_at(i)->description);
}
