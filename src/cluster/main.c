/* mpirun -n N voxmarch-mpi FILE -o OUT.png */
#include <mpi.h>
#include <stdio.h>

#include "base/machine.h"
#include "base/numbers.h"
#include "cli/commands.h"
#include "cli/terminal.h"

/* A vxm_team over MPI, in which one rank's failure ends all.
 *
 * Before each exchange, the ranks agree on whether any has failed. A rank that fails goes straight
 * to the last such agreement, which meets whichever one the others come to next. */
typedef struct {
    vxm_team team;
    int local_rank, local_size; /* among the ranks of this node */
    int first_failure;          /* the lowest rank that has failed; -1 until one has */
} mpi_team;

/* MPI's own errors are fatal by default, so its calls need no checks. */

static bool all_are_well(mpi_team *ranks, bool failed) {
    if (ranks->first_failure >= 0)
        return false;
    int lowest = failed ? ranks->team.rank : ranks->team.size;
    MPI_Allreduce(MPI_IN_PLACE, &lowest, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (lowest < ranks->team.size)
        ranks->first_failure = lowest;
    return ranks->first_failure < 0;
}

static bool sum(void *user, double *values, size_t count) {
    if (!all_are_well(user, false))
        return false;
    MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return true;
}

/* Images go as floats, since the largest has more bytes than an int can count. */
static bool all_to_all(void *user, const void *sent, void *received, size_t bytes) {
    if (!all_are_well(user, false))
        return false;
    const int count = (int)(bytes / sizeof(float));
    MPI_Alltoall(sent, count, MPI_FLOAT, received, count, MPI_FLOAT, MPI_COMM_WORLD);
    return true;
}

static bool gather(void *user, const void *sent, void *received, size_t bytes) {
    if (!all_are_well(user, false))
        return false;
    const int count = (int)(bytes / sizeof(float));
    MPI_Gather(sent, count, MPI_FLOAT, received, count, MPI_FLOAT, 0, MPI_COMM_WORLD);
    return true;
}

static void team_start(mpi_team *ranks, int *count, char ***words) {
    int threading;
    MPI_Init_thread(count, words, MPI_THREAD_FUNNELED, &threading);
    *ranks =
        (mpi_team){.team = {.user = ranks, .sum = sum, .all_to_all = all_to_all, .gather = gather},
                   .first_failure = -1};
    MPI_Comm_rank(MPI_COMM_WORLD, &ranks->team.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks->team.size);
    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &ranks->local_rank);
    MPI_Comm_size(node, &ranks->local_size);
    MPI_Comm_free(&node);
}

/* Ends MPI. Returns whether this is the rank whose failure is to be told. */
static bool team_finish(mpi_team *ranks, bool failed) {
    all_are_well(ranks, failed);
    MPI_Finalize();
    return ranks->first_failure == ranks->team.rank;
}

/* The ranks of a node share its cores, and take its GPUs in turn. */
static void share_node(const mpi_team *ranks, vxm_renderer_options *options) {
    const double cores = fmin(machine_core_count(), cgroup_cores(""));
    if (options->threads == 0)
        vxm_limit_threads((int)clamp(cores / ranks->local_size, 1, usable_core_count()));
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
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "voxmarch-mpi only renders to files; give FILE -o OUT.png, or use voxmarch");
    given->team = &ranks->team;
    share_node(ranks, &given->renderer);
    return run_render(given, report);
}

int main(int count, char **words) {
    vxm_report report = terminal_begin();
    mpi_team ranks;
    team_start(&ranks, &count, &words);
    if (ranks.team.rank > 0)
        terminal_silence();
    arguments given;
    vxm_status status = parse_arguments(count, words, &given, &report);
    if (status == VXM_OK)
        status = run(&ranks, &given, &report);
    vxm_document_destroy(given.document);
    /* The others end quietly, so that mpirun does not kill this rank before it has spoken. */
    if (!team_finish(&ranks, status != VXM_OK))
        return 0;
    if (ranks.team.rank > 0)
        fprintf(stderr, "voxmarch: rank %d of %d failed\n", ranks.team.rank, ranks.team.size);
    return terminal_finish(status, &report);
}
