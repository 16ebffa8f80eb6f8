/* Counting the open volume's histogram, in the background. */
#pragma once

#include "viewer/state/viewer.h"

/* There is none until the new one is done. */
void count_histogram(viewer *app);
