#include "scene/scene_json.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "settings/settings.h"
#include "transfer/transfer.h"
#include "transfer/transfer_json.h"

/* A new key needs no new version, as an older program names it. A changed meaning does. */
enum { VERSION = 1 };
enum { MOST_VALUE_CHARS = 1024 }; /* of any setting but the transfer function */

/* A scene opens on any machine, so it keeps no backend, threads or budgets. */
static bool is_kept(const vxm_setting *setting) {
    return strcmp(setting->section, "Machine") != 0;
}

static size_t offset_in_record(const vxm_setting *setting) {
    return setting->group == VXM_GROUP_READ ? offsetof(scene_record, read)
                                            : offsetof(scene_record, scene);
}

/* ---- Writing ---- */

static void append_planes(const vxm_clip_planes *clip, text_builder *text) {
    text_append(text, "[");
    for (int i = 0; i < clip->count; i++) {
        text_append(text, "%s", i ? ", " : "");
        json_append_numbers(text, clip->planes[i], 4);
    }
    text_append(text, "]");
}

/* Turns the text of a flag into JSON: a word is a string, and numbers are numbers. */
static void append_flag_value(const vxm_setting *setting, const char *value, text_builder *text) {
    double numbers[MOST_VALUE_CHARS / 2];
    int count = 0;
    for (const char *rest = value; text_read_number(&rest, &numbers[count]); count++)
        text_skip_one_of(&rest, ",x/");
    if (setting->kind == VXM_KIND_SWITCH)
        text_append(text, "%s", strcmp(value, "on") == 0 ? "true" : "false");
    else if (count == 0 || setting->kind == VXM_KIND_CHOICE)
        json_append_string(text, value);
    else if (count == 1)
        text_append(text, "%s", value);
    else
        json_append_numbers(text, numbers, count);
}

static void append_setting(const vxm_setting *setting, const scene_record *record,
                           text_builder *text) {
    const char *parameters = (const char *)record + offset_in_record(setting);
    const void *field = parameters + setting->offset;
    text_append(text, ",\n  \"%s\": ", setting->name);
    if (setting->kind == VXM_KIND_PLANES) {
        append_planes(field, text);
    } else if (setting->kind == VXM_KIND_TRANSFER && !transfer_is_automatic(field)) {
        transfer_to_json(field, text);
    } else {
        char value[MOST_VALUE_CHARS];
        vxm_setting_format(setting, parameters, value, sizeof value);
        append_flag_value(setting, value, text);
    }
}

/* JSON is UTF-8, and a path is any bytes. Those of another encoding are written as in a URL. */
static void append_volume(const char *path, text_builder *text) {
    char printable[PATH_MAX], chars[3 * PATH_MAX];
    vxm_make_printable(memcpy(printable, path, strlen(path) + 1));
    text_builder encoded = text_begin(chars, sizeof chars);
    bool is_utf8 = true;
    for (size_t i = 0; path[i]; i++) {
        const unsigned char byte = (unsigned char)path[i];
        const bool is_stray = byte >= 0x80 && printable[i] == '?';
        text_append(&encoded, is_stray || byte == '%' ? "%%%02X" : "%c", byte);
        is_utf8 &= !is_stray;
    }
    json_append_string(text, is_utf8 ? path : chars);
    text_append(text, "%s", is_utf8 ? "" : ",\n  \"volume-encoding\": \"percent\"");
}

static size_t write_record(const scene_record *record, char *chars, size_t size) {
    text_builder text = text_begin(chars, size);
    text_append(&text, "{\n  \"version\": %d,\n  \"volume\": ", VERSION);
    append_volume(record->volume, &text);
    for (size_t i = 0; vxm_setting_at(i); i++)
        if (is_kept(vxm_setting_at(i)))
            append_setting(vxm_setting_at(i), record, &text);
    text_append(&text, "\n}\n");
    return text.length;
}

vxm_status scene_to_json(const scene_record *record, char **text, vxm_report *report) {
    const size_t size = write_record(record, NULL, 0) + 1;
    *text = malloc(size);
    if (!*text)
        return FAIL_OUT_OF_MEMORY(report);
    write_record(record, *text, size);
    return VXM_OK;
}

/* ---- Reading ---- */

/* Anything but a number, a boolean or a string stays JSON, for the message that refuses it. */
static void append_scalar(json_object *value, text_builder *text) {
    if (json_object_is_type(value, json_type_boolean))
        text_append(text, "%s", json_object_get_boolean(value) ? "on" : "off");
    else if (isnan(json_number(value)))
        text_append(text, "%s", value ? json_object_get_string(value) : "null");
    else
        text_append_number(text, json_number(value));
}

static void append_joined(json_object *value, const char *separator, text_builder *text) {
    if (json_length(value) == 0)
        append_scalar(value, text);
    for (size_t i = 0; i < json_length(value) && text->length < text->size; i++) {
        text_append(text, "%s", i ? separator : "");
        append_scalar(json_item(value, i), text);
    }
}

/* Turns JSON into the text of a flag. */
static void append_as_flag(const vxm_setting *setting, json_object *value, text_builder *text) {
    if (setting->kind != VXM_KIND_PLANES || !json_object_is_type(value, json_type_array)) {
        append_joined(value, setting->kind == VXM_KIND_COLOR ? "/" : ",", text);
        return;
    }
    if (json_length(value) == 0)
        text_append(text, "none");
    for (size_t i = 0; i < json_length(value) && text->length < text->size; i++) {
        text_append(text, "%s", i ? "/" : "");
        append_joined(json_item(value, i), ",", text);
    }
}

