/* A vxm_team over MPI, in which one rank's failure ends all.
 *
 * Before each exchange, the ranks agree on whether any has failed. A rank that fails goes straight
 * to the last such agreement, which meets whichever one the others come to next. */
#pragma once

#include "voxmarch.h"

typedef struct {
    vxm_team team;
    int local_rank, local_size; /* among the ranks of this node */
    int first_failure;          /* the lowest rank that has failed; -1 until one has */
} mpi_team;

void mpi_team_start(mpi_team *ranks, int *count, char ***words);

/* Ends MPI. Returns whether this is the rank whose failure is to be told. */
bool mpi_team_finish(mpi_team *ranks, bool failed);
