/* Building the skip maps on the CPU, in pieces that threads can share out. */
#pragma once

#include "cells.h"

/* The ranges of the cells in layer `z`. `ranges` holds the whole grid. */
void measure_cell_layer(const march_volume *volume, voxel_type type, cell_grid grid, int z,
                        cell_range *ranges);

/* The cell_presence of the cells in layer `z`. */
void test_cell_layer(const cell_test *test, cell_grid grid, int z, const cell_range *ranges,
                     uint8_t *presence);

cell_box box_of_present_cells(cell_grid grid, const uint8_t *presence);

/* One octant's part of a march_skip_map. */
void map_clear_cubes(cell_grid grid, const uint8_t *presence, int octant, uint8_t *map);
void map_peak_cubes(cell_grid grid, const uint8_t *presence, int octant, uint32_t *map);
