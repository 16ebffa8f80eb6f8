#include "cli/arguments.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/shell.h"
#include "cli/terminal.h"

enum { MAX_FRAMES = 100000 };

bool flag_is_given(const arguments *given, const char *name) {
    for (int i = 0; i < given->flag_count; i++)
        if (strcmp(given->flags[i].setting->name, name) == 0)
            return true;
    return false;
}

bool names_the_demo(const char *name) {
    return strcmp(name, "demo") == 0 && access(name, F_OK) != 0;
}

/* ---- From files and flags to a document ------------------------------------------------------ */

/* The layers that one file on the command line stands for: several, if a scene has a layer for
 * each of its channels. */
typedef struct {
    int count, layers[VXM_MAX_LAYERS];
} layer_group;

/* Groups a scene's layers by their files, in order. Returns the count of groups. */
static int group_layers(const vxm_document *document, layer_group groups[VXM_MAX_LAYERS]) {
    int count = 0;
    for (int layer = 0; layer < vxm_document_layer_count(document); layer++) {
        const char *path = vxm_document_path(document, layer);
        int own = 0;
        while (own < count && strcmp(path, vxm_document_path(document, groups[own].layers[0])) != 0)
            own++;
        if (own == count)
            groups[count++].count = 0;
        groups[own].layers[groups[own].count++] = layer;
    }
    return count;
}

/* Also where the old file is a mask. */
static vxm_status replace_file(vxm_document *document, const layer_group *group, const char *path,
                               vxm_report *report) {
    const char *old = vxm_document_path(document, group->layers[0]);
    for (int layer = 0; layer < vxm_document_layer_count(document); layer++)
        if (*old && strcmp(vxm_document_layer(document, layer)->mask, old) == 0)
            TRY(vxm_document_set(document, layer, "mask", path, report));
    for (int i = 0; i < group->count; i++)
        TRY(vxm_document_replace(document, group->layers[i], path, NULL, report));
    return VXM_OK;
}

static vxm_status find_scene_file(const arguments *parsed, const layer_group *group, int files,
                                  vxm_report *report) {
    const char *path = vxm_document_path(parsed->document, group->layers[0]);
    if (access(path, F_OK) == 0)
        return VXM_OK;
    if (strcmp(text_file_name(path), "demo") == 0)
        return replace_file(parsed->document, group, "demo", report);
    return FAIL(report, VXM_ERROR_FILE, "%.400s: cannot find its volume '%.400s'; %s --scene %s",
                parsed->scene_file, path,
                files == 1 ? "name it: voxmarch FILE"
                           : "name its files, in order: voxmarch FILE FILE...",
                shell_path(parsed->scene_file).chars);
}

/* Makes the layers, and gives each file's. The first file may be a scene. With --scene, files stand
 * in for the scene's own, in order. Any others add layers. */
static vxm_status place_files(arguments *parsed, layer_group of_file[VXM_MAX_LAYERS],
                              vxm_report *report) {
    int next = 0;
    for (int i = 0; i < parsed->file_count; i++) {
        const char *path = parsed->files[i].path;
        if (!vxm_is_scene_file(path))
            continue;
        if (parsed->scene_file)
            return FAIL(report, VXM_ERROR_ARGUMENT,
                        "%.600s and %.600s are two scenes; give one, and name an output with -o",
                        path, parsed->scene_file);
        if (i > 0)
            return FAIL(report, VXM_ERROR_ARGUMENT,
                        "%.600s is a scene, not a layer; name it first, or with --scene, or as the "
                        "output with -o",
                        path);
        parsed->scene_file = path;
        next = 1;
    }
    TRY(parsed->scene_file ? vxm_document_load(parsed->scene_file, &parsed->document, report)
                           : vxm_document_create(&parsed->document, report));
    vxm_document *document = parsed->document;
    layer_group own[VXM_MAX_LAYERS] = {0};
    const int own_count = group_layers(document, own);
    int replaced = 0, replaceable = next ? 0 : own_count;
    for (of_file[0] = own[0]; next < parsed->file_count; next++) {
        const file_argument *file = &parsed->files[next];
        if (!file->is_added && replaced < replaceable) {
            of_file[next] = own[replaced++];
            TRY(replace_file(document, &of_file[next], file->path, report));
        } else {
            of_file[next] = (layer_group){1, {vxm_document_layer_count(document)}};
            TRY(vxm_document_add_file(document, file->path, NULL, report));
        }
    }
    for (int i = replaced; i < own_count; i++)
        TRY(find_scene_file(parsed, &own[i], own_count, report));
    return VXM_OK;
}

