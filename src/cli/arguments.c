#include "cli/arguments.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/spelling.h"
#include "cli/terminal.h"

enum { FLAG_OUTPUT, FLAG_JSON, FLAG_QUICK, FLAG_QUIET, FLAG_HELP, FLAG_VERSION, FLAG_NONE };

const program_flag PROGRAM_FLAGS[] = {
    [FLAG_OUTPUT] = {"output", "OUT.png", "render to this file, with no display; also -o"},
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
} COMMANDS[] = {{"info", COMMAND_INFO},   {"convert", COMMAND_CONVERT},
                {"bench", COMMAND_BENCH}, {"devices", COMMAND_DEVICES},
                {"help", COMMAND_HELP},   {NULL, COMMAND_RENDER}};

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

static void set_program_flag(int flag, const char *value, arguments *parsed) {
    parsed->json |= flag == FLAG_JSON;
    parsed->quick |= flag == FLAG_QUICK;
    parsed->quiet |= flag == FLAG_QUIET;
    if (flag == FLAG_OUTPUT)
        parsed->output = value;
    if (flag == FLAG_HELP || flag == FLAG_VERSION)
        parsed->command = flag == FLAG_HELP ? COMMAND_HELP : COMMAND_VERSION;
}

/* --NAME, --no-NAME, --NAME=VALUE or --NAME VALUE. Moves `*cursor` to the flag's last word. */
static vxm_status parse_flag(char ***cursor, char **end, arguments *parsed, vxm_report *report) {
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
        return vxm_setting_parse(negated, parameters_of(parsed, negated), "off", report);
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
    if (!setting) {
        set_program_flag(flag, value, parsed);
        return VXM_OK;
    }
    if (setting->kind == VXM_KIND_TRANSFER)
        parsed->transfer_text = value;
    return vxm_setting_parse(setting, parameters_of(parsed, setting), value ? value : "on", report);
}

static vxm_status reject_extra_word(const char *word, const arguments *parsed, vxm_report *report) {
    if (parsed->command != COMMAND_RENDER || access(parsed->input, F_OK) == 0)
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
    if (parsed->input || parsed->command == COMMAND_DEVICES)
        return reject_extra_word(word, parsed, report);
    parsed->input = word;
    return VXM_OK;
}

static vxm_status check_combination(const arguments *parsed, vxm_report *report) {
    const command_name command = parsed->command;
    if (command == COMMAND_HELP || command == COMMAND_VERSION)
        return VXM_OK;
    if (!parsed->input && command != COMMAND_DEVICES)
        return fail(report, VXM_ERROR_ARGUMENT,
                    "name a file, or try 'voxmarch demo'; voxmarch --help has examples");
    if (!parsed->output && command == COMMAND_CONVERT)
        return fail(report, VXM_ERROR_ARGUMENT, "name the file to write: OUT.nrrd or OUT.raw");
    if (parsed->output && command != COMMAND_RENDER && command != COMMAND_CONVERT)
        return fail(report, VXM_ERROR_ARGUMENT, "this command takes no -o; see voxmarch --help");
    if (parsed->json && command != COMMAND_INFO && command != COMMAND_BENCH)
        return fail(report, VXM_ERROR_ARGUMENT, "--json goes with info or bench");
    return VXM_OK;
}

vxm_status parse_arguments(int count, char **words, arguments *parsed, vxm_report *report) {
    *parsed = (arguments){.read = vxm_default_read_options(),
                          .scene = vxm_default_scene(),
                          .renderer = vxm_default_renderer_options()};
    parsed->read.map = true;
    bool flags_ended = false;
    for (char **cursor = words + 1, **end = words + count; cursor < end; cursor++) {
        vxm_status status = VXM_OK;
        if (flags_ended || **cursor != '-')
            status = parse_word(*cursor, !flags_ended, parsed, report);
        else if (strcmp(*cursor, "--") == 0)
            flags_ended = true;
        else
            status = parse_flag(&cursor, end, parsed, report);
        if (status != VXM_OK)
            return status;
    }
    return check_combination(parsed, report);
}
