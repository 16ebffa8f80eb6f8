#include "transfer/transfer_source.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/input.h"
#include "transfer/paraview.h"
#include "transfer/presets.h"
#include "transfer/slicer.h"
#include "transfer/transfer_text.h"

static vxm_status reject_name(const char *name, vxm_report *report) {
    return FAIL(report, VXM_ERROR_FORMAT,
                "only a ParaView file names its presets; leave out ':%.80s'", name);
}

static vxm_status read_json(const char *text, const char *path, const char *name, vxm_scene *scene,
                            vxm_report *report) {
    json_object *root;
    TRY(json_parse(text, &root, report));
    vxm_status status;
    if (!json_object_object_get_ex(root, "volumeProperties", NULL))
        status = paraview_read(root, path, name, &scene->transfer, report);
    else
        status = name ? reject_name(name, report) : slicer_read_json(root, scene, report);
    json_object_put(root);
    return status;
}

/* The content tells the kind of file, whatever its name. */
static vxm_status read_content(const char *text, const char *path, const char *name,
                               vxm_scene *scene, vxm_report *report) {
    const bool is_inline = transfer_is_inline(text);
    const char first = text[strspn(text, " \t\r\n")];
    if (!is_inline && !isdigit((unsigned char)first) && first != '#')
        return read_json(text, path, name, scene, report);
    if (name)
        return reject_name(name, report);
    return is_inline ? transfer_read(text, &scene->transfer, report)
                     : slicer_read_vp(text, scene, report);
}

static vxm_status read_file(const char *path, const char *name, vxm_scene *scene,
                            vxm_report *report) {
    char *text;
    TRY(input_read_text(path, MAX_JSON_BYTES, &text, report));
    const vxm_status status = read_content(text, path, name, scene, report);
    free(text);
    return status == VXM_ERROR_ARGUMENT ? VXM_ERROR_FORMAT : status;
}

/* FILE, or FILE:NAME. Either part may hold colons of its own. */
static vxm_status find_file(const char *text, const char *folder, vxm_scene *scene,
                            vxm_report *report) {
    char path[PATH_MAX];
    text_builder joined = text_begin(path, sizeof path);
    text_append(&joined, "%s", text[0] == '/' ? "" : folder);
    char *own_part = path + strlen(path);
    text_append(&joined, "%s", text);
    const char *name = NULL;
    for (char *colon; access(path, F_OK) != 0 && (colon = strrchr(own_part, ':'));) {
        *colon = '\0';
        name = text + (colon - own_part) + 1;
    }
    if (access(path, F_OK) != 0)
        return FAIL(report, VXM_ERROR_FILE,
                    "%.1024s: no such transfer function; give auto, a name from 'voxmarch "
                    "presets', a ParaView or Slicer file, or points such as "
                    "40:#aa3300:0,120:#ffeecc:0.8",
                    text);
    return report_about(report, read_file(path, name, scene, report), path);
}

vxm_status transfer_parse(const char *text, const char *folder, vxm_scene *scene,
                          vxm_report *report) {
    scene->transfer = (vxm_transfer){0};
    const char *preset = preset_points(text);
    if (preset || transfer_is_inline(text))
        return report_about(report, transfer_read(preset ? preset : text, &scene->transfer, report),
                            "`tf`");
    return strcasecmp(text, "auto") == 0 ? VXM_OK : find_file(text, folder, scene, report);
}
