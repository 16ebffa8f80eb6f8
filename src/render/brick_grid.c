#include "render/brick_grid.h"

#include "base/numbers.h"
#include "base/report.h"
#include "volume/boxes.h"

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

static bool fits(const backend *holder, const brick_grid *grid) {
    const int *size = grid->size;
    const double bytes = (double)box_bytes(holder->volume, size);
    if (max_int(size[0], max_int(size[1], size[2])) > holder->longest_axis)
        return false;
    return grid->count == 1
               ? bytes * WITH_SKIP_MAPS <= holder->room
               : bytes <= fmin(LARGEST_BRICK, holder->room / FEWEST_SLOTS / WITH_SKIP_MAPS);
}

vxm_status brick_grid_plan(const backend *holder, int margin, brick_grid *grid,
                           vxm_report *report) {
    const vxm_volume *volume = holder->volume;
    const int *dims = volume->info.dims;
    *grid = (brick_grid){.part = volume->part, .margin = margin, .counts = {1, 1, 1}};
    if (voxel_count(grid->part.size) == 0)
        return VXM_OK; /* a team may have more members than the volume has slices */
    for (size_bricks(dims, grid); !fits(holder, grid); size_bricks(dims, grid)) {
        const int axis = axis_to_cut(grid, holder->longest_axis);
        if (axis < 0 || grid->count > MOST_BRICKS)
            return FAIL(
                report, VXM_ERROR_MEMORY,
                "%s of memory is too little for even a few bricks of this volume; raise %s, "
                "or lower `step`",
                text_of_bytes(holder->room).chars,
                holder->does->kind == VXM_BACKEND_GPU ? "`gpu-memory`" : "`memory`");
        grid->counts[axis]++;
    }
    const double bytes = (double)box_bytes(volume, grid->size);
    grid->whole = grid->count == 1 && volume->team.size <= 1;
    grid->slots = (int)fmin(grid->count, holder->room / (bytes * WITH_SKIP_MAPS));
    const double cells = (holder->room / grid->slots - bytes) / MOST_BYTES_PER_CELL;
    grid->most_cells = (int)fmin(cells, INT32_MAX);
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

void eye_in_texels(const march_view *view, double eye[3]) {
    for (int axis = 0; axis < 3; axis++)
        eye[axis] = view->target[axis] +
                    (view->forward[axis] == 0 ? 0 : (double)view->forward[axis] * view->eye);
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
