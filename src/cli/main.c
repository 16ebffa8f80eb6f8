#include <stdio.h>

#include "cli/commands.h"
#include "cli/start_viewer.h"
#include "cli/terminal.h"

static vxm_status run(const arguments *given, char **words, vxm_report *report) {
    switch (given->command) {
    case COMMAND_INFO:
        return run_info(given, report);
    case COMMAND_CONVERT:
        return vxm_convert(given->input, &given->read, given->output, report);
    case COMMAND_BENCH:
        return run_bench(given, report);
    case COMMAND_DEVICES:
        return run_devices(given, report);
    case COMMAND_PRESETS:
        return run_presets(given, report);
    case COMMAND_HELP:
        return run_help(given, report);
    case COMMAND_VERSION:
        printf("voxmarch %s\n", vxm_version());
        return VXM_OK;
    default:
        return given->output || given->saved_scene ? run_render(given, report)
                                                   : start_viewer(words, report);
    }
}

int main(int count, char **words) {
    terminal_catch_signals();
    vxm_report report = terminal_report();
    arguments given;
    vxm_status status = parse_arguments(count, words, &given, &report);
    if (given.quiet)
        terminal_silence();
    if (status == VXM_OK)
        status = run(&given, words, &report);
    return terminal_finish(status, &report);
}
