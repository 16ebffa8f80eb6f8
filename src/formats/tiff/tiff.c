#include "formats/tiff/tiff.h"

#include <inttypes.h>
#include <string.h>

#include "base/numbers.h"
#include "base/report.h"
#include "formats/common/budget.h"
#include "formats/common/choices.h"
#include "formats/common/jobs.h"
#include "formats/common/samples.h"
#include "formats/tiff/ome_planes.h"

typedef struct {
    const tiff_stack *stack;
    stored_volume *stored;
    int64_t channel, frame; /* of the layout */
    int sample;             /* of a page's pixels */
    tiff_plane *planes;     /* one for each slice, unless the planes run on in `file` */
    input_file file;
} stack_load;

bool has_tiff_signature(const uint8_t head[4]) {
    return memcmp(head, "II*\0", 4) == 0 || memcmp(head, "MM\0*", 4) == 0 ||
           memcmp(head, "II+\0", 4) == 0 || memcmp(head, "MM\0+", 4) == 0;
}

static vxm_status fit_layout_to_pages(const read_request *request, tiff_stack *stack) {
    stack_layout *layout = &stack->layout;
    const int64_t declared = layout_plane_count(layout), held = tiff_stack_planes_held(stack);
    if (declared > held)
        return FAIL(request->report, VXM_ERROR_FORMAT,
                    "the file is cut short: its description promises %" PRId64 " planes, which it "
                    "does not hold; copy or export it again",
                    declared);
    if (declared == held)
        return VXM_OK;
    if (layout->declared && declared > 1)
        report_note(request->report,
                    "%s: its description tells of %" PRId64 " planes, but it has %" PRId64
                    "; reading them all as slices",
                    request->path, declared, held);
    memcpy(layout->sizes, (int64_t[]){held, 1, 1}, sizeof layout->sizes);
    return VXM_OK;
}

static int64_t plane_of_slice(const stack_load *load, size_t z) {
    return layout_plane_at(&load->stack->layout,
                           (int64_t[]){(int64_t)z, load->channel, load->frame});
}

static uint8_t *slice_at(const stack_load *load, size_t z) {
    const stored_volume *stored = load->stored;
    return stored->voxels.bytes + stored->voxels.size / (size_t)stored->info.dims[2] * z;
}

static vxm_status read_plain_slice(void *context, void *state, size_t z, vxm_report *report) {
    const stack_load *load = context;
    const page_shape *shape = &load->stack->shape;
    const size_t bytes = page_bytes(shape), size = vxm_type_size(shape->type);
    const uint64_t offset = load->stack->index.plain_offset + plane_of_slice(load, z) * bytes;
    if (shape->samples == 1)
        return input_read(&load->file, offset, slice_at(load, z), bytes, report);
    buffer *scratch = state;
    TRY(buffer_reserve(scratch, bytes, "a slice", report));
    TRY(input_read(&load->file, offset, scratch->bytes, bytes, report));
    gather_samples(scratch->bytes + load->sample * size, size, shape->samples,
                   shape->width * shape->height, slice_at(load, z));
    return VXM_OK;
}

static vxm_status decode_slice(void *context, void *state, size_t z, vxm_report *report) {
    const stack_load *load = context;
    const tiff_plane *plane = &load->planes[z];
    const char *path = plane->other_path ? plane->other_path : load->stack->path;
    vxm_status status = check_same_shape(&plane->page.shape, &load->stack->shape, report);
    if (status == VXM_OK)
        status = tiff_page_read(load->stack->library, path, &plane->page, load->sample, state,
                                slice_at(load, z), report);
    return plane->other_path ? report_about(report, status, text_file_name(path)) : status;
}

static vxm_status load_slices(stack_load *load, vxm_report *report) {
    stored_volume *stored = load->stored;
    const job_list jobs = {.stage = "reading slices",
                           .count = (size_t)stored->info.dims[2],
                           .context = load,
                           .run = load->planes ? decode_slice : read_plain_slice,
                           .state_size = sizeof(buffer),
                           .release = release_buffer,
                           .scratch_bytes = load->planes ? load->planes[0].page.scratch
                                                         : page_bytes(&load->stack->shape),
                           .voxels = &stored->voxels};
    return jobs_run(&jobs, report);
}

static vxm_status load_running_planes(stack_load *load, vxm_report *report) {
    load->stored->swapped = endian_is_swapped(load->stack->index.endian);
    TRY(input_open(&load->file, load->stack->path, report));
    const vxm_status status = load_slices(load, report);
    input_close(&load->file);
    return status;
}

static vxm_status load_pages(stack_load *load, vxm_report *report) {
    const tiff_stack *stack = load->stack;
    const size_t depth = (size_t)load->stored->info.dims[2];
    load->planes = calloc(depth, sizeof *load->planes);
    if (!load->planes)
        return FAIL_OUT_OF_MEMORY(report);
    const plane_search search = {stack->library, stack->path,   &stack->index, stack->image,
                                 &stack->layout, load->channel, load->frame};
    vxm_status status =
        stack->image ? ome_find_planes(&search, load->planes, load->stored, report) : VXM_OK;
    for (size_t z = 0; z < depth && !stack->image; z++)
        load->planes[z].page = stack->index.pages[plane_of_slice(load, z)];
    if (status == VXM_OK)
        status = load_slices(load, report);
    for (size_t z = 0; z < depth; z++)
        free(load->planes[z].other_path);
    free(load->planes);
    return status;
}

vxm_status tiff_stack_read(const read_request *request, tiff_stack *stack, stored_volume *stored) {
    if (!stack->image)
        TRY(fit_layout_to_pages(request, stack));
    const page_shape *shape = &stack->shape;
    const int64_t *sizes = stack->layout.sizes;
    TRY(stored_set_shape(stored, (int64_t[]){shape->width, shape->height, sizes[PLANE_Z]},
                         shape->type, request->report));
    stored->info.channels = (int)min_size(sizes[PLANE_CHANNEL] * shape->samples, INT32_MAX);
    stored->info.frames = (int)sizes[PLANE_TIME];
    TRY(check_channel_and_frame(request, stored));
    tiff_stack_place(request, stack, stored);
    TRY(budget_allocate(request, stored));

    stack_load load = {stack, stored, .channel = request->options->channel / shape->samples,
                       .frame = request->options->frame,
                       .sample = request->options->channel % shape->samples};
    const bool runs_on = tiff_stack_planes_held(stack) > (int64_t)stack->index.page_count;
    return (runs_on ? load_running_planes : load_pages)(&load, request->report);
}

vxm_status read_tiff(const read_request *request, stored_volume *stored) {
    tiff_stack stack;
    vxm_status status = tiff_stack_open(request, &stack, stored);
    if (status == VXM_OK)
        status = tiff_stack_read(request, &stack, stored);
    tiff_stack_close(&stack);
    return status;
}

static bool starts_like_tiff(const format_probe *probe) {
    return has_tiff_signature(probe->head);
}

const volume_format TIFF_FORMAT = {
    .name = "tiff",
    .matches_content = starts_like_tiff,
    .endings = ".tif|.tiff",
    .has_series = true,
    .read = read_tiff,
};
