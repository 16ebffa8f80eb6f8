#include "render/residency.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "base/report.h"
#include "render/skip_setup.h"
#include "volume/boxes.h"

void residency_free(residency *bricks) {
    for (int i = 0; bricks->slots && i < bricks->grid.slots; i++)
        if (bricks->slots[i].held)
            bricks->holder->does->unload(bricks->holder, bricks->slots[i].held);
    free(bricks->slots);
    free(bricks->bricks);
    *bricks = (residency){.holder = bricks->holder};
}

vxm_status residency_plan(residency *bricks, int margin, vxm_report *report) {
    residency_free(bricks);
    brick_grid grid;
    TRY(brick_grid_plan(bricks->holder, margin, &grid, report));
    bricks->slots = calloc((size_t)grid.slots + 1, sizeof *bricks->slots);
    bricks->bricks = calloc((size_t)grid.count + 1, sizeof *bricks->bricks);
    if (!bricks->slots || !bricks->bricks)
        return FAIL_OUT_OF_MEMORY(report);
    for (int i = 0; i < grid.slots; i++)
        bricks->slots[i].brick = -1;
    for (int i = 0; i < grid.count; i++)
        bricks->bricks[i].slot = -1;
    bricks->grid = grid;
    return VXM_OK;
}

void residency_forget_maps(residency *bricks) {
    for (int i = 0; i < bricks->grid.slots; i++)
        bricks->slots[i].mapped.table.intervals = 0;
}

/* Evicting the least recently used would reload every brick in every frame. Instead, what the last
 * frame used stays, and the rest take turns in two slots: one fills while the other is marched. */
static int choose_slot(const residency *bricks) {
    for (int i = 0; i < bricks->grid.slots; i++)
        if (bricks->slots[i].brick < 0)
            return i;
    for (int i = 0; i < bricks->grid.slots; i++)
        if (bricks->slots[i].last_round + 1 < bricks->round)
            return i;
    return bricks->grid.slots - 1 - (int)(bricks->loads % 2);
}

static vxm_status load(residency *bricks, int brick, vxm_report *report) {
    backend *holder = bricks->holder;
    const int index = choose_slot(bricks);
    resident *slot = &bricks->slots[index];
    if (slot->brick >= 0)
        bricks->bricks[slot->brick].slot = -1;
    *slot = (resident){.held = slot->held, .brick = -1};
    const voxel_box box = brick_box(&bricks->grid, holder->volume->info.dims, brick);
    const vxm_status status =
        holder->does->load(holder, box, bricks->grid.count > 1, &slot->held, report);
    if (status != VXM_OK) {
        if (slot->held)
            holder->does->unload(holder, slot->held);
        slot->held = NULL;
        return status;
    }
    slot->brick = brick;
    bricks->bricks[brick].slot = index;
    bricks->loads++;
    bricks->bytes_loaded += box_bytes(holder->volume, box.size);
    return VXM_OK;
}

vxm_status residency_fetch(residency *bricks, int brick, resident **slot, vxm_report *report) {
    if (bricks->bricks[brick].slot < 0)
        TRY(load(bricks, brick, report));
    *slot = &bricks->slots[bricks->bricks[brick].slot];
    (*slot)->last_round = bricks->round;
    return VXM_OK;
}

static bool tests_alike(const cell_test *a, const cell_test *b) {
    const march_table *x = &a->table, *y = &b->table;
    return a->style.mode == b->style.mode && a->style.logarithmic == b->style.logarithmic &&
           x->intervals == y->intervals && x->scale == y->scale && x->bias == y->bias &&
           x->log_gain == y->log_gain && x->log_offset == y->log_offset && x->iso == y->iso;
}

vxm_status residency_map(residency *bricks, resident *slot, const baked_table *table,
                         march_frame *frame, vxm_report *report) {
    backend *holder = bricks->holder;
    const backend_interface *does = holder->does;
    const bool peaks = frame->style.mode == MARCH_PEAK;
    /* A streamed brick is marched just once, which would not repay a fine map. */
    const int most = does->most_cells[peaks] / (bricks->grid.slots < bricks->grid.count ? 8 : 1);
    const cell_grid cells =
        choose_cell_grid(bricks->grid.size, frame->style, does->smallest_cell[peaks],
                         min_int(most, bricks->grid.most_cells));
    if (cells.size != slot->cells.size || cells.reach != slot->cells.reach) {
        slot->cells.size = slot->mapped.table.intervals = 0;
        TRY(does->measure_cells(holder, slot->held, cells, report));
        slot->cells = cells;
    }
    const cell_test test = {frame->style, frame->table, table->showing_before};
    if (!tests_alike(&test, &slot->mapped)) {
        slot->mapped.table.intervals = 0;
        slot->present =
            (cell_box){.last = {cells.counts[0] - 1, cells.counts[1] - 1, cells.counts[2] - 1}};
        TRY(does->map_cells(holder, slot->held, cells, &test, &slot->present, report));
        slot->mapped = test;
    }
    describe_skip_map(cells, slot->present, frame);
    return VXM_OK;
}