/* A scene holds what was chosen for it, which must not defeat a flag that brings its own. */
static vxm_status forget_superseded(vxm_document *document, int layer, const char *name,
                                    vxm_report *report) {
    vxm_layer *look = vxm_document_layer(document, layer);
    const bool has_new_channels = strcmp(name, "channels") == 0;
    if (has_new_channels) {
        TRY(vxm_document_set(document, layer, "tf", "auto", report));
        TRY(vxm_document_set(document, layer, "color", "auto", report));
    }
    if (has_new_channels || (strcmp(name, "tf") == 0 && look->transfer.in_data_units))
        look->range[0] = look->range[1] = VXM_AUTO;
    if (strcmp(name, "view") == 0)
        vxm_document_view(document)->azimuth = vxm_document_view(document)->elevation = VXM_AUTO;
    return VXM_OK;
}

static vxm_status apply_flag(const setting_flag *flag, const layer_group *group,
                             vxm_document *document, vxm_report *report) {
    const char *name = flag->setting->name, *value = flag->value;
    int items = 1;
    for (const char *comma = value; (comma = strchr(comma, ',')); comma++)
        items++;
    const bool one_each = strcmp(name, "color") == 0 && items == group->count;
    for (int i = 0; i < group->count; i++) {
        char item[VXM_LIST_SIZE];
        const int length = (int)strcspn(value, ",");
        snprintf(item, sizeof item, "%.*s", length, value);
        TRY(vxm_document_set(document, group->layers[i], name, one_each ? item : value, report));
        value += one_each && value[length] ? length + 1 : 0;
    }
    return VXM_OK;
}

/* A setting comes from its flag, or else from a Slicer file given to --tf, or else from a scene.
 * So flags take effect in these stages, each in the order of the command line. */
enum { STAGE_CHANNELS, STAGE_TF, STAGE_VIEW, STAGE_OTHERS, STAGES };

static int stage_of(const vxm_setting *setting) {
    return strcmp(setting->name, "channels") == 0 ? STAGE_CHANNELS
           : setting->kind == VXM_KIND_TRANSFER   ? STAGE_TF
           : strcmp(setting->name, "view") == 0   ? STAGE_VIEW
                                                  : STAGE_OTHERS;
}

static vxm_status build_document(arguments *parsed, vxm_report *report) {
    layer_group of_file[VXM_MAX_LAYERS], all[VXM_MAX_LAYERS] = {0};
    TRY(place_files(parsed, of_file, report));
    vxm_document *document = parsed->document;
    group_layers(document, all);
    layer_group every = {0},
                first = parsed->files[0].is_added && parsed->scene_file ? all[0] : of_file[0];
    for (; every.count < vxm_document_layer_count(document); every.count++) {
        every.layers[every.count] = every.count;
        vxm_document_source(document, every.count)->map = true;
    }
    for (int stage = 0; stage < STAGES; stage++) {
        for (int i = 0; i < parsed->flag_count; i++) {
            const setting_flag *flag = &parsed->flags[i];
            if (stage_of(flag->setting) != stage || flag->setting->group == VXM_GROUP_RENDERER)
                continue;
            const layer_group *group = strcmp(flag->setting->name, "memory") == 0 ? &every
                                       : flag->file < 0                           ? &first
                                                        : &of_file[flag->file];
            if (stage == STAGE_CHANNELS && group->count > 1)
                return FAIL(report, VXM_ERROR_ARGUMENT,
                            "%.600s has a layer for each channel already; to choose others, name "
                            "the volume without the scene",
                            parsed->scene_file);
            TRY(apply_flag(flag, group, document, report));
            for (int j = 0; parsed->scene_file && j < group->count; j++)
                TRY(forget_superseded(document, group->layers[j], flag->setting->name, report));
        }
    }
    return VXM_OK;
}

/* ---- Flags ----------------------------------------------------------------------------------- */

/* What stands between a flag's dashes and any equals sign. */
typedef struct {
    char chars[64];
} flag_name;

static flag_name name_in(const char *word) {
    const char *start = word + strspn(word, "-");
    flag_name name;
    snprintf(name.chars, sizeof name.chars, "%.*s", (int)strcspn(start, "="), start);
    return name;
}

/* `word` is -L, or --NAME with perhaps =VALUE. */
static bool find_flag(const char *word, command_flag *found) {
    const size_t dashes = strspn(word, "-");
    const flag_name name = name_in(word);
    for (size_t i = 0; flag_at(i, found); i++)
        if (dashes == 2 ? strcmp(found->name, name.chars) == 0
                        : dashes == 1 && strlen(word) == 2 && word[1] == found->letter)
            return true;
    return false;
}

static const vxm_setting *find_negated_switch(const char *word) {
    const flag_name name = name_in(word);
    if (strncmp(name.chars, "no-", 3) != 0 || strchr(word, '='))
        return NULL;
    const vxm_setting *setting = find_setting(name.chars + 3);
    return setting && is_switch(setting) ? setting : NULL;
}

