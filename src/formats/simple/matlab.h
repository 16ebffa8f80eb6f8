/* MATLAB's files of versions 4 and 5 (which -v6 and -v7 write too), as far as SPM needs them. */
#pragma once

#include "formats/data/stream.h"

/* Looks for a variable of 4 x 4 real numbers, or the first of several such, and gives it by rows.
 * False if there is none, or if `in` fails. */
bool matlab_find_matrix(stream *in, const char *name, double matrix[16]);
