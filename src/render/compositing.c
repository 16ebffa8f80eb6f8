#include "render/compositing.h"

#include <string.h>

#include "base/numbers.h"
#include "base/report.h"
#include "render/brick_grid.h"

/* As partial_of lays them out. */
static void merge_behind(march_mode mode, stored_color *front, const stored_color *back,
                         size_t count) {
    for (size_t i = 0; mode == MARCH_PEAK && i < count; i++)
        front[i].red = back[i].red > front[i].red ? back[i].red : front[i].red;
    for (size_t i = 0; mode != MARCH_PEAK && i < count; i++) {
        const stored_color a = front[i], b = back[i];
        const float through = 1 - a.alpha; /* 1 for an average, whose sums thus add up */
        front[i] = (stored_color){a.red + through * b.red, a.green + through * b.green,
                                  a.blue + through * b.blue, a.alpha + through * b.alpha};
    }
}

/* Members hold slabs along z. Rays leave the eye's slab upward or downward, never both. */
static void merge_strips(const vxm_volume *volume, const march_frame *frame,
                         const stored_color *strips, size_t strip, stored_color *merged) {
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
static vxm_status exchange(backend *holder, const march_frame *frame, size_t strip,
                           stored_color *own, stored_color *received, vxm_report *report) {
    const vxm_team *team = &holder->volume->team;
    const size_t pixels = (size_t)frame->view.width * frame->view.height,
                 bytes = strip * sizeof *own;
    TRY(holder->does->get_partials(holder, own, pixels, report));
    if (!team->all_to_all(team->user, own, received, bytes))
        return fail_with_team(report);
    merge_strips(holder->volume, frame, received, strip, own);
    if (!team->gather(team->user, own, received, bytes))
        return fail_with_team(report);
    return team->rank == 0 ? holder->does->set_partials(holder, received, pixels, report) : VXM_OK;
}

vxm_status composite_across_team(backend *holder, const march_frame *frame, vxm_report *report) {
    const size_t members = (size_t)holder->volume->team.size;
    const size_t strip = divide_up((size_t)frame->view.width * frame->view.height, members);
    buffer room;
    TRY(buffer_allocate(&room, 2 * members * strip * sizeof(stored_color), "the image", report));
    stored_color *own = (stored_color *)room.bytes;
    const vxm_status status = exchange(holder, frame, strip, own, own + members * strip, report);
    buffer_free(&room);
    return status;
}
