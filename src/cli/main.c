#include <stdio.h>

#include "cli/commands.h"
#include "cli/outputs.h"
#include "cli/parser.h"
#include "cli/start_viewer.h"
#include "cli/terminal.h"

static vxm_status run(const arguments *given, char **words, vxm_report *report) {
    switch (given->command) {
    case COMMAND_RENDER:
        return given->output || given->saved_scene ? run_render(given, report)
                                                   : start_viewer(words, report);
    case COMMAND_INFO:
        return run_info(given, report);
    case COMMAND_CONVERT:
        TRY(check_binary_output(given, report));
        return vxm_convert(given->input, &given->read, given->output, report);
    case COMMAND_BENCH:
        return run_bench(given, report);
    case COMMAND_DEVICES:
        print_devices(given);
        break;
    case COMMAND_PRESETS:
        print_presets();
        break;
    case COMMAND_HELP:
        print_help();
        break;
    case COMMAND_VERSION:
        printf("voxmarch %s\n", vxm_version());
        break;
    }
    return VXM_OK;
}

int main(int count, char **words) {
    vxm_report report = terminal_begin();
    arguments given;
    vxm_status status = parse_arguments(count, words, &given, &report);
    if (status == VXM_OK)
        status = run(&given, words, &report);
    return terminal_finish(status, &report);
}
