#include "render/cache.h"

#include <stdlib.h>
#include <string.h>

/* ---- Cutting a volume into bricks ------------------------------------------------------------ */

static const double LARGEST_BRICK = 128e6; /* bytes; smaller ones are more often clear or hidden */
enum { FEWEST_SLOTS = 4, MOST_BRICKS = 1 << 20 };

static void size_bricks(const int dims[3], brick_grid *grid) {
    for (int axis = 0; axis < 3; axis++) {
        const int own = (int)divide_up(grid->part.size[axis], grid->counts[axis]);
        grid->size[axis] = min_int(own + 2 * grid->margin, dims[axis]);
    }
    grid->count = (int)voxel_count(grid->counts);
}

/* Long rows are the quickest to read, so x counts for less. -1 if no cut would gain enough. */
static int axis_to_cut(const brick_grid *grid, int longest_allowed) {
    int best = -1;
    double best_length = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double own = (double)grid->part.size[axis] / grid->counts[axis];
        const double length =
            grid->size[axis] > longest_allowed ? INFINITY : own / (axis == 0 ? 8 : 1);
        if (own > 2 * grid->margin && length >= best_length) {
            best = axis;
            best_length = length;
        }
    }
    return best;
}

static bool fits(const backend *device, const vxm_volume *volume, const brick_grid *grid,
                 double room) {
    const int *size = grid->size;
    const double bytes = (double)box_bytes(volume, size);
    if (max_int(size[0], max_int(size[1], size[2])) > device->longest_axis)
        return false;
    return grid->count == 1 ? bytes * WITH_SKIP_MAPS <= room
                            : bytes <= fmin(LARGEST_BRICK, room / FEWEST_SLOTS / WITH_SKIP_MAPS);
}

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

