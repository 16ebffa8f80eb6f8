#include "formats/tiff/tiff.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/common/budget.h"
#include "formats/common/jobs.h"
#include "formats/common/samples.h"
#include "formats/dicom/elements.h"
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

vxm_status check_same_shape(const page_shape *found, const page_shape *expected,
                            vxm_report *report) {
    if (same_shape(found, expected))
        return VXM_OK;
    return FAIL(report, VXM_ERROR_FORMAT,
                "it has %" PRId64 "x%" PRId64 " pixels of %d %s, but other slices have %" PRId64
                "x%" PRId64 " of %d %s; move it away, or export all slices alike",
                found->width, found->height, found->samples, vxm_type_name(found->type),
                expected->width, expected->height, expected->samples,
                vxm_type_name(expected->type));
}

static bool outranks(const tiff_page *a, const tiff_page *b) {
    if (a->is_extra != b->is_extra)
        return b->is_extra;
    return (double)a->shape.width * (double)a->shape.height >
           (double)b->shape.width * (double)b->shape.height;
}

/* Keeps the pages that are like the largest one. */
static void drop_other_pages(const read_request *request, tiff_index *index) {
    tiff_page main = index->pages[0];
    for (size_t i = 1; i < index->page_count; i++)
        if (outranks(&index->pages[i], &main))
            main = index->pages[i];
    if (main.directory != index->pages[0].directory)
        index->plain_offset = 0;
    size_t kept = 0, unlike = 0;
    for (size_t i = 0; i < index->page_count; i++) {
        const tiff_page *page = &index->pages[i];
        if (page->is_extra == main.is_extra && same_shape(&page->shape, &main.shape))
            index->pages[kept++] = *page;
        else
            unlike += !page->is_extra;
    }
    if (unlike > 0)
        report_note(request->report, "%s: skipped the pages of another size or type, %zu of %zu",
                    request->path, unlike, index->page_count);
    index->page_count = kept;
}

/* An image's pages are like the first one that it has in this file. */
static page_shape shape_of_image(const tiff_index *index, const ome_image *image) {
    for (size_t i = 0; i < image->block_count; i++)
        if (image->blocks[i].in_own_file && image->blocks[i].page < (int64_t)index->page_count)
            return index->pages[image->blocks[i].page].shape;
    page_shape shape = index->pages[0].shape;
    if (image->block_count > 0) {
        shape.width = image->width;
        shape.height = image->height;
    }
    return shape;
}

static vxm_status open_ome(const read_request *request, tiff_stack *stack, stored_volume *stored) {
    TRY(ome_read(stack->library, stack->path, &stack->index, &stack->ome, stored, request->report));
    TRY(ome_choose_image(request, &stack->ome, &stack->image));
    stack->shape = shape_of_image(&stack->index, stack->image);
    stack->layout = stack->image->layout;
    int64_t *channels = &stack->layout.sizes[AXIS_CHANNEL];
    if (stack->shape.samples > 0 && *channels % stack->shape.samples == 0)
        *channels /= stack->shape.samples;
    return VXM_OK;
}

vxm_status tiff_stack_open(const read_request *request, tiff_stack *stack, stored_volume *stored) {
    *stack = (tiff_stack){.path = request->path};
    TRY(tiff_library_load(&stack->library, request->report));
    TRY(tiff_index_read(stack->library, stack->path, &stack->index, request->report));
    TRY(stored_add_source(stored, stack->index.identity, request->report));
    if (is_ome(stack->index.description)) {
        TRY(open_ome(request, stack, stored));
    } else {
        drop_other_pages(request, &stack->index);
        stack->shape = stack->index.pages[0].shape;
        TRY(layout_from_description(&stack->index, &stack->layout, request->report));
    }
    if (stack->shape.type == VXM_TYPE_AUTO || stack->shape.samples == 0)
        return FAIL(request->report, VXM_ERROR_FORMAT,
                    "its %d-bit samples of SampleFormat %d are no integers or floats that voxmarch "
                    "reads; export it as 8, 16 or 32 bits",
                    stack->shape.bits, stack->shape.format);
    return VXM_OK;
}

