#include "render/passes.h"

#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "base/views.h"
#include "render/denoise.h"

/* Infinitely far off if the view is orthographic. */
static void eye_in_texels(const march_view *view, double eye[3]) {
    for (int axis = 0; axis < 3; axis++)
        eye[axis] = view->target[axis] +
                    (view->forward[axis] == 0 ? 0 : (double)view->forward[axis] * view->eye);
}

/* ---- A team joins its images by direct send: each member merges one strip -------------------- */

static void merge_behind(march_mode mode, packed_rgba *front, const packed_rgba *back,
                         size_t count) {
    for (size_t i = 0; i < count; i++) {
        const packed_rgba a = front[i], b = back[i];
        const float through = mode & PROJECTS ? 1 : 1 - a.alpha;
        front[i] = mode & KEEPS_MAXIMUM
                       ? (packed_rgba){fmaxf(a.red, b.red), fmaxf(a.green, b.green),
                                       fmaxf(a.blue, b.blue), fmaxf(a.alpha, b.alpha)}
                       : (packed_rgba){a.red + through * b.red, a.green + through * b.green,
                                       a.blue + through * b.blue, a.alpha + through * b.alpha};
    }
}

/* Members hold slabs along z. Rays leave the eye's slab upward or downward, never both. */
static void merge_strips(const render_pass *pass, march_mode mode, const packed_rgba *strips,
                         size_t strip, packed_rgba *merged) {
    double eye[3];
    eye_in_texels(&pass->frame.view, eye);
    const int members = pass->team->size;
    int nearest = 0;
    while (nearest + 1 < members &&
           team_first_slice(pass->grid.dims[2], nearest + 1, members) <= eye[2])
        nearest++;
    memset(merged, 0, strip * sizeof *merged);
    for (int member = nearest; member < members; member++)
        merge_behind(mode, merged, strips + member * strip, strip);
    for (int member = nearest - 1; member >= 0; member--)
        merge_behind(mode, merged, strips + member * strip, strip);
}

/* `received`, and each of the `planes` of partials, has room for a strip for every member. */
static vxm_status exchange(const render_pass *pass, size_t pixels, size_t strip,
                           packed_rgba *planes, packed_rgba *merged, packed_rgba *received,
                           vxm_report *report) {
    const vxm_team *team = pass->team;
    backend *device = pass->cache->device;
    const int count = partial_planes(&pass->frame);
    TRY(device->ops->get_film(device, PARTIALS, planes, count * pixels, report));
    for (int i = 0; i < count; i++) {
        const bool first_hit = i < pass->frame.layer_count && pass->layers[i].style.labels;
        if (!team->all_to_all(team->user, planes + i * pixels, received, strip * sizeof *planes))
            return fail_with_team(report);
        merge_strips(pass, first_hit ? MARCH_ISO : pass->frame.style.mode, received, strip, merged);
        if (!team->gather(team->user, merged, received, strip * sizeof *planes))
            return fail_with_team(report);
        memcpy(planes + i * pixels, received, pixels * sizeof *planes);
    }
    return team->rank == 0 ? device->ops->set_film(device, PARTIALS, planes, count * pixels, report)
                           : VXM_OK;
}

/* Every member calls it. The first one's device then holds the partials of the whole space. */
static vxm_status composite_across_team(const render_pass *pass, size_t pixels,
                                        vxm_report *report) {
    const size_t members = (size_t)pass->team->size, strip = divide_up(pixels, members);
    const size_t planes = (size_t)partial_planes(&pass->frame);
    buffer room;
    TRY(buffer_allocate(&room, (strip + (1 + planes) * members * strip) * sizeof(packed_rgba),
                        "the image", report));
    packed_rgba *merged = (packed_rgba *)room.bytes, *received = merged + strip;
    const vxm_status status =
        exchange(pass, pixels, strip, received + members * strip, merged, received, report);
    buffer_free(&room);
    return status;
}

/* ---- Bricks ---------------------------------------------------------------------------------- */

