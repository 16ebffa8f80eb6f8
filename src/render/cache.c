#include "render/cache.h"

#include <stdlib.h>
#include <string.h>

#include "base/machine.h"

/* ---- Cutting the space into bricks ----------------------------------------------------------- */

static const double LARGEST_BRICK = 128e6; /* bytes; smaller ones are more often clear or hidden */
enum { FEWEST_SLOTS = 4, MAX_BRICKS = 1 << 20 };

/* The finest grid with cells of `smallest` voxels or more, and at most `most` cells. */
static cell_grid choose_cell_grid(const int dims[3], int reach, int smallest, int most) {
    const int largest = 1024; /* no volume that fits in memory needs more */
    for (cell_grid grid = {.size = smallest, .reach = reach};; grid.size *= 2) {
        for (int axis = 0; axis < 3; axis++)
            grid.counts[axis] = (dims[axis] - 1) / grid.size + 2;
        if (voxel_count(grid.counts) <= (size_t)most || grid.size == largest) {
            grid.count = (int)voxel_count(grid.counts);
            return grid;
        }
    }
}

typedef struct {
    const backend *device;
    double room;
    brick_grid grid;
    int count;
    cached_volume *entries[MAX_FIELDS]; /* each once */
    box_layout layouts[MAX_FIELDS];
    double bytes;     /* of one box of each */
    bool too_long[3]; /* the axes of the space along which a box is past the device's limit */
} brick_plan;

/* The CPU marches a volume that is in memory where it lies. */
static bool takes_room(const backend *device, const vxm_volume *volume) {
    return device->ops->kind == VXM_BACKEND_GPU || vxm_volume_is_paged(volume);
}

static void size_box(brick_plan *plan, const vxm_volume *volume, box_layout *layout) {
    const brick_grid *grid = &plan->grid;
    const bool is_cut =
        volume->team.size > 1 || (grid->count > 1 && takes_room(plan->device, volume));
    for (int axis = 0; axis < 3; axis++) {
        const double *row = layout->to_texels[axis];
        double length = 0, lengths[3];
        int longest = 0;
        bool exact = row[3] == 0; /* or else a brick may start within a voxel */
        for (int i = 0; i < 3; i++) {
            length += lengths[i] =
                fabs(row[i]) * (double)divide_up(grid->part.size[i], grid->counts[i]);
            longest = lengths[i] > lengths[longest] ? i : longest;
            exact = exact && row[i] == (i == axis);
        }
        const int voxels = volume->info.dims[axis];
        layout->size[axis] =
            is_cut ? (int)fmin(ceil(length) + !exact + 2 * layout->margin, voxels) : voxels;
        plan->too_long[longest] |= layout->size[axis] > plan->device->longest_axis;
    }
    layout->count = voxel_count(layout->size) == voxel_count(volume->info.dims) ? 1 : grid->count;
    if (takes_room(plan->device, volume))
        plan->bytes += (double)box_bytes(volume, layout->size);
}

static bool size_boxes_and_fit(brick_plan *plan) {
    plan->grid.count = (int)voxel_count(plan->grid.counts);
    plan->bytes = 0;
    memset(plan->too_long, 0, sizeof plan->too_long);
    for (int i = 0; i < plan->count; i++)
        size_box(plan, plan->entries[i]->volume, &plan->layouts[i]);
    if (plan->too_long[0] || plan->too_long[1] || plan->too_long[2])
        return false;
    return plan->grid.count == 1
               ? plan->bytes * WITH_SKIP_MAPS <= plan->room
               : plan->bytes <= fmin(LARGEST_BRICK, plan->room / FEWEST_SLOTS / WITH_SKIP_MAPS);
}

