/* mpirun -n N voxmarch-mpi FILE -o OUT.png */
#include <stdio.h>

#include "base/machine.h"
#include "cli/commands.h"
#include "cli/parser.h"
#include "cli/terminal.h"
#include "cluster/mpi_team.h"

/* The ranks of a node share its cores, and take its GPUs in turn. */
static void share_node(const mpi_team *ranks, vxm_renderer_options *options) {
    const int share = machine_core_count() / ranks->local_size;
    if (options->threads == 0 && share < usable_core_count())
        options->threads = share > 0 ? share : 1;
    if (options->gpu < 0)
        options->gpu = ranks->local_rank;
}

static vxm_status run(const mpi_team *ranks, arguments *given, vxm_report *report) {
    if (given->command == COMMAND_HELP && ranks->team.rank == 0)
        print_help();
    if (given->command == COMMAND_VERSION && ranks->team.rank == 0)
        printf("voxmarch-mpi %s\n", vxm_version());
    if (given->command == COMMAND_HELP || given->command == COMMAND_VERSION)
        return VXM_OK;
    if (given->command != COMMAND_RENDER || !given->output)
        return fail(report, VXM_ERROR_ARGUMENT,
                    "voxmarch-mpi only renders to files; give FILE -o OUT.png, or use voxmarch");
    given->read.team = &ranks->team;
    share_node(ranks, &given->renderer);
    return run_render(given, report);
}

int main(int count, char **words) {
    vxm_report report = terminal_begin();
    mpi_team ranks;
    mpi_team_start(&ranks, &count, &words);
    if (ranks.team.rank > 0)
        terminal_silence();
    arguments given;
    vxm_status status = parse_arguments(count, words, &given, &report);
    if (status == VXM_OK)
        status = run(&ranks, &given, &report);
    /* The others end quietly, so that mpirun does not kill this rank before it has spoken. */
    if (!mpi_team_finish(&ranks, status != VXM_OK))
        return 0;
    if (ranks.team.rank > 0)
        fprintf(stderr, "voxmarch: rank %d of %d failed\n", ranks.team.rank, ranks.team.size);
    return terminal_finish(status, &report);
}
