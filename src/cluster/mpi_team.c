#include "cluster/mpi_team.h"

#include <mpi.h>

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

void mpi_team_start(mpi_team *ranks, int *count, char ***words) {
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

bool mpi_team_finish(mpi_team *ranks, bool failed) {
    all_are_well(ranks, failed);
    MPI_Finalize();
    return ranks->first_failure == ranks->team.rank;
}
