#include "cli/arguments.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/shell.h"
#include "cli/terminal.h"

enum { MOST_FRAMES = 100000 };

/* ---- Settings -------------------------------------------------------------------------------- */

static vxm_status apply_flag(setting_flag flag, arguments *parsed, vxm_report *report) {
    void *const groups[] = {[VXM_GROUP_READ] = &parsed->read,
                            [VXM_GROUP_SCENE] = &parsed->scene,
                            [VXM_GROUP_RENDERER] = &parsed->renderer};
    return vxm_setting_parse(flag.setting, groups[flag.setting->group], flag.value, report);
}

static int index_of(const arguments *given, const vxm_setting *setting) {
    int index = 0;
    while (index < given->flag_count && given->flags[index].setting != setting)
        index++;
    return index;
}

bool flag_is_given(const arguments *given, const char *name) {
    return strcmp(name, "tf") == 0 ? given->transfer_text != NULL
                                   : index_of(given, vxm_setting_find(name)) < given->flag_count;
}

/* Checks a flag's value, and keeps it for apply_settings. */
static vxm_status add_flag(setting_flag flag, arguments *parsed, vxm_report *report) {
    if (flag.setting->kind == VXM_KIND_TRANSFER) {
        parsed->transfer_text = flag.value;
        return VXM_OK;
    }
    const int index = index_of(parsed, flag.setting);
    parsed->flag_count += index == parsed->flag_count;
    parsed->flags[index] = flag;
    return apply_flag(flag, parsed, report);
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
    return FAIL(report, VXM_ERROR_FILE,
                "%.400s: cannot find its volume '%.400s'; name it: voxmarch FILE --scene %s",
                parsed->scene_file, volume, shell_path(parsed->scene_file).chars);
}

/* A setting comes from its flag, or else from a Slicer file given to --tf, or else from a scene. */
static vxm_status apply_settings(arguments *parsed, vxm_report *report) {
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
    vxm_scene *scene = &parsed->scene;
    if (parsed->transfer_text)
        TRY(vxm_setting_parse(vxm_setting_find("tf"), scene, parsed->transfer_text, report));
    /* A scene holds the range and the angles that were chosen for it. They must not defeat a flag
     * that brings its own. */
    if (parsed->transfer_text && scene->transfer.in_data_units)
        scene->range[0] = scene->range[1] = VXM_AUTO;
    if (flag_is_given(parsed, "view"))
        scene->azimuth = scene->elevation = VXM_AUTO;
    for (int i = 0; i < parsed->flag_count; i++)
        TRY(apply_flag(parsed->flags[i], parsed, report));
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
    const vxm_setting *setting = vxm_setting_find(name.chars + 3);
    return setting && setting->kind == VXM_KIND_SWITCH ? setting : NULL;
}

static vxm_status parse_frame_count(const char *value, int *frames, vxm_report *report) {
    char *end;
    const long count = strtol(value, &end, 10);
    if (*end || count < 1 || count > MOST_FRAMES)
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "--turntable cannot be '%.200s'; give a count of frames from 1 to %d", value,
                    MOST_FRAMES);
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
        return add_flag((setting_flag){negated, "off"}, parsed, report);
    command_flag known, next;
    if (!find_flag(word, &known))
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "unknown flag %.80s; did you mean --%s? voxmarch --help lists them all", word,
                    nearest_flag(name_in(word).chars));

    const bool needs_value = *known.form != '\0';
    if (needs_value && !value) {
        if (++*cursor == end || find_flag(**cursor, &next))
            return FAIL(report, VXM_ERROR_ARGUMENT, "%s needs a value: %s", word, known.form);
        value = **cursor;
    }
    if (known.setting)
        return add_flag((setting_flag){known.setting, value ? value : "on"}, parsed, report);
    if (!needs_value && value)
        return FAIL(report, VXM_ERROR_ARGUMENT, "--%s takes no value", known.name);
    return set_program_flag(known.role, value ? value : "", parsed, report);
}

/* ---- Commands and files ---------------------------------------------------------------------- */

bool names_the_demo(const char *name) {
    return strcmp(name, "demo") == 0 && access(name, F_OK) != 0;
}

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

static vxm_status reject_extra_word(const char *word, const arguments *parsed, vxm_report *report) {
    const char *input = parsed->input;
    if (input && parsed->command == COMMAND_RENDER && !names_the_demo(input) &&
        access(input, F_OK) != 0)
        return reject_command(input, report);
    const bool may_be_slice = input && access(word, F_OK) == 0;
    return FAIL(report, VXM_ERROR_ARGUMENT, "'%.200s' is one word too many; %s", word,
                may_be_slice ? "a series is named by its folder, and an output with -o"
                             : "an output is named with -o, and a switch takes no value");
}

static command_name command_of(const char *word) {
    for (const command_form *form = COMMANDS; form->word; form++)
        if (strcmp(form->word, word) == 0)
            return form->command;
    return COMMAND_RENDER;
}

static vxm_status parse_word(const char *word, bool may_be_command, arguments *parsed,
                             vxm_report *report) {
    if (may_be_command && !parsed->input && parsed->command == COMMAND_RENDER) {
        parsed->command = command_of(word);
        if (parsed->command != COMMAND_RENDER)
            return VXM_OK;
    }
    if (parsed->input && parsed->command == COMMAND_CONVERT && !parsed->output) {
        parsed->output = output_path(word);
        return VXM_OK;
    }
    if (parsed->input || !takes_a_file(parsed->command))
        return reject_extra_word(word, parsed, report);
    parsed->input = word;
    return VXM_OK;
}

static vxm_status check_combination(const arguments *parsed, vxm_report *report) {
    const command_name command = parsed->command;
    if (!parsed->input && !parsed->scene_file && takes_a_file(command))
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "name a file, or try 'voxmarch demo'; voxmarch --help has examples");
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

vxm_status parse_arguments(int count, char **words, arguments *parsed, vxm_report *report) {
    *parsed = (arguments){.read = vxm_default_read_options(),
                          .scene = vxm_default_scene(),
                          .renderer = vxm_default_renderer_options()};
    parsed->read.map = true;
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
    return apply_settings(parsed, report);
}
