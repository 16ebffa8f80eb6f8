#include "render/passes.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/report.h"
#include "render/compositing.h"
#include "render/skip_setup.h"
#include "volume/boxes.h"

static bool skips(const render_pass *pass) {
    return !pass->plain && pass->frame.style.mode != MARCH_AVERAGE;
}

/* A cap may lie where no surface is. */
static bool shows_only_in_present_cells(const render_pass *pass) {
    return skips(pass) && !(pass->frame.style.mode == MARCH_ISO && pass->frame.style.cuts);
}

static vxm_status march_brick_into(const render_pass *pass, int brick, march_frame *frame,
                                   film_target target, vxm_report *report) {
    residency *bricks = pass->bricks;
    resident *slot;
    TRY(residency_fetch(bricks, brick, &slot, report));
    frame->volume = describe_voxels(
        pass->source.volume, brick_box(&bricks->grid, pass->source.volume->info.dims, brick));
    frame->style.bricked = !bricks->grid.whole;
    frame->style.huge = voxel_count(bricks->grid.size) > INT32_MAX;
    if (skips(pass))
        TRY(residency_map(bricks, slot, pass->source.table, frame, report));
    /* A projection shows its whole box, whatever is in it. */
    if (bricks->grid.whole && shows_only_in_present_cells(pass) && frame->style.mode != MARCH_PEAK)
        narrow_coverage(&pass->source, frame->skip.low, frame->skip.high, &frame->view);
    else if (bricks->grid.whole && !pass->plain)
        narrow_coverage(&pass->source, frame->bounds.low, frame->bounds.high, &frame->view);
    return bricks->holder->does->march(bricks->holder, slot->held, frame, target, report);
}

/* The cell_presence of a whole brick, or the most that it could be if the brick is still unread. */
static int presence_of(const render_pass *pass, int brick) {
    const brick_state *state = &pass->bricks->bricks[brick];
    const cell_test test = {pass->frame.style, pass->frame.table,
                            pass->source.table->showing_before};
    return state->has_range && shows_only_in_present_cells(pass)
               ? cell_presence(&test, state->range)
               : 255;
}

static vxm_status learn_range(const render_pass *pass, int brick, vxm_report *report) {
    brick_state *state = &pass->bricks->bricks[brick];
    if (state->has_range || !shows_only_in_present_cells(pass) || pass->bricks->grid.count == 1)
        return VXM_OK;
    const backend *holder = pass->bricks->holder;
    double levels[2];
    TRY(box_range(holder->volume, brick_box(&pass->bricks->grid, holder->volume->info.dims, brick),
                  levels, holder->threads, report));
    state->range = (cell_range){(float)((levels[0] - holder->fetch.lowest) * holder->fetch.gain),
                                (float)((levels[1] - holder->fetch.lowest) * holder->fetch.gain)};
    state->has_range = true;
    return VXM_OK;
}

static brick_query query_for(const render_pass *pass, int brick) {
    brick_query query = {describe_brick(&pass->bricks->grid, pass->source.volume->info.dims, brick),
                         .peak = (float)presence_of(pass, brick) / 255};
    march_view view = pass->frame.view;
    narrow_coverage(&pass->source, query.brick.low, query.brick.high, &view);
    memcpy(query.covered, view.covered, sizeof query.covered);
    return query;
}

static vxm_status add_brick(const render_pass *pass, int brick, const brick_query *query,
                            vxm_report *report) {
    TRY(learn_range(pass, brick, report));
    if (presence_of(pass, brick) == 0)
        return VXM_OK;
    march_frame frame = pass->frame;
    frame.brick = query->brick;
    memcpy(frame.view.covered, query->covered, sizeof query->covered);
    return march_brick_into(pass, brick, &frame, (film_target){.resumes = true, .suspends = true},
                            report);
}

typedef struct {
    int rank, brick;
} ranked_brick;

static int compare_ranks(const void *a, const void *b) {
    const ranked_brick *x = a, *y = b;
    return x->rank != y->rank ? x->rank - y->rank : x->brick - y->brick;
}

/* Front to back. The bricks of one rank are tested together, so a GPU is waited for seldom. */
static vxm_status add_ranked_bricks(const render_pass *pass, const ranked_brick *order, int total,
                                    vxm_report *report) {
    enum { AT_ONCE = 64 };
    backend *holder = pass->bricks->holder;
    for (int first = 0, count; first < total; first += count) {
        brick_query queries[AT_ONCE];
        int visible[AT_ONCE];
        for (count = 0; count < min_int(AT_ONCE, total - first) &&
                        order[first + count].rank == order[first].rank;
             count++)
            queries[count] = query_for(pass, order[first + count].brick);
        march_frame frame = pass->frame;
        TRY(holder->does->find_visible(holder, &frame, queries, count, visible, report));
        for (int i = 0; i < count; i++) {
            report_part part;
            vxm_report *inner =
                report_part_begin(&part, report, "rendering", (double)(first + i) / total,
                                  (double)(first + i) / total);
            if (visible[i])
                TRY(report_part_end(&part,
                                    add_brick(pass, order[first + i].brick, &queries[i], inner)));
        }
    }
    return VXM_OK;
}

static vxm_status add_all_bricks(const render_pass *pass, vxm_report *report) {
    const brick_grid *grid = &pass->bricks->grid;
    ranked_brick *order = calloc((size_t)grid->count + 1, sizeof *order);
    if (!order)
        return FAIL_OUT_OF_MEMORY(report);
    double eye[3];
    eye_in_texels(&pass->frame.view, eye);
    for (int brick = 0; brick < grid->count; brick++)
        order[brick] = (ranked_brick){brick_rank(grid, eye, brick), brick};
    qsort(order, (size_t)grid->count, sizeof *order, compare_ranks);
    const vxm_status status = add_ranked_bricks(pass, order, grid->count, report);
    free(order);
    return status;
}

vxm_status pass_run(const render_pass *pass, film_target target, vxm_report *report) {
    backend *holder = pass->bricks->holder;
    march_frame frame = pass->frame;
    pass->bricks->round++;
    if (pass->bricks->grid.whole)
        return march_brick_into(pass, 0, &frame, target, report);

    TRY(holder->does->set_partials(holder, NULL, (size_t)frame.view.width * frame.view.height,
                                   report));
    TRY(add_all_bricks(pass, report));
    if (holder->volume->team.size > 1)
        TRY(composite_across_team(holder, &frame, report));
    if (holder->volume->team.rank > 0)
        return VXM_OK;
    /* Marching an empty brick turns the partials into pixels. */
    frame.style.cuts = frame.style.cuts && frame.style.mode != MARCH_ISO;
    frame.brick = (march_brick){0};
    target.resumes = true;
    return holder->does->march(holder, NULL, &frame, target, report);
}