/* Long rows are the quickest to read, so x counts for less. -1 if no cut would gain enough. */
static int axis_to_cut(const brick_plan *plan) {
    const int shortest = plan->count == 1 ? 2 * plan->layouts->margin : 4;
    int best = -1;
    double best_length = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double own = (double)plan->grid.part.size[axis] / plan->grid.counts[axis];
        const double length = plan->too_long[axis] ? INFINITY : own / (axis == 0 ? 8 : 1);
        if (own > shortest && length >= best_length) {
            best = axis;
            best_length = length;
        }
    }
    return best;
}

static vxm_status plan_bricks(brick_plan *plan, vxm_report *report) {
    const backend_ops *ops = plan->device->ops;
    while (!size_boxes_and_fit(plan)) {
        const int axis = axis_to_cut(plan);
        if (axis < 0 || plan->grid.count > MAX_BRICKS)
            return FAIL(
                report, VXM_ERROR_MEMORY,
                "%s of memory is too little for even a few bricks of %s; raise %s, or lower `step`",
                text_of_bytes(plan->room).chars, plan->count > 1 ? "these layers" : "this volume",
                ops->kind == VXM_BACKEND_GPU ? "`gpu-memory`" : "`memory`");
        plan->grid.counts[axis]++;
    }
    const int slots = (int)fmin(plan->grid.count, plan->room / (plan->bytes * WITH_SKIP_MAPS));
    for (int i = 0; i < plan->count; i++) {
        box_layout *layout = &plan->layouts[i];
        const vxm_volume *volume = plan->entries[i]->volume;
        const double bytes = (double)box_bytes(volume, layout->size);
        const double spare = takes_room(plan->device, volume)
                                 ? bytes / plan->bytes * plan->room / slots - bytes
                                 : INFINITY;
        const cell_grid finest =
            choose_cell_grid(layout->size, 0, ops->smallest_cell, ops->most_cells[0]);
        layout->slots = min_int(slots, layout->count);
        layout->most_cells = (int)fmin(spare / MAX_BYTES_PER_CELL, finest.count);
    }
    return VXM_OK;
}

static int coordinate_of(const brick_grid *grid, int brick, int axis) {
    for (int before = 0; before < axis; before++)
        brick /= grid->counts[before];
    return brick % grid->counts[axis];
}

static int face_before(const brick_grid *grid, int axis, int coordinate) {
    return grid->part.first[axis] +
           (int)((int64_t)grid->part.size[axis] * coordinate / grid->counts[axis]);
}

/* At the volume's faces a box is moved inward, not shortened, so that any slot fits any box. */
voxel_box brick_box(const cached_volume *entry, int brick) {
    const box_layout *layout = &entry->layout;
    voxel_box box;
    for (int axis = 0; axis < 3; axis++) {
        const double *row = layout->to_texels[axis];
        double low = row[3];
        for (int i = 0; i < 3; i++)
            low += row[i] * face_before(&entry->grid, i,
                                        coordinate_of(&entry->grid, brick, i) + (row[i] < 0));
        box.size[axis] = layout->size[axis];
        box.first[axis] = (int)clamp(floor(low) - layout->margin, 0,
                                     entry->volume->info.dims[axis] - box.size[axis]);
    }
    return box;
}

march_brick describe_brick(const brick_grid *grid, int brick) {
    march_brick described;
    for (int axis = 0; axis < 3; axis++) {
        const int coordinate = coordinate_of(grid, brick, axis);
        const int low = face_before(grid, axis, coordinate),
                  high = face_before(grid, axis, coordinate + 1);
        /* Rounding may put a step just outside the space, and some brick must take it. */
        described.low[axis] = (float)(low == 0 ? -1 : low);
        described.high[axis] = (float)(high == grid->dims[axis] ? high + 1 : high);
    }
    return described;
}

int brick_rank(const brick_grid *grid, const double eye[3], int brick) {
    int rank = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int coordinate = coordinate_of(grid, brick, axis);
        for (int face = 1; face < grid->counts[axis]; face++)
            rank += (face <= coordinate) != (face_before(grid, axis, face) <= eye[axis]);
    }
    return rank;
}

/* ---- Volumes --------------------------------------------------------------------------------- */