/* A mask adds surfaces that no cell knows of, and a projection must count the steps inside it. */
static bool skips(const render_pass *pass, int layer) {
    const march_style style = style_of_layer(pass->frame.style, &pass->layers[layer]);
    return !pass->plain && style.mode & CAN_SKIP && (style.mode & ABSORBS || !style.masked);
}

/* A cap may lie where no surface is, and a cut face where nothing shows. */
static bool shows_only_in_occupied_cells(const render_pass *pass, int layer) {
    return skips(pass, layer) && pass->frame.bounds.faces == FACES_NOWHERE &&
           !(pass->frame.style.mode & FINDS_SURFACE && pass->frame.style.cuts);
}

static bool range_tells_what_shows(const render_pass *pass, int layer, int brick) {
    if (shows_only_in_occupied_cells(pass, layer))
        return true;
    const march_brick box = describe_brick(&pass->grid, brick);
    return skips(pass, layer) && !brick_meets_cut(&pass->frame.bounds, &box);
}

/* Loads one field's box, and describes it and its skip map. */
static vxm_status bring_field(const render_pass *pass, int field, int brick, march_frame *frame,
                              backend_slot **held, vxm_report *report) {
    cached_volume *entry = pass->entries[field];
    march_layer *layer = &frame->layers[field];
    brick_slot *slot;
    TRY(cache_fetch(pass->cache, entry, brick, &slot, report));
    *held = slot->held;
    layer->volume = describe_voxels(entry->volume, brick_box(entry, brick));
    layer->style.skips = field < frame->layer_count && skips(pass, field);
    frame->style.skips |= layer->style.skips;
    int map = 0;
    for (int earlier = 0; earlier < field; earlier++)
        map += pass->entries[earlier] == entry;
    return layer->style.skips ? cache_map(pass->cache, entry, slot, map, &pass->tables[field],
                                          frame, field, report)
                              : VXM_OK;
}

static bool shows_beside_box(const march_frame *frame) {
    const march_studio *studio = &frame->light.studio;
    return frame->style.cinematic && (studio->ground_gain > 0 || studio->lens_slope > 0);
}

static vxm_status march_in_brick(const render_pass *pass, int brick, march_frame *frame,
                                 film_target target, vxm_report *report) {
    backend_slot *slots[MAX_FIELDS];
    for (int field = 0; field < frame->field_count; field++)
        TRY(bring_field(pass, field, brick, frame, &slots[field], report));
    const march_layer *first = frame->layers;
    const bool alone = !frame->style.placed;
    frame->style.bricked = !pass->grid.whole;
    frame->style.type = alone ? first->style.type : VOXELS_FLOAT;
    const bool tight =
        alone && shows_only_in_occupied_cells(pass, 0) && !(frame->style.mode & PROJECTS);
    if (pass->grid.whole && !pass->plain && !shows_beside_box(frame))
        find_coverage(pass->view, tight ? first->skip.low : frame->bounds.low,
                      tight ? first->skip.high : frame->bounds.high, frame->view.covered);
    return pass->cache->device->ops->march(pass->cache->device, slots, frame, target, report);
}

/* The highest cell_occupancy of a whole brick, or the most that it could be if it is still unread.
 */
static int occupancy_of(const render_pass *pass, int brick) {
    int most = 0;
    for (int i = 0; i < pass->frame.layer_count; i++) {
        const brick_state *state = brick_state_of(pass->entries[i], brick);
        const cell_test test = {style_of_layer(pass->frame.style, &pass->layers[i]),
                                pass->layers[i].table, pass->tables[i].visible_before};
        most = max_int(most, state->has_range && range_tells_what_shows(pass, i, brick)
                                 ? cell_occupancy(&test, state->range)
                                 : 255);
    }
    return most;
}

static vxm_status learn_range(const render_pass *pass, int layer, int brick, vxm_report *report) {
    const cached_volume *entry = pass->entries[layer];
    brick_state *state = brick_state_of(entry, brick);
    if (state->has_range || entry->layout.count == 1 || !range_tells_what_shows(pass, layer, brick))
        return VXM_OK;
    double levels[2];
    TRY(box_range(entry->volume, brick_box(entry, brick), levels, pass->cache->device->threads,
                  report));
    state->range = (cell_range){(float)((levels[0] - entry->fetch.lowest) * entry->fetch.gain),
                                (float)((levels[1] - entry->fetch.lowest) * entry->fetch.gain)};
    state->has_range = true;
    return VXM_OK;
}