static vxm_status plan_bricks(const backend *device, const vxm_volume *volume, int margin,
                              double room, brick_grid *grid, vxm_report *report) {
    const int *dims = volume->info.dims;
    *grid = (brick_grid){.part = volume->part, .margin = margin, .counts = {1, 1, 1}};
    if (voxel_count(grid->part.size) == 0)
        return VXM_OK; /* a team may have more members than the volume has slices */
    for (size_bricks(dims, grid); !fits(device, volume, grid, room); size_bricks(dims, grid)) {
        const int axis = axis_to_cut(grid, device->longest_axis);
        if (axis < 0 || grid->count > MOST_BRICKS)
            return FAIL(
                report, VXM_ERROR_MEMORY,
                "%s of memory is too little for even a few bricks of this volume; raise %s, "
                "or lower `step`",
                text_of_bytes(room).chars,
                device->ops->kind == VXM_BACKEND_GPU ? "`gpu-memory`" : "`memory`");
        grid->counts[axis]++;
    }
    const double bytes = (double)box_bytes(volume, grid->size);
    grid->whole = grid->count == 1 && volume->team.size <= 1;
    grid->slots = (int)fmin(grid->count, room / (bytes * WITH_SKIP_MAPS));
    const double cells = (room / grid->slots - bytes) / MOST_BYTES_PER_CELL;
    const backend_ops *ops = device->ops;
    const cell_grid finest =
        choose_cell_grid(grid->size, 0, ops->smallest_cell, ops->most_cells[0]);
    grid->most_cells = (int)fmin(cells, finest.count);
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

/* At the volume's faces a brick is moved inward, not shortened, so that any slot fits any brick. */
voxel_box brick_box(const brick_grid *grid, const int dims[3], int brick) {
    voxel_box box;
    for (int axis = 0; axis < 3; axis++) {
        const int first = face_before(grid, axis, coordinate_of(grid, brick, axis)) - grid->margin;
        box.size[axis] = grid->size[axis];
        box.first[axis] = clamp_int(first, 0, dims[axis] - box.size[axis]);
    }
    return box;
}

march_brick describe_brick(const brick_grid *grid, const int dims[3], int brick) {
    march_brick described;
    for (int axis = 0; axis < 3; axis++) {
        const int coordinate = coordinate_of(grid, brick, axis);
        const int low = face_before(grid, axis, coordinate),
                  high = face_before(grid, axis, coordinate + 1);
        /* Rounding may put a step just outside the volume, and some brick must take it. */
        described.low[axis] = (float)(low == 0 ? -1 : low);
        described.high[axis] = (float)(high == dims[axis] ? high + 1 : high);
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
    for (int i = 0; i < entry->grid.slots; i++)
        if (entry->slots[i].held)
            device->ops->unload(device, entry->slots[i].held);
    free(entry->slots);
    free(entry->bricks);
    entry->slots = NULL;
    entry->bricks = NULL;
    entry->grid = (brick_grid){0};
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
    entry->last_call = cache->call;
    entry->older = cache->newest;
    return cache->newest = entry;
}

/* Keeps the entry's bricks if `room` would cut it the same way. */
static vxm_status replan(backend *device, cached_volume *entry, double step, double room,
                         vxm_report *report) {
    /* What a step reaches beyond its middle: half its length, a gradient, and the cubic filter. */
    const int margin = max_int(3 + (int)ceil(step / 2), entry->grid.margin);
    brick_grid grid;
    TRY(plan_bricks(device, entry->volume, margin, room, &grid, report));
    const brick_grid *old = &entry->grid;
    if (entry->slots && grid.slots == old->slots && grid.most_cells == old->most_cells &&
        memcmp(grid.counts, old->counts, sizeof grid.counts) == 0 &&
        (grid.whole || margin == old->margin))
        return VXM_OK;
    unload_all(device, entry);
    brick_slot *slots = calloc((size_t)grid.slots + 1, sizeof *slots);
    entry->bricks = calloc((size_t)grid.count + 1, sizeof *entry->bricks);
    if (!slots || !entry->bricks) {
        free(slots);
        return FAIL_OUT_OF_MEMORY(report);
    }
    for (int i = 0; i < grid.slots; i++)
        slots[i].brick = -1;
    for (int i = 0; i < grid.count; i++)
        entry->bricks[i].slot = -1;
    entry->slots = slots;
    entry->grid = grid;
    return VXM_OK;
}

/* The CPU marches a volume that is in memory where it lies. */
static bool takes_room(const backend *device, const vxm_volume *volume) {
    return device->ops->kind == VXM_BACKEND_GPU || vxm_volume_is_paged(volume);
}

/* From the newest on, keeps the entries that fit the budget and that a caller could still name. */
static void trim(voxel_cache *cache, double budget) {
    for (cached_volume **link = &cache->newest; *link;) {
        const cached_volume *entry = *link;
        const brick_grid *grid = &entry->grid;
        if (takes_room(cache->device, entry->volume))
            budget -= grid->slots * ((double)box_bytes(entry->volume, grid->size) +
                                     (double)grid->most_cells * MOST_BYTES_PER_CELL);
        if (entry->last_call != cache->call && (budget < 0 || entry->volume->references == 1))
            evict(cache->device, link);
        else
            link = &(*link)->older;
    }
}

vxm_status cache_admit(voxel_cache *cache, const vxm_volume *const *volumes, int count, double step,
                       cached_volume **entries, vxm_report *report) {
    backend *device = cache->device;
    cache->call++;
    for (int i = 0; i < count; i++)
        if (!(entries[i] = find_or_add(cache, volumes[i])))
            return FAIL_OUT_OF_MEMORY(report);
    double budget = device->room, total = 0;
    for (cached_volume *entry = cache->newest; entry; entry = entry->older) {
        const vxm_volume *volume = entry->volume;
        if (device->ops->kind == VXM_BACKEND_CPU && vxm_volume_is_paged(volume))
            budget = fmin(budget, volume->memory);
        if (entry->last_call == cache->call && takes_room(device, volume))
            total += (double)box_bytes(volume, volume->info.dims);
    }
    for (int i = 0; i < count; i++) {
        const double bytes = (double)box_bytes(volumes[i], volumes[i]->info.dims);
        TRY(replan(device, entries[i], step,
                   takes_room(device, volumes[i]) ? bytes / total * budget : INFINITY, report));
    }
    trim(cache, budget);
    return VXM_OK;
}

/* ---- Bricks, and their skip maps ------------------------------------------------------------- */

/* Evicting the least recently used would reload every brick in every frame. Instead, what the last
 * frame used stays, and the rest take turns in two slots: one fills while the other is marched. */
static int choose_slot(const cached_volume *entry) {
    for (int i = 0; i < entry->grid.slots; i++)
        if (entry->slots[i].brick < 0)
            return i;
    for (int i = 0; i < entry->grid.slots; i++)
        if (entry->slots[i].last_pass + 1 < entry->pass)
            return i;
    return entry->grid.slots - 1 - (int)(entry->loads % 2);
}

static vxm_status load(voxel_cache *cache, cached_volume *entry, int brick, vxm_report *report) {
    backend *device = cache->device;
    const int index = choose_slot(entry);
    brick_slot *slot = &entry->slots[index];
    if (slot->brick >= 0)
        entry->bricks[slot->brick].slot = -1;
    *slot = (brick_slot){.held = slot->held, .brick = -1};
    const voxel_box box = brick_box(&entry->grid, entry->volume->info.dims, brick);
    const vxm_status status =
        device->ops->load(device, entry->volume, box, entry->grid.count > 1, &slot->held, report);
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
    if (entry->bricks[brick].slot < 0)
        TRY(load(cache, entry, brick, report));
    *slot = &entry->slots[entry->bricks[brick].slot];
    (*slot)->last_pass = entry->pass;
    return VXM_OK;
}

static bool tests_alike(const cell_test *a, const cell_test *b) {
    const march_table *x = &a->table, *y = &b->table;
    return a->visible_before == b->visible_before && a->style.mode == b->style.mode &&
           a->style.logarithmic == b->style.logarithmic && x->intervals == y->intervals &&
           x->scale == y->scale && x->bias == y->bias && x->log_gain == y->log_gain &&
           x->log_offset == y->log_offset && x->iso == y->iso;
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

vxm_status cache_map(voxel_cache *cache, const cached_volume *entry, brick_slot *slot,
                     const baked_table *table, march_frame *frame, int layer, vxm_report *report) {
    backend *device = cache->device;
    const brick_grid *grid = &entry->grid;
    /* A streamed brick is marched just once, which would not repay a fine map. */
    const int most = device->ops->most_cells[(frame->style.mode & KEEPS_MAXIMUM) != 0] /
                     (grid->slots < grid->count ? 8 : 1);
    const cell_grid cells =
        choose_cell_grid(grid->size, frame->style.filter == FILTER_CUBIC,
                         device->ops->smallest_cell, min_int(most, grid->most_cells));
    if (cells.size != slot->cells.size || cells.reach != slot->cells.reach) {
        slot->cells.size = slot->mapped.table.intervals = 0;
        TRY(device->ops->measure_cells(device, slot->held, cells, report));
        slot->cells = cells;
    }
    const cell_test test = {frame->style, frame->layers[layer].table, table->visible_before};
    if (!tests_alike(&test, &slot->mapped) || slot->mapped_shape != table->shape_number) {
        slot->mapped.table.intervals = 0;
        slot->occupied =
            (cell_box){.last = {cells.counts[0] - 1, cells.counts[1] - 1, cells.counts[2] - 1}};
        TRY(device->ops->map_cells(device, slot->held, layer, cells, &test, &slot->occupied,
                                   report));
        slot->mapped = test;
        slot->mapped_shape = table->shape_number;
    }
    describe_skip_map(cells, slot->occupied, &frame->layers[layer]);
    return VXM_OK;
}