static void unload_all(backend *device, cached_volume *entry) {
    for (int i = 0; i < entry->layout.slots; i++)
        if (entry->slots[i].held)
            device->ops->unload(device, entry->slots[i].held);
    free(entry->slots);
    free(entry->bricks);
    entry->slots = NULL;
    entry->bricks = NULL;
    entry->layout = (box_layout){0};
}

static void evict(backend *device, cached_volume **link) {
    cached_volume *entry = *link;
    *link = entry->older;
    unload_all(device, entry);
    if (device->ops->forget)
        device->ops->forget(device, entry->volume);
    vxm_volume_destroy(entry->volume);
    free(entry);
}

void cache_clear(voxel_cache *cache) {
    while (cache->newest)
        evict(cache->device, &cache->newest);
}

/* Makes it the newest. NULL if memory is short. */
static cached_volume *find_or_add(voxel_cache *cache, const vxm_volume *volume) {
    cached_volume **link = &cache->newest;
    while (*link && (*link)->volume->id != volume->id)
        link = &(*link)->older;
    cached_volume *entry = *link ? *link : calloc(1, sizeof *entry);
    if (!entry)
        return NULL;
    if (*link)
        *link = entry->older;
    else
        entry->volume = volume_retain(volume);
    entry->fetch = cache->device->ops->fetch_scale_of(volume);
    entry->older = cache->newest;
    return cache->newest = entry;
}

static bool holds_same_boxes(const cached_volume *entry, const brick_grid *grid,
                             const box_layout *layout) {
    const box_layout *old = &entry->layout;
    if (!entry->slots || memcmp(layout->size, old->size, sizeof old->size) != 0 ||
        layout->slots != old->slots)
        return false;
    if (voxel_count(old->size) == voxel_count(entry->volume->info.dims))
        return true;
    bool same = layout->margin == old->margin &&
                memcmp(grid->counts, entry->grid.counts, sizeof grid->counts) == 0 &&
                memcmp(grid->dims, entry->grid.dims, sizeof grid->dims) == 0;
    for (int i = 0; i < 12; i++)
        same = same && layout->to_texels[i / 4][i % 4] == old->to_texels[i / 4][i % 4];
    return same;
}

static vxm_status make_slots(backend *device, cached_volume *entry, const box_layout *layout,
                             vxm_report *report) {
    unload_all(device, entry);
    brick_slot *slots = calloc((size_t)layout->slots + 1, sizeof *slots);
    entry->bricks = calloc((size_t)layout->count + 1, sizeof *entry->bricks);
    if (!slots || !entry->bricks) {
        free(slots);
        return FAIL_OUT_OF_MEMORY(report);
    }
    for (int i = 0; i < layout->slots; i++)
        slots[i].brick = -1;
    for (int i = 0; i < layout->count; i++)
        entry->bricks[i].slot = -1;
    entry->slots = slots;
    return VXM_OK;
}

/* From the newest on, keeps the entries that fit the budget and that a caller could still name. */
static void trim(voxel_cache *cache, double budget) {
    for (cached_volume **link = &cache->newest; *link;) {
        const cached_volume *entry = *link;
        const box_layout *layout = &entry->layout;
        if (takes_room(cache->device, entry->volume))
            budget -= layout->slots * ((double)box_bytes(entry->volume, layout->size) +
                                       (double)layout->most_cells * MAX_BYTES_PER_CELL);
        if (entry->last_call != cache->call && (budget < 0 || entry->volume->references == 1))
            evict(cache->device, link);
        else
            link = &(*link)->older;
    }
}

/* Members of a team take slabs along z. */
static brick_grid uncut_grid(const view_space *space, const vxm_team *team) {
    const int *dims = space->dims, members = max_int(team->size, 1);
    const int first = team_first_slice(dims[2], team->rank, members),
              end = team_first_slice(dims[2], team->rank + 1, members);
    return (brick_grid){{dims[0], dims[1], dims[2]},
                        {{0, 0, first}, {dims[0], dims[1], end - first}},
                        .counts = {1, 1, 1}};
}

