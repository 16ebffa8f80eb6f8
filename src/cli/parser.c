#include "cli/parser.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/demo.h"
#include "cli/layers.h"
#include "cli/spelling.h"
#include "cli/terminal.h"

enum { MOST_FRAMES = 100000 };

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

static vxm_status reject_flag(const char *word, vxm_report *report) {
    const flag_name name = name_in(word);
    spelling_search search = spelling_begin(name.chars);
    command_flag each;
    for (size_t i = 0; flag_at(i, &each); i++)
        spelling_consider(&search, each.name);
    return fail(report, VXM_ERROR_ARGUMENT,
                "unknown flag %.80s; did you mean --%s? voxmarch --help lists them all", word,
                search.nearest);
}

static vxm_status parse_frame_count(const char *value, int *frames, vxm_report *report) {
    char *end;
    const long count = strtol(value, &end, 10);
    if (*end || count < 1 || count > MOST_FRAMES)
        return fail(report, VXM_ERROR_ARGUMENT,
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
static vxm_status parse_flag(char ***cursor, char **end, arguments *parsed, setting_flags *flags,
                             vxm_report *report) {
    const char *word = **cursor, *equals = strchr(word, '='), *value = equals ? equals + 1 : NULL;
    const vxm_setting *negated = find_negated_switch(word);
    if (negated)
        return layers_add_flag(flags, negated, "off", parsed, report);
    command_flag known, next;
    if (!find_flag(word, &known))
        return reject_flag(word, report);

    const bool needs_value = *known.form != '\0';
    if (needs_value && !value) {
        if (++*cursor == end || find_flag(**cursor, &next))
            return fail(report, VXM_ERROR_ARGUMENT, "%s needs a value: %s", word, known.form);
        value = **cursor;
    }
    if (known.setting)
        return layers_add_flag(flags, known.setting, value ? value : "on", parsed, report);
    if (!needs_value && value)
        return fail(report, VXM_ERROR_ARGUMENT, "--%s takes no value", known.name);
    return set_program_flag(known.role, value ? value : "", parsed, report);
}

static bool takes_a_file(command_name command) {
    return command != COMMAND_DEVICES && command != COMMAND_PRESETS;
}

static vxm_status reject_command(const char *word, vxm_report *report) {
    spelling_search search = spelling_begin(word);
    for (const command_form *form = COMMANDS; form->word; form++)
        if (form->command != COMMAND_RENDER)
            spelling_consider(&search, form->word);
    if (search.distance <= SPELLING_SLIP)
        return fail(report, VXM_ERROR_ARGUMENT,
                    "'%.200s' is no file and no command; did you mean %s?", word, search.nearest);
    return fail(report, VXM_ERROR_ARGUMENT,
                "'%.200s' is no file and no command; to render, use voxmarch FILE -o OUT.png",
                word);
}

static vxm_status reject_extra_word(const char *word, const arguments *parsed, vxm_report *report) {
    const char *input = parsed->input;
    if (input && parsed->command == COMMAND_RENDER && !names_the_demo(input) &&
        access(input, F_OK) != 0)
        return reject_command(input, report);
    const bool may_be_slice = input && access(word, F_OK) == 0;
    return fail(report, VXM_ERROR_ARGUMENT, "'%.200s' is one word too many; %s", word,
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
        return fail(report, VXM_ERROR_ARGUMENT,
                    "name a file, or try 'voxmarch demo'; voxmarch --help has examples");
    if (!parsed->output && command == COMMAND_CONVERT)
        return fail(report, VXM_ERROR_ARGUMENT, "name the file to write: OUT.nrrd or OUT.raw");
    if (parsed->output && command != COMMAND_RENDER && command != COMMAND_CONVERT)
        return fail(report, VXM_ERROR_ARGUMENT, "this command takes no -o; see voxmarch --help");
    if (parsed->json && command != COMMAND_INFO && command != COMMAND_BENCH)
        return fail(report, VXM_ERROR_ARGUMENT, "--json goes with info or bench");
    if (parsed->saved_scene && command != COMMAND_RENDER)
        return fail(report, VXM_ERROR_ARGUMENT, "this command takes no --save-scene");
    if (parsed->turntable && (command != COMMAND_RENDER || !parsed->output))
        return fail(report, VXM_ERROR_ARGUMENT,
                    "--turntable renders to files; name them with -o OUT.png or -o OUT.mp4");
    return VXM_OK;
}

vxm_status parse_arguments(int count, char **words, arguments *parsed, vxm_report *report) {
    *parsed = (arguments){.read = vxm_default_read_options(),
                          .scene = vxm_default_scene(),
                          .renderer = vxm_default_renderer_options()};
    parsed->read.map = true;
    setting_flags flags = {0};
    bool flags_ended = false;
    for (char **cursor = words + 1, **end = words + count; cursor < end; cursor++) {
        if (flags_ended || **cursor != '-' || strcmp(*cursor, "-") == 0)
            TRY(parse_word(*cursor, !flags_ended, parsed, report));
        else if (strcmp(*cursor, "--") == 0)
            flags_ended = true;
        else
            TRY(parse_flag(&cursor, end, parsed, &flags, report));
    }
    if (parsed->command == COMMAND_HELP || parsed->command == COMMAND_VERSION)
        return VXM_OK;
    TRY(check_combination(parsed, report));
    if (parsed->quiet)
        terminal_silence();
    return layers_apply(&flags, parsed, report);
}
