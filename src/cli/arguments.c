#include "cli/arguments.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/layers.h"
#include "cli/spelling.h"
#include "cli/terminal.h"

enum { MOST_FRAMES = 100000 };

enum {
    FLAG_OUTPUT,
    FLAG_SCENE,
    FLAG_SAVE_SCENE,
    FLAG_TURNTABLE,
    FLAG_JSON,
    FLAG_QUICK,
    FLAG_QUIET,
    FLAG_HELP,
    FLAG_VERSION,
    FLAG_NONE
};

const program_flag PROGRAM_FLAGS[] = {
    [FLAG_OUTPUT] = {"output", "OUT.png", "render to this file, with no display; also -o"},
    [FLAG_SCENE] = {"scene", "SCENE",
                    "take the volume and the settings from a scene file, or from a PNG that "
                    "voxmarch wrote; FILE and other flags override it"},
    [FLAG_SAVE_SCENE] = {"save-scene", "OUT.json",
                         "write a scene file, which reproduces the picture exactly"},
    [FLAG_TURNTABLE] = {"turntable", "N",
                        "render N frames of a full turn: numbered PNGs, or with ffmpeg a video if "
                        "-o ends with .mp4, .mov, .mkv, .webm or .gif"},
    [FLAG_JSON] = {"json", NULL, "info, bench: print JSON"},
    [FLAG_QUICK] = {"quick", NULL, "bench: leave out the comparison with --plain"},
    [FLAG_QUIET] = {"quiet", NULL, "print no notes and no progress"},
    [FLAG_HELP] = {"help", NULL, "print this help; also -h"},
    [FLAG_VERSION] = {"version", NULL, "print the version"},
    [FLAG_NONE] = {NULL, NULL, NULL},
};

static const struct {
    const char *word;
    command_name command;
} COMMANDS[] = {{"info", COMMAND_INFO},       {"convert", COMMAND_CONVERT},
                {"bench", COMMAND_BENCH},     {"devices", COMMAND_DEVICES},
                {"presets", COMMAND_PRESETS}, {"help", COMMAND_HELP},
                {NULL, COMMAND_RENDER}};

void *parameters_of(arguments *parsed, const vxm_setting *setting) {
    return setting->group == VXM_GROUP_READ    ? (void *)&parsed->read
           : setting->group == VXM_GROUP_SCENE ? (void *)&parsed->scene
                                               : (void *)&parsed->renderer;
}

static vxm_status reject_flag(const char *word, const char *name, vxm_report *report) {
    spelling_search search = spelling_begin(name);
    for (size_t i = 0; vxm_setting_at(i); i++)
        spelling_consider(&search, vxm_setting_at(i)->name);
    for (const program_flag *flag = PROGRAM_FLAGS; flag->name; flag++)
        spelling_consider(&search, flag->name);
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

static vxm_status set_program_flag(int flag, const char *value, arguments *parsed,
                                   vxm_report *report) {
    parsed->json |= flag == FLAG_JSON;
    parsed->quick |= flag == FLAG_QUICK;
    parsed->quiet |= flag == FLAG_QUIET;
    if (flag == FLAG_OUTPUT)
        parsed->output = value;
    if (flag == FLAG_SCENE)
        parsed->scene_file = value;
    if (flag == FLAG_SAVE_SCENE)
        parsed->saved_scene = value;
    if (flag == FLAG_HELP || flag == FLAG_VERSION)
        parsed->command = flag == FLAG_HELP ? COMMAND_HELP : COMMAND_VERSION;
    return flag == FLAG_TURNTABLE ? parse_frame_count(value, &parsed->turntable, report) : VXM_OK;
}

/* --NAME, --no-NAME, --NAME=VALUE or --NAME VALUE. Moves `*cursor` to the flag's last word. */
static vxm_status parse_flag(char ***cursor, char **end, arguments *parsed, setting_flags *flags,
                             vxm_report *report) {
    const char *given = **cursor;
    const char *word = strcmp(given, "-o") == 0   ? "--output"
                       : strcmp(given, "-h") == 0 ? "--help"
                                                  : given;
    const char *equals = strchr(word, '='), *value = equals ? equals + 1 : NULL;
    const char *start = word + strspn(word, "-");
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);

    const vxm_setting *setting = vxm_setting_find(name);
    const vxm_setting *negated = strncmp(name, "no-", 3) == 0 ? vxm_setting_find(name + 3) : NULL;
    if (negated && negated->kind == VXM_KIND_SWITCH && !value)
        return layers_add_flag(flags, negated, "off", parsed, report);
    int flag = 0;
    while (flag < FLAG_NONE && strcmp(PROGRAM_FLAGS[flag].name, name) != 0)
        flag++;
    if (start - word != 2 || (!setting && flag == FLAG_NONE))
        return reject_flag(given, name, report);

    const bool needs_value =
        setting ? setting->kind != VXM_KIND_SWITCH : PROGRAM_FLAGS[flag].hint != NULL;
    if (needs_value && !value && *cursor + 1 == end)
        return fail(report, VXM_ERROR_ARGUMENT, "%s needs a value; see voxmarch --help", given);
    if (needs_value && !value)
        value = *++*cursor;
    if (!setting && !needs_value && value)
        return fail(report, VXM_ERROR_ARGUMENT, "--%s takes no value", name);
    if (!setting)
        return set_program_flag(flag, value ? value : "", parsed, report);
    return layers_add_flag(flags, setting, value ? value : "on", parsed, report);
}

static bool takes_a_file(command_name command) {
    return command != COMMAND_DEVICES && command != COMMAND_PRESETS;
}

static vxm_status reject_extra_word(const char *word, const arguments *parsed, vxm_report *report) {
    if (parsed->command != COMMAND_RENDER || !parsed->input || access(parsed->input, F_OK) == 0)
        return fail(report, VXM_ERROR_ARGUMENT,
                    "'%.200s' is one file too many; an output is named with -o", word);
    spelling_search search = spelling_begin(parsed->input);
    for (size_t i = 0; COMMANDS[i].word; i++)
        spelling_consider(&search, COMMANDS[i].word);
    return fail(report, VXM_ERROR_ARGUMENT, "'%.200s' is no file and no command; did you mean %s?",
                parsed->input, search.nearest);
}

static vxm_status parse_word(const char *word, bool may_be_command, arguments *parsed,
                             vxm_report *report) {
    if (may_be_command && !parsed->input && parsed->command == COMMAND_RENDER) {
        size_t index = 0;
        while (COMMANDS[index].word && strcmp(COMMANDS[index].word, word) != 0)
            index++;
        parsed->command = COMMANDS[index].command;
        if (COMMANDS[index].word)
            return VXM_OK;
    }
    if (parsed->input && parsed->command == COMMAND_CONVERT && !parsed->output) {
        parsed->output = word;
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
        vxm_status status = VXM_OK;
        if (flags_ended || **cursor != '-')
            status = parse_word(*cursor, !flags_ended, parsed, report);
        else if (strcmp(*cursor, "--") == 0)
            flags_ended = true;
        else
            status = parse_flag(&cursor, end, parsed, &flags, report);
        if (status != VXM_OK)
            return status;
    }
    if (parsed->command == COMMAND_HELP || parsed->command == COMMAND_VERSION)
        return VXM_OK;
    TRY(check_combination(parsed, report));
    return layers_apply(&flags, parsed, report);
}