/* Each paged volume was read with its own part of a given budget, or else with all that was free.
 * Colours come out of their key's part. */
static double room_on_host(voxel_cache *cache, const brick_plan *plan) {
    double sum = 0, most = 0;
    for (int i = 0; i < plan->count; i++) {
        const vxm_volume *volume = plan->entries[i]->volume;
        if (vxm_volume_is_paged(volume) && volume->level_type != VXM_UINT32) {
            sum += volume->memory;
            most = fmax(most, volume->memory);
        }
    }
    if (sum > most && cache->host_memory == 0)
        cache->host_memory = memory_available();
    return sum > 0 ? clamp(cache->host_memory, most, sum) : INFINITY;
}

vxm_status cache_admit(voxel_cache *cache, picture wanted, const field_source *fields, int count,
                       brick_grid *grid, cached_volume **entries, vxm_report *report) {
    const vxm_team *team = &wanted.layers->volume->team;
    brick_plan plan = {cache->device, cache->device->room,
                       .grid = uncut_grid(&wanted.view->space, team)};
    cache->call++;
    for (int i = 0; i < count; i++) {
        cached_volume *entry = entries[i] = find_or_add(cache, fields[i].volume);
        if (!entry)
            return FAIL_OUT_OF_MEMORY(report);
        if (entry->last_call == cache->call)
            continue;
        entry->last_call = cache->call;
        plan.entries[plan.count] = entry;
        box_layout *layout = &plan.layouts[plan.count++];
        map_to_texels(&wanted.view->space, fields[i].placement, layout->to_texels);
        /* What a step reaches beyond its middle: half its length, a gradient, and the cubic filter.
         */
        const double step =
            wanted.view->step * (wanted.view->space.unit / fields[i].placement->unit);
        layout->margin = max_int(3 + (int)ceil(step / 2), entry->layout.margin);
    }
    if (cache->device->ops->kind == VXM_BACKEND_CPU)
        plan.room = room_on_host(cache, &plan);

    if (plan.grid.part.size[2] > 0) /* a team may have more members than there are slices */
        TRY(plan_bricks(&plan, report));
    plan.grid.whole = plan.grid.count == 1 && team->size <= 1;
    for (int i = 0; i < plan.count; i++) {
        cached_volume *entry = plan.entries[i];
        if (!holds_same_boxes(entry, &plan.grid, &plan.layouts[i]))
            TRY(make_slots(cache->device, entry, &plan.layouts[i], report));
        entry->grid = plan.grid;
        entry->layout = plan.layouts[i];
    }
    *grid = plan.grid;
    trim(cache, plan.room);
    return VXM_OK;
}

/* ---- Bricks, and their skip maps ------------------------------------------------------------- */

/* Evicting the least recently used would reload every brick in every frame. Instead, what the last
 * frame used stays, and the rest take turns in two slots: one fills while the other is marched. */
static int choose_slot(const cached_volume *entry) {
    for (int i = 0; i < entry->layout.slots; i++)
        if (entry->slots[i].brick < 0)
            return i;
    for (int i = 0; i < entry->layout.slots; i++)
        if (entry->slots[i].last_pass + 1 < entry->pass)
            return i;
    return entry->layout.slots - 1 - (int)(entry->loads % 2);
}

static vxm_status load(voxel_cache *cache, cached_volume *entry, int brick, vxm_report *report) {
    backend *device = cache->device;
    const int index = choose_slot(entry);
    brick_slot *slot = &entry->slots[index];
    if (slot->brick >= 0)
        entry->bricks[slot->brick].slot = -1;
    *slot = (brick_slot){.held = slot->held, .brick = -1};
    const voxel_box box = brick_box(entry, brick);
    const vxm_status status =
        device->ops->load(device, entry->volume, box, entry->layout.count > 1, &slot->held, report);
    if (status != VXM_OK) {
        if (slot->held)
            device->ops->unload(device, slot->held);
        slot->held = NULL;
        return status;
    }
    slot->brick = brick;
    entry->bricks[brick].slot = index;
    entry->loads++;
    cache->bytes_loaded += box_bytes(entry->volume, box.size);
    return VXM_OK;
}

