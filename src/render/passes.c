#include "render/passes.h"

#include <stdlib.h>
#include <string.h>

/* Infinitely far off if the view is orthographic. */
static void eye_in_texels(const march_view *view, double eye[3]) {
    for (int axis = 0; axis < 3; axis++)
        eye[axis] = view->target[axis] +
                    (view->forward[axis] == 0 ? 0 : (double)view->forward[axis] * view->eye);
}

/* ---- A team joins its images by direct send: each member merges one strip -------------------- */

/* As partial_of lays them out. */
static void merge_behind(march_mode mode, packed_rgba *front, const packed_rgba *back,
                         size_t count) {
    for (size_t i = 0; mode & KEEPS_MAXIMUM && i < count; i++)
        front[i].red = back[i].red > front[i].red ? back[i].red : front[i].red;
    for (size_t i = 0; !(mode & KEEPS_MAXIMUM) && i < count; i++) {
        const packed_rgba a = front[i], b = back[i];
        const float through = 1 - a.alpha; /* 1 for an average, whose sums thus add up */
        front[i] = (packed_rgba){a.red + through * b.red, a.green + through * b.green,
                                 a.blue + through * b.blue, a.alpha + through * b.alpha};
    }
}

/* Members hold slabs along z. Rays leave the eye's slab upward or downward, never both. */
static void merge_strips(const vxm_volume *volume, const march_frame *frame,
                         const packed_rgba *strips, size_t strip, packed_rgba *merged) {
    double eye[3];
    eye_in_texels(&frame->view, eye);
    const int members = volume->team.size;
    int nearest = 0;
    while (nearest + 1 < members &&
           team_first_slice(volume->info.dims[2], nearest + 1, members) <= eye[2])
        nearest++;
    memset(merged, 0, strip * sizeof *merged);
    for (int member = nearest; member < members; member++)
        merge_behind(frame->style.mode, merged, strips + member * strip, strip);
    for (int member = nearest - 1; member >= 0; member--)
        merge_behind(frame->style.mode, merged, strips + member * strip, strip);
}

/* `own` and `received` each hold a strip for every member. */
static vxm_status exchange(backend *device, const vxm_volume *volume, const march_frame *frame,
                           size_t strip, packed_rgba *own, packed_rgba *received,
                           vxm_report *report) {
    const vxm_team *team = &volume->team;
    const size_t pixels = (size_t)frame->view.width * frame->view.height,
                 bytes = strip * sizeof *own;
    TRY(device->ops->get_partials(device, own, pixels, report));
    if (!team->all_to_all(team->user, own, received, bytes))
        return fail_with_team(report);
    merge_strips(volume, frame, received, strip, own);
    if (!team->gather(team->user, own, received, bytes))
        return fail_with_team(report);
    return team->rank == 0 ? device->ops->set_partials(device, received, pixels, report) : VXM_OK;
}

/* Every member calls it. The first one's device then holds the partials of the whole volume. */
static vxm_status composite_across_team(backend *device, const vxm_volume *volume,
                                        const march_frame *frame, vxm_report *report) {
    const size_t members = (size_t)volume->team.size;
    const size_t strip = divide_up((size_t)frame->view.width * frame->view.height, members);
    buffer room;
    TRY(buffer_allocate(&room, 2 * members * strip * sizeof(packed_rgba), "the image", report));
    packed_rgba *own = (packed_rgba *)room.bytes;
    const vxm_status status =
        exchange(device, volume, frame, strip, own, own + members * strip, report);
    buffer_free(&room);
    return status;
}

/* ---- Bricks ---------------------------------------------------------------------------------- */

static bool skips(const render_pass *pass) {
    return !pass->plain && pass->frame.style.mode & CAN_SKIP;
}

/* A cap may lie where no surface is. */
static bool shows_only_in_occupied_cells(const render_pass *pass) {
    return skips(pass) && !(pass->frame.style.mode & FINDS_SURFACE && pass->frame.style.cuts);
}