static brick_query query_for(const render_pass *pass, int brick) {
    brick_query query = {describe_brick(&pass->grid, brick),
                         .maximum = (float)occupancy_of(pass, brick) / 255};
    find_coverage(pass->view, query.brick.low, query.brick.high, query.covered);
    return query;
}

static vxm_status add_brick(const render_pass *pass, int brick, const brick_query *query,
                            vxm_report *report) {
    /* Chunks would be decoded once more for a range, which only later pictures can repay. */
    for (int layer = 0; layer < pass->frame.layer_count; layer++)
        if (!pass->cache->is_for_one_picture || !volume_chunk(pass->entries[layer]->volume))
            TRY(learn_range(pass, layer, brick, report));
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

typedef struct {
    const render_pass *pass;
    const ranked_brick *bricks;
} blank_search;

/* A box of which no chunk is stored has a range that costs no reading. If even that fails, it
 * fails again when the brick's turn comes. */
static void learn_if_blank(void *context, size_t index) {
    const blank_search *search = context;
    const int brick = search->bricks[index].brick;
    for (int layer = 0; layer < search->pass->frame.layer_count; layer++) {
        const cached_volume *entry = search->pass->entries[layer];
        if (!brick_state_of(entry, brick)->has_range &&
            box_is_blank(entry->volume, brick_box(entry, brick)))
            learn_range(search->pass, layer, brick, NULL);
    }
}

/* Whether the box from one brick to a later one is in view. */
static bool span_is_in_view(const brick_grid *grid, const view_frustum *frustum, int first,
                            int last) {
    const march_brick low = describe_brick(grid, first), high = describe_brick(grid, last);
    return frustum_may_meet(frustum, low.low, high.high);
}

/* A close view of a huge volume meets few of its rows. */
static int list_bricks_in_view(const render_pass *pass, ranked_brick *bricks) {
    const brick_grid *grid = &pass->grid;
    const view_frustum frustum = frustum_of(pass->view, &pass->frame);
    double eye[3];
    eye_in_texels(&pass->frame.view, eye);
    const int nearest = brick_at(grid, eye), width = grid->counts[0];
    int count = 0;
    for (int row = 0; row < grid->count; row += width) {
        if (!span_is_in_view(grid, &frustum, row, row + width - 1))
            continue;
        for (int brick = row; brick < row + width; brick++)
            if (span_is_in_view(grid, &frustum, brick, brick))
                bricks[count++] = (ranked_brick){brick_rank(grid, nearest, brick), brick};
    }
    return count;
}

/* Lists the bricks that are in view, and not known to be clear. */
static vxm_status list_bricks(const render_pass *pass, ranked_brick *bricks, int *count,
                              vxm_report *report) {
    const int in_view = list_bricks_in_view(pass, bricks);
    if (pass->grid.side[0] > 0)
        TRY(pool_run_on(pass->cache->device->threads, (size_t)in_view, learn_if_blank,
                        &(blank_search){pass, bricks}, "finding chunks", report));
    *count = 0;
    for (int i = 0; i < in_view; i++)
        if (occupancy_of(pass, bricks[i].brick) > 0)
            bricks[(*count)++] = bricks[i];
    qsort(bricks, (size_t)*count, sizeof *bricks, compare_ranks);
    return VXM_OK;
}

static vxm_status add_all_bricks(const render_pass *pass, vxm_report *report) {
    ranked_brick *order = calloc((size_t)pass->grid.count + 1, sizeof *order);
    if (!order)
        return FAIL_OUT_OF_MEMORY(report);
    int count;
    vxm_status status = list_bricks(pass, order, &count, report);
    if (status == VXM_OK)
        status = add_ranked_bricks(pass, order, count, report);
    free(order);
    return status;
}

vxm_status pass_run(const render_pass *pass, film_target target, vxm_report *report) {
    backend *device = pass->cache->device;
    march_frame frame = pass->frame;
    for (cached_volume *entry = pass->cache->newest; entry; entry = entry->older)
        entry->pass++;
    if (pass->grid.whole)
        return march_in_brick(pass, 0, &frame, target, report);

    const size_t pixels = (size_t)frame.view.width * frame.view.height;
    TRY(device->ops->set_film(device, PARTIALS, NULL, partial_planes(&frame) * pixels, report));
    TRY(add_all_bricks(pass, report));
    if (pass->team->size > 1)
        TRY(composite_across_team(pass, pixels, report));
    if (pass->team->rank > 0 || target.suspends)
        return VXM_OK;
    /* Marching an empty brick turns the partials into pixels. It has no voxels for a cap. */
    frame.style.cuts = frame.style.cuts && !(frame.style.mode & FINDS_SURFACE);
    frame.brick = (march_brick){0};
    target.resumes = true;
    return device->ops->march(device, NULL, &frame, target, report);
}

/* ---- Several passes -------------------------------------------------------------------------- */

static vxm_status filter_totals(const render_pass *pass, packed_rgba *planes, vxm_report *report) {
    backend *device = pass->cache->device;
    const scene_view *view = pass->view;
    const size_t pixels = (size_t)view->size[0] * view->size[1];
    TRY(device->ops->get_film(device, TOTALS, planes, GUIDED_PLANES * pixels, report));
    float *numbers = (float *)planes;
    for (size_t i = 0; i < pixels * GUIDED_PLANES * 4; i++)
        numbers[i] /= (float)view_passes(view);
    TRY(denoise(pass->denoiser,
                (denoise_request){view->size[0], view->size[1], !is_opaque_black(view->background)},
                planes, report));
    for (size_t i = 0; i < pixels * 4; i++)
        numbers[i] *= 2;
    return device->ops->set_film(device, TOTALS, planes, pixels, report);
}

/* The filtered picture goes back as the sum of two passes, of which the second covers no pixel. */
static vxm_status develop_denoised(const render_pass *pass, film_target target,
                                   vxm_report *report) {
    march_frame frame = pass->frame;
    buffer room;
    TRY(buffer_allocate(&room,
                        GUIDED_PLANES * sizeof(packed_rgba) * frame.view.width * frame.view.height,
                        "the image", report));
    const vxm_status status = filter_totals(pass, (packed_rgba *)room.bytes, report);
    buffer_free(&room);
    TRY(status);
    memset(frame.view.covered, 0, sizeof frame.view.covered);
    frame.film.pass = 1;
    frame.film.more_passes = 0;
    return pass->cache->device->ops->march(pass->cache->device, NULL, &frame, target, report);
}

vxm_status passes_add(render_pass *pass, int first, int end, film_target target,
                      vxm_report *report) {
    enum { PASSES_IN_FLIGHT = 8 }; /* few enough that progress and cancelling keep up with a GPU */
    backend *device = pass->cache->device;
    march_frame *frame = &pass->frame;
    const int passes = view_passes(pass->view);
    const int at_once = frame->style.mode & SCATTERS ? device->paths_at_once : 1;
    const bool denoises = frame->film.has_guides && end == passes && !target.trial_seconds;
    const film_target unread = {.sums_passes = true, .resumes = target.resumes};
    target.sums_passes = passes > 1 || frame->film.has_guides;
    if (frame->film.has_guides && first == 0)
        TRY(device->ops->set_film(device, TOTALS, NULL,
                                  (size_t)GUIDED_PLANES * frame->view.width * frame->view.height,
                                  report));
    for (int done = first, next; done < end; done = next) {
        next = min_int(done + at_once, end);
        describe_pass(pass->view, done, frame);
        frame->film.more_passes = next - done - 1;
        report_part part;
        vxm_report *inner =
            report_part_begin(&part, report, NULL, (double)(done - first) / (end - first),
                              (double)(next - first) / (end - first));
        TRY(report_part_end(&part,
                            pass_run(pass, next < end || denoises ? unread : target, inner)));
        if ((next - first) % PASSES_IN_FLIGHT == 0)
            TRY(backend_wait(device, report));
    }
    return denoises ? develop_denoised(pass, target, report) : VXM_OK;
}