static vxm_status add_flag(const vxm_setting *setting, const char *value, arguments *parsed,
                           vxm_report *report) {
    if (parsed->flag_count == MAX_FLAGS)
        return FAIL(report, VXM_ERROR_ARGUMENT, "there are more than %d flags; use a scene file",
                    MAX_FLAGS);
    parsed->flags[parsed->flag_count++] = (setting_flag){setting, value, parsed->file_count - 1};
    return setting->group == VXM_GROUP_RENDERER
               ? vxm_setting_parse(setting, &parsed->renderer, value, report)
               : VXM_OK;
}

static vxm_status add_file(file_argument file, arguments *parsed, vxm_report *report) {
    if (parsed->file_count == VXM_MAX_LAYERS)
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "a picture has at most %d layers; a series of slices is named by its folder",
                    VXM_MAX_LAYERS);
    parsed->files[parsed->file_count++] = file;
    return VXM_OK;
}

static vxm_status parse_frame_count(const char *value, int *frames, vxm_report *report) {
    char *end;
    const long count = strtol(value, &end, 10);
    if (*end || count < 1 || count > MAX_FRAMES)
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "--turntable cannot be '%.200s'; give a count of frames from 1 to %d", value,
                    MAX_FRAMES);
    *frames = (int)count;
    return VXM_OK;
}

static const char *output_path(const char *word) {
    return strcmp(word, "-") == 0 ? "/dev/stdout" : word;
}

static vxm_status set_program_flag(flag_role role, const char *value, arguments *parsed,
                                   vxm_report *report) {
    parsed->json |= role == FLAG_JSON;
    parsed->quick |= role == FLAG_QUICK;
    parsed->quiet |= role == FLAG_QUIET;
    if (role == FLAG_OUTPUT)
        parsed->output = output_path(value);
    if (role == FLAG_LAYER)
        return add_file((file_argument){value, true}, parsed, report);
    if (role == FLAG_SCENE)
        parsed->scene_file = value;
    if (role == FLAG_SAVE_SCENE)
        parsed->saved_scene = output_path(value);
    if (role == FLAG_HELP || role == FLAG_VERSION)
        parsed->command = role == FLAG_HELP ? COMMAND_HELP : COMMAND_VERSION;
    return role == FLAG_TURNTABLE ? parse_frame_count(value, &parsed->turntable, report) : VXM_OK;
}

/* --NAME, --no-NAME, --NAME=VALUE or --NAME VALUE. Moves `*cursor` to the flag's last word. */
static vxm_status parse_flag(char ***cursor, char **end, arguments *parsed, vxm_report *report) {
    const char *word = **cursor, *equals = strchr(word, '='), *value = equals ? equals + 1 : NULL;
    const vxm_setting *negated = find_negated_switch(word);
    if (negated)
        return add_flag(negated, "off", parsed, report);
    command_flag known, next;
    if (!find_flag(word, &known))
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "unknown flag %.80s; did you mean --%s? voxmarch --help lists them all", word,
                    nearest_flag(name_in(word).chars).name);

    const bool needs_value = *known.form != '\0';
    if (needs_value && !value) {
        if (++*cursor == end || find_flag(**cursor, &next))
            return FAIL(report, VXM_ERROR_ARGUMENT, "%s needs a value: %s", word, known.form);
        value = **cursor;
    }
    if (known.setting && strcmp(known.name, known.setting->name) == 0)
        return add_flag(known.setting, value ? value : "on", parsed, report);
    if (!needs_value && value)
        return FAIL(report, VXM_ERROR_ARGUMENT, "--%s takes no value", known.name);
    return set_program_flag(known.role, value ? value : "", parsed, report);
}

/* ---- Commands and files ---------------------------------------------------------------------- */

static bool takes_a_file(command_name command) {
    return command != COMMAND_DEVICES && command != COMMAND_PRESETS;
}

static vxm_status reject_command(const char *word, vxm_report *report) {
    const char *meant = mistyped_command(word);
    if (meant)
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "'%.200s' is no file and no command; did you mean %s?", word, meant);
    return FAIL(report, VXM_ERROR_ARGUMENT,
                "'%.200s' is no file and no command; to render, use voxmarch FILE -o OUT.png",
                word);
}

static bool is_input(const char *word) {
    return names_the_demo(word) || access(word, F_OK) == 0;
}

/* A second word must be a file, and so must the first, which may have been meant as a command. */
static vxm_status check_further_word(const char *word, const arguments *parsed,
                                     vxm_report *report) {
    const file_argument *first = parsed->files;
    const bool renders = parsed->command == COMMAND_RENDER;
    if (renders && !first->is_added && !is_input(first->path))
        return reject_command(first->path, report);
    if (is_input(word))
        return VXM_OK;
    return FAIL(report, VXM_ERROR_ARGUMENT,
                "'%.200s' is %s; an output is named with -o, and a switch takes no value", word,
                renders ? "no file to add as a layer" : "one word too many");
}