static vxm_status read_setting(const char *key, json_object *value, scene_record *record,
                               vxm_report *report) {
    const vxm_setting *setting = vxm_setting_find(key);
    if (!setting)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "the key \"%.80s\" is unknown to voxmarch %s; correct or remove it (the keys "
                    "are the flags of voxmarch --help), or update voxmarch",
                    key, vxm_version());
    if (!is_kept(setting))
        return FAIL(report, VXM_ERROR_FORMAT,
                    "the key \"%s\" is about the machine, not the picture; give it as `%s`", key,
                    key);
    char chars[MOST_VALUE_CHARS];
    text_builder text = text_begin(chars, sizeof chars);
    append_as_flag(setting, value, &text);
    if (text.length >= text.size)
        return FAIL(report, VXM_ERROR_FORMAT, "the value of \"%s\" is too long; correct it", key);
    return vxm_setting_parse(setting, (char *)record + offset_in_record(setting), chars, report);
}

static vxm_status read_transfer(const json_object *root, const char *folder, vxm_scene *scene,
                                vxm_report *report) {
    json_object *value;
    if (!json_object_object_get_ex(root, "tf", &value))
        return VXM_OK;
    if (json_object_is_type(value, json_type_string))
        return settings_parse_transfer(json_object_get_string(value), folder, scene, report);
    if (!json_object_is_type(value, json_type_object))
        return FAIL(report, VXM_ERROR_FORMAT, "\"tf\" must be an object, or a string as for `tf`");
    return report_about(report, transfer_from_json(value, &scene->transfer, report), "\"tf\"");
}

static vxm_status check_version(const json_object *root, vxm_report *report) {
    const double version = json_number_at(root, "version", NAN);
    if (version > VERSION)
        return FAIL(
            report, VXM_ERROR_FORMAT,
            "it is a scene of version %.15g, and voxmarch %s reads up to version %d; update "
            "voxmarch",
            version, vxm_version(), VERSION);
    if (version != VERSION)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "it lacks \"version\": %d, so it is no scene file; write one with --save-scene",
                    VERSION);
    return VXM_OK;
}

static vxm_status read_volume(const json_object *root, json_object *value, scene_record *record,
                              vxm_report *report) {
    const char *encoding = json_text(root, "volume-encoding", NULL);
    if (encoding && strcmp(encoding, "percent") != 0)
        return FAIL(report, VXM_ERROR_FORMAT, "\"volume-encoding\" can only be \"percent\"");
    const char *given = json_text(root, "volume", "");
    text_builder path = text_begin(record->volume, sizeof record->volume);
    for (const char *c = given; *c; c++) {
        const bool is_code = encoding && *c == '%' && isxdigit(c[1] & 255) && isxdigit(c[2] & 255);
        text_append(&path, "%c", is_code ? (int)strtol((char[3]){c[1], c[2]}, NULL, 16) : *c);
        c += is_code ? 2 : 0;
    }
    if (!json_object_is_type(value, json_type_string) || strlen(record->volume) != path.length ||
        strlen(given) != (size_t)json_object_get_string_len(value))
        return FAIL(report, VXM_ERROR_FORMAT, "\"volume\" is not a path; correct it");
    return VXM_OK;
}

static vxm_status read_record(json_object *root, const char *folder, scene_record *record,
                              vxm_report *report) {
    TRY(check_version(root, report));
    /* First, as a Slicer file brings lighting that the other keys override. */
    TRY(read_transfer(root, folder, &record->scene, report));
    json_object_object_foreach(root, key, value) {
        if (strcmp(key, "volume") == 0)
            TRY(read_volume(root, value, record, report));
        else if (strcmp(key, "version") != 0 && strcmp(key, "tf") != 0 &&
                 strcmp(key, "volume-encoding") != 0)
            TRY(read_setting(key, value, record, report));
    }
    return VXM_OK;
}

vxm_status scene_from_json(const char *text, const char *folder, scene_record *record,
                           vxm_report *report) {
    record->volume[0] = '\0';
    const vxm_setting *setting;
    for (size_t i = 0; (setting = vxm_setting_at(i)); i++)
        if (is_kept(setting))
            TRY(vxm_setting_parse(setting, (char *)record + offset_in_record(setting),
                                  setting->default_text, report));
    json_object *root;
    TRY(json_parse(text, &root, report));
    const vxm_status status = read_record(root, folder, record, report);
    json_object_put(root);
    return status == VXM_ERROR_ARGUMENT ? VXM_ERROR_FORMAT : status;
}

/* By the keys of its outermost object, as no parser takes a damaged file. Much other JSON has a
 * "version", so that alone is not enough. */
bool scene_json_matches(const char *text) {
    bool has_version = false, has_volume = false;
    int depth = 0, known = 0, unknown = 0;
    for (; *text; text++) {
        depth += (*text == '{' || *text == '[') - (*text == '}' || *text == ']');
        if (*text != '"')
            continue;
        const char *start = ++text;
        for (; *text && *text != '"' && *text != '\n'; text++)
            text += text[0] == '\\' && text[1];
        if (!*text)
            break;
        const char *value = text + 1;
        if (depth != 1 || !text_skip_one_of(&value, ":"))
            continue;
        char key[32];
        snprintf(key, sizeof key, "%.*s", (int)(text - start), start);
        const bool is_version = strcmp(key, "version") == 0 && isdigit(*value & 255);
        const bool is_volume = strcmp(key, "volume") == 0 && *value == '"';
        has_version |= is_version;
        has_volume |= is_volume;
        if (is_version || is_volume || strcmp(key, "layers") == 0 || vxm_setting_find(key))
            known++;
        else
            unknown++;
    }
    return (has_version && has_volume) || ((has_version || has_volume) && known > 2 * unknown);
}