static vxm_status march_in_brick(const render_pass *pass, int brick, march_frame *frame,
                                 film_target target, vxm_report *report) {
    cached_volume *entry = pass->entries[0];
    const vxm_volume *volume = entry->volume;
    march_layer *layer = frame->layers;
    brick_slot *slot;
    TRY(cache_fetch(pass->cache, entry, brick, &slot, report));
    layer->volume = describe_voxels(volume, brick_box(&entry->grid, volume->info.dims, brick));
    frame->style.bricked = !entry->grid.whole;
    frame->style.huge = voxel_count(entry->grid.size) > INT32_MAX;
    frame->style.skips = skips(pass);
    if (skips(pass))
        TRY(cache_map(pass->cache, entry, slot, pass->tables, frame, 0, report));
    const bool tight = shows_only_in_occupied_cells(pass) && !(frame->style.mode & PROJECTS);
    if (entry->grid.whole && !pass->plain)
        find_coverage(pass->view, volume, tight ? layer->skip.low : frame->bounds.low,
                      tight ? layer->skip.high : frame->bounds.high, frame->view.covered);
    return pass->cache->device->ops->march(pass->cache->device, &slot->held, frame, target, report);
}

/* The cell_occupancy of a whole brick, or the most that it could be if it is still unread. */
static int occupancy_of(const render_pass *pass, int brick) {
    const brick_state *state = &pass->entries[0]->bricks[brick];
    const cell_test test = {pass->frame.style, pass->frame.layers->table,
                            pass->tables->visible_before};
    return state->has_range && shows_only_in_occupied_cells(pass)
               ? cell_occupancy(&test, state->range)
               : 255;
}

static vxm_status learn_range(const render_pass *pass, int brick, vxm_report *report) {
    const cached_volume *entry = pass->entries[0];
    brick_state *state = &entry->bricks[brick];
    if (state->has_range || !shows_only_in_occupied_cells(pass) || entry->grid.count == 1)
        return VXM_OK;
    double levels[2];
    TRY(box_range(entry->volume, brick_box(&entry->grid, entry->volume->info.dims, brick), levels,
                  pass->cache->device->threads, report));
    state->range = (cell_range){(float)((levels[0] - entry->fetch.lowest) * entry->fetch.gain),
                                (float)((levels[1] - entry->fetch.lowest) * entry->fetch.gain)};
    state->has_range = true;
    return VXM_OK;
}

static brick_query query_for(const render_pass *pass, int brick) {
    const cached_volume *entry = pass->entries[0];
    brick_query query = {describe_brick(&entry->grid, entry->volume->info.dims, brick),
                         .maximum = (float)occupancy_of(pass, brick) / 255};
    find_coverage(pass->view, entry->volume, query.brick.low, query.brick.high, query.covered);
    return query;
}

static vxm_status add_brick(const render_pass *pass, int brick, const brick_query *query,
                            vxm_report *report) {
    TRY(learn_range(pass, brick, report));
    if (occupancy_of(pass, brick) == 0)
        return VXM_OK;
    march_frame frame = pass->frame;
    frame.brick = query->brick;
    memcpy(frame.view.covered, query->covered, sizeof query->covered);
    return march_in_brick(pass, brick, &frame, (film_target){.resumes = true, .suspends = true},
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
    backend *device = pass->cache->device;
    for (int first = 0, count; first < total; first += count) {
        brick_query queries[AT_ONCE];
        int visible[AT_ONCE];
        for (count = 0; count < min_int(AT_ONCE, total - first) &&
                        order[first + count].rank == order[first].rank;
             count++)
            queries[count] = query_for(pass, order[first + count].brick);
        march_frame frame = pass->frame;
        TRY(device->ops->find_visible(device, &frame, queries, count, visible, report));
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
    const brick_grid *grid = &pass->entries[0]->grid;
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
    backend *device = pass->cache->device;
    const vxm_volume *volume = pass->entries[0]->volume;
    march_frame frame = pass->frame;
    pass->entries[0]->pass++;
    if (pass->entries[0]->grid.whole)
        return march_in_brick(pass, 0, &frame, target, report);

    TRY(device->ops->set_partials(device, NULL, (size_t)frame.view.width * frame.view.height,
                                  report));
    TRY(add_all_bricks(pass, report));
    if (volume->team.size > 1)
        TRY(composite_across_team(device, volume, &frame, report));
    if (volume->team.rank > 0)
        return VXM_OK;
    /* Marching an empty brick turns the partials into pixels. It has no voxels for a cap. */
    frame.style.cuts = frame.style.cuts && !(frame.style.mode & FINDS_SURFACE);
    frame.brick = (march_brick){0};
    target.resumes = true;
    return device->ops->march(device, NULL, &frame, target, report);
}