void tiff_stack_close(tiff_stack *stack) {
    ome_free(&stack->ome);
    tiff_index_free(&stack->index);
    tiff_library_free(stack->library);
}

static size_t page_bytes(const page_shape *shape) {
    return (size_t)(shape->width * shape->height) * shape->samples * vxm_type_size(shape->type);
}

int64_t tiff_stack_planes_held(const tiff_stack *stack) {
    const tiff_index *index = &stack->index;
    const int64_t declared = layout_plane_count(&stack->layout);
    const bool runs_on =
        stack->layout.may_run_on && index->page_count == 1 && index->plain_offset &&
        (index->file_size - index->plain_offset) / page_bytes(&stack->shape) >= (uint64_t)declared;
    return runs_on ? declared : (int64_t)index->page_count;
}

/* The Orientation tag says where the first row and the first column are meant to be. */
void tiff_stack_place(const read_request *request, const tiff_stack *stack, stored_volume *stored) {
    static const struct {
        bool transposed;
        int x_sign, y_sign;
    } orientations[] = {{false, 1, 1}, {false, -1, 1}, {false, -1, -1}, {false, 1, -1},
                        {true, 1, 1},  {true, 1, -1},  {true, -1, -1},  {true, -1, 1}};
    const stack_layout *layout = &stack->layout;
    double spacing[3], *affine = stored->info.affine;
    layout_spacing(layout, spacing);
    const int code = clamp_int(stack->index.orientation - 1, 0, 7);
    const bool transposed = orientations[code].transposed;
    affine[0] = affine[5] = 0;
    affine[transposed ? 4 : 0] = orientations[code].x_sign * spacing[0];
    affine[transposed ? 1 : 5] = orientations[code].y_sign * spacing[1];
    affine[10] = spacing[2];
    memcpy(stored->info.unit, layout->spacing[0].unit, sizeof stored->info.unit);
    stored->slope = layout->slope;
    stored->intercept = layout->intercept;
    if (spacing[0] != 1 && layout->spacing[2].size == 0 && stored->info.dims[2] > 1 &&
        isnan(request->options->spacing[2]))
        report_note(request->report,
                    "%s: it gives no distance between slices, so that is a pixel's width, %g; "
                    "--spacing sets another",
                    request->path, spacing[2]);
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
    const bool big_endian = load->stack->index.big_endian;
    load->stored->swapped = endian_is_swapped(big_endian ? VXM_BIG_ENDIAN : VXM_LITTLE_ENDIAN);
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
    TRY(stored_set_shape(stored, (int64_t[]){shape->width, shape->height, sizes[AXIS_Z]},
                         shape->type, request->report));
    stored->info.channels = (int)min_size(sizes[AXIS_CHANNEL] * shape->samples, INT32_MAX);
    stored->info.frames = (int)sizes[AXIS_TIME];
    TRY(check_channel_and_frame(request, stored));
    tiff_stack_place(request, stack, stored);
    TRY(budget_allocate(request, stored));

    stack_load load = {stack, stored, .channel = request->options->channel / shape->samples,
                       .frame = request->options->frame,
                       .sample = request->options->channel % shape->samples};
    const bool runs_on = tiff_stack_planes_held(stack) > (int64_t)stack->index.page_count;
    return (runs_on ? load_running_planes : load_pages)(&load, request->report);
}

static vxm_status read_tiff(const read_request *request, stored_volume *stored) {
    tiff_stack stack;
    vxm_status status = tiff_stack_open(request, &stack, stored);
    if (status == VXM_OK)
        status = tiff_stack_read(request, &stack, stored);
    tiff_stack_close(&stack);
    return status;
}

/* A DICOM preamble may hold a TIFF header. */
static bool matches_content(const format_probe *probe) {
    return has_tiff_signature(probe->head) && !has_preamble(probe->head, probe->head_size);
}

const volume_format TIFF_FORMAT = {
    .name = "tiff", .matches_content = matches_content, .endings = ".tif|.tiff", .read = read_tiff};