vxm_status cache_fetch(voxel_cache *cache, cached_volume *entry, int brick, brick_slot **slot,
                       vxm_report *report) {
    brick = entry->layout.count > 1 ? brick : 0;
    if (entry->bricks[brick].slot < 0)
        TRY(load(cache, entry, brick, report));
    *slot = &entry->slots[entry->bricks[brick].slot];
    (*slot)->last_pass = entry->pass;
    return VXM_OK;
}

static void describe_skip_map(cell_grid grid, cell_box occupied, march_layer *layer) {
    const float size = (float)grid.size;
    march_skip_map *map = &layer->skip;
    *map = (march_skip_map){.cell_count = grid.count,
                            .row_cells = (float)grid.counts[0],
                            .slice_cells = (float)(grid.counts[0] * grid.counts[1]),
                            .cell_size = size,
                            .per_texel = 1 / size};
    for (int axis = 0; axis < 3; axis++)
        map->bias[axis] = 0.5f - (layer->volume.origin[axis] + 0.5f) / size;
    for (int axis = 0; axis < 3 && occupied.first[axis] <= occupied.last[axis]; axis++) {
        const float origin = layer->volume.origin[axis];
        map->low[axis] = origin + fmaxf((float)(occupied.first[axis] - 1) * size + 0.25f, -0.25f);
        map->high[axis] = origin + fminf((float)occupied.last[axis] * size + 0.75f,
                                         layer->volume.size[axis] + 0.25f);
    }
}

static bool is_built_alike(const built_map *a, const built_map *b) {
    bool same = a->shape_number == b->shape_number && a->mode == b->mode;
    for (size_t i = 0; i < COUNT_OF(a->coord); i++)
        same = same && a->coord[i] == b->coord[i];
    return same;
}

vxm_status cache_map(voxel_cache *cache, const cached_volume *entry, brick_slot *slot, int map,
                     const baked_table *table, march_frame *frame, int layer, vxm_report *report) {
    backend *device = cache->device;
    const box_layout *layout = &entry->layout;
    const cell_test test = {style_of_layer(frame->style, &frame->layers[layer]),
                            frame->layers[layer].table, table->visible_before};
    /* A streamed brick is marched just once, which would not repay a fine map. */
    const int most = device->ops->most_cells[(frame->style.mode & KEEPS_MAXIMUM) != 0] /
                     (layout->slots < layout->count ? 8 : 1);
    const cell_grid cells =
        choose_cell_grid(layout->size, frame->style.filter == FILTER_CUBIC,
                         device->ops->smallest_cell, min_int(most, layout->most_cells));
    if (cells.size != slot->cells.size || cells.reach != slot->cells.reach) {
        *slot =
            (brick_slot){.held = slot->held, .brick = slot->brick, .last_pass = slot->last_pass};
        TRY(device->ops->measure_cells(device, slot->held, cells, report));
        slot->cells = cells;
    }
    const march_table *numbers = &test.table;
    built_map wanted = {
        table->shape_number,
        test.style.mode,
        {numbers->scale, numbers->bias, numbers->log_gain, numbers->log_offset, numbers->iso},
        .occupied.last = {cells.counts[0] - 1, cells.counts[1] - 1, cells.counts[2] - 1}};
    built_map *built = &slot->maps[map];
    if (!is_built_alike(built, &wanted)) {
        built->shape_number = 0;
        TRY(device->ops->map_cells(device, slot->held, layer, map, cells, &test, &wanted.occupied,
                                   &wanted.entries, report));
        *built = wanted;
    }
    describe_skip_map(cells, built->occupied, &frame->layers[layer]);
    frame->layers[layer].skip.entries = built->entries;
    return VXM_OK;
}
