/* voxmarch info FILE */
#include <stdio.h>

#include "cli/commands.h"
#include "cli/input.h"
#include "cli/json_output.h"
#include "cli/terminal.h"

static void print_as_json(const vxm_volume_info *info) {
    json_object *root = json_object_new_object();
    json_object_object_add(root, "format", json_object_new_string(info->format));
    json_object_object_add(root, "dims", json_of_integers(info->dims, 3));
    json_object_object_add(root, "type", json_object_new_string(vxm_type_name(info->type)));
    json_object_object_add(root, "spacing", json_of_numbers(info->spacing, 3));
    json_object_object_add(root, "affine", json_of_numbers(info->affine, 16));
    json_object_object_add(root, "channels", json_object_new_int(info->channels));
    json_object_object_add(root, "frames", json_object_new_int(info->frames));
    json_object_object_add(root, "min", json_of_number(info->min));
    json_object_object_add(root, "max", json_of_number(info->max));
    json_object_object_add(root, "mean", json_of_number(info->mean));
    print_json(root);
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
    (given->json ? print_as_json : print_as_text)(vxm_volume_describe(volume));
    vxm_volume_destroy(volume);
    return VXM_OK;
}