static command_name command_of(const char *word) {
    for (const command_form *form = COMMANDS; form->word; form++)
        if (strcmp(form->word, word) == 0)
            return form->command;
    return COMMAND_RENDER;
}

static vxm_status parse_word(const char *word, bool may_be_command, arguments *parsed,
                             vxm_report *report) {
    if (may_be_command && !parsed->file_count && parsed->command == COMMAND_RENDER) {
        parsed->command = command_of(word);
        if (parsed->command != COMMAND_RENDER)
            return VXM_OK;
    }
    if (parsed->file_count && parsed->command == COMMAND_CONVERT && !parsed->output) {
        parsed->output = output_path(word);
        return VXM_OK;
    }
    if (!takes_a_file(parsed->command))
        return FAIL(report, VXM_ERROR_ARGUMENT, "'%.200s' is one word too many", word);
    if (parsed->file_count > 0)
        TRY(check_further_word(word, parsed, report));
    return add_file((file_argument){word, false}, parsed, report);
}

static vxm_status check_combination(const arguments *parsed, vxm_report *report) {
    const command_name command = parsed->command;
    if (!parsed->file_count && !parsed->scene_file && takes_a_file(command))
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "name a file, or try 'voxmarch demo'; voxmarch --help has examples");
    if (parsed->file_count > (command == COMMAND_RENDER ? VXM_MAX_LAYERS : takes_a_file(command)))
        return FAIL(
            report, VXM_ERROR_ARGUMENT,
            "'%.200s' is one file too many for this command; a series is named by its folder",
            parsed->files[takes_a_file(command)].path);
    if (!parsed->output && command == COMMAND_CONVERT)
        return FAIL(report, VXM_ERROR_ARGUMENT, "name the file to write: OUT.nrrd or OUT.raw");
    if (parsed->output && command != COMMAND_RENDER && command != COMMAND_CONVERT)
        return FAIL(report, VXM_ERROR_ARGUMENT, "this command takes no -o; see voxmarch --help");
    if (parsed->json && command != COMMAND_INFO && command != COMMAND_BENCH)
        return FAIL(report, VXM_ERROR_ARGUMENT, "--json goes with info or bench");
    if (parsed->saved_scene && command != COMMAND_RENDER)
        return FAIL(report, VXM_ERROR_ARGUMENT, "this command takes no --save-scene");
    if (parsed->turntable && (command != COMMAND_RENDER || !parsed->output))
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "--turntable renders to files; name them with -o OUT.png or -o OUT.mp4");
    return VXM_OK;
}

/* Only a picture has a look and a view. */
static void note_flags_of_other_commands(const arguments *parsed, vxm_report *report) {
    const command_name command = parsed->command;
    if (parsed->quick && command != COMMAND_BENCH)
        report_note(report, "--quick has no effect, except on bench");
    for (int i = 0; command != COMMAND_RENDER && i < parsed->flag_count; i++) {
        const vxm_setting *setting = parsed->flags[i].setting;
        const bool renders = command == COMMAND_BENCH || command == COMMAND_DEVICES;
        const bool counts = setting->group == VXM_GROUP_READ ? takes_a_file(command)
                            : setting->group == VXM_GROUP_RENDERER
                                ? renders || strcmp(setting->name, "threads") == 0
                                : command == COMMAND_INFO && strcmp(setting->name, "labels") == 0;
        if (!counts)
            report_note(report, "`%s` has no effect on this command", setting->name);
    }
}

vxm_status parse_arguments(int count, char **words, arguments *parsed, vxm_report *report) {
    *parsed = (arguments){.renderer = vxm_default_renderer_options()};
    bool flags_ended = false;
    for (char **cursor = words + 1, **end = words + count; cursor < end; cursor++) {
        if (flags_ended || **cursor != '-' || strcmp(*cursor, "-") == 0)
            TRY(parse_word(*cursor, !flags_ended, parsed, report));
        else if (strcmp(*cursor, "--") == 0)
            flags_ended = true;
        else
            TRY(parse_flag(&cursor, end, parsed, report));
    }
    if (parsed->command == COMMAND_HELP || parsed->command == COMMAND_VERSION)
        return VXM_OK;
    TRY(check_combination(parsed, report));
    if (parsed->quiet)
        terminal_silence();
    vxm_limit_threads(parsed->renderer.threads);
    note_flags_of_other_commands(parsed, report);
    return takes_a_file(parsed->command) ? build_document(parsed, report) : VXM_OK;
}
