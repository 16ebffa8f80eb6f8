#include "formats/tiff/tiff.h"

#include <inttypes.h>

#include "base/module.h"
#include "base/numbers.h"
#include "base/paths.h"
#include "base/report.h"
#include "dataset/geometry.h"

bool has_tiff_signature(const uint8_t head[4]) {
    return memcmp(head, "II*\0", 4) == 0 || memcmp(head, "MM\0*", 4) == 0 ||
           memcmp(head, "II+\0", 4) == 0 || memcmp(head, "MM\0+", 4) == 0;
}

/* ---- Opening ---- */

static bool outranks(const tiff_page *a, const tiff_page *b) {
    if (a->is_extra != b->is_extra)
        return b->is_extra;
    return (double)a->shape.width * (double)a->shape.height >
           (double)b->shape.width * (double)b->shape.height;
}

/* Keeps the pages that are like the largest one. Returns how many others were no thumbnails. */
static size_t drop_other_pages(tiff_index *index) {
    tiff_page main = index->pages[0];
    for (size_t i = 1; i < index->page_count; i++)
        if (outranks(&index->pages[i], &main))
            main = index->pages[i];
    size_t kept = 0, unlike = 0;
    for (size_t i = 0; i < index->page_count; i++) {
        const tiff_page *page = &index->pages[i];
        if (page->is_extra == main.is_extra && same_shape(&page->shape, &main.shape))
            index->pages[kept++] = *page;
        else
            unlike += !page->is_extra;
    }
    index->page_count = kept;
    return unlike;
}

/* Whether the planes follow the one page's pixels, with no directories of their own. */
static bool runs_on(const tiff_stack *stack) {
    const tiff_index *index = &stack->index;
    const uint64_t start = index->pages[0].plain_offset, bytes = page_bytes(&stack->shape);
    return stack->layout.may_run_on && index->page_count == 1 && start > 0 &&
           (index->file_size - start) / bytes >= (uint64_t)stack->layout.planes;
}

static vxm_status fit_layout_to_pages(const read_request *request, bool may_be_slice,
                                      tiff_stack *stack) {
    stack_layout *layout = &stack->layout;
    const int64_t pages = (int64_t)stack->index.page_count;
    if (layout->planes == pages || runs_on(stack))
        return VXM_OK;
    if (layout->planes > pages && !(may_be_slice && pages == 1))
        return FAIL(request->report, VXM_ERROR_FORMAT,
                    "the file is cut short: its description promises %" PRId64 " planes, which it "
                    "does not hold; copy or export it again",
                    layout->planes);
    if (layout->planes > 1 && pages > 1)
        report_note(request->report,
                    "%s: its description tells of %" PRId64 " planes, but it has %" PRId64
                    "; reading them all as slices",
                    request->path, layout->planes, pages);
    layout_as_slices(layout, pages);
    return VXM_OK;
}

static void describe_position(const void *context, size_t index, text_builder *text) {
    (void)context;
    text_append(text, "stage position or tile %zu", index + 1);
}

static vxm_status choose_position(const read_request *request, tiff_stack *stack) {
    const size_t count = (size_t)layout_size(&stack->layout, 's');
    size_t chosen;
    if (count == 1)
        return check_only_series(request);
    TRY(choose_series(request, count, 0, describe_position, NULL, &chosen));
    stack->first_plane = layout_offset(&stack->layout, 's', (int64_t)chosen);
    return VXM_OK;
}

static vxm_status open_pages(const read_request *request, bool may_be_slice, tiff_stack *stack) {
    tiff_index *index = &stack->index;
    const size_t pages = index->page_count, unlike = drop_other_pages(index);
    if (unlike > 0)
        report_note(request->report, "%s: skipped the pages of another size or type, %zu of %zu",
                    request->path, unlike, pages);
    TRY(layout_from_description(request, index, &stack->layout));
    TRY(layout_from_dialect(request, index, &stack->layout));
    stack->shape = index->pages[0].shape;
    TRY(fit_layout_to_pages(request, may_be_slice, stack));
    return choose_position(request, stack);
}

/* Microscopes and analysis programs store what they measured, and add a palette for show. */
static void note_meaning_of_values(const read_request *request, const tiff_stack *stack) {
    const tiff_index *index = &stack->index;
    if (index->has_color_palette && !stack->layout.declared)
        report_note(request->report,
                    "%s: reading the indices of its palette, and not their colours", request->path);
    if (index->white_is_zero)
        report_note(
            request->report,
            "%s: it asks that 0 be shown white (min-is-white); reading its "
            "values as stored, so if the subject is dark, use `mode=minip` or a falling `tf`",
            request->path);
    if (index->absent_blocks > 0)
        report_note(request->report,
                    "%s: it is sparse; its %zu absent tiles or strips are read as empty",
                    request->path, index->absent_blocks);
}

vxm_status tiff_open(const read_request *request, bool may_be_slice, tiff_stack **opened) {
    vxm_report *report = request->report;
    tiff_stack *stack = *opened = calloc(1, sizeof *stack);
    if (!stack)
        return FAIL_OUT_OF_MEMORY(report);
    stack->path = request->path;
    TRY(module_load("tiff", "TIFF", "libtiff-dev", (const void **)&stack->libtiff, report));
    TRY(stack->libtiff->read_index(stack->path, &stack->index, report));
    TRY(is_ome(stack->index.description) ? ome_open(request, stack->libtiff, &stack->index,
                                                    &stack->ome, &stack->shape, &stack->layout)
                                         : open_pages(request, may_be_slice, stack));
    if (stack->shape.type == VXM_TYPE_AUTO || stack->shape.samples == 0)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its %d-bit samples of SampleFormat %d are no integers or floats that voxmarch "
                    "reads; export it as 8, 16 or 32 bits",
                    stack->shape.bits, stack->shape.format);
    note_meaning_of_values(request, stack);
    return VXM_OK;
}

void tiff_close(tiff_stack *stack) {
    if (!stack)
        return;
    ome_close(stack->ome);
    tiff_index_free(&stack->index);
    free(stack);
}

/* ---- Reading planes ---- */

static vxm_status read_plain(const input_file *file, const tiff_page *page, int sample,
                             buffer *scratch, uint8_t *pixels, vxm_report *report) {
    const page_shape *shape = &page->shape;
    const size_t size = vxm_type_size(shape->type), count = (size_t)(shape->width * shape->height);
    const uint64_t start = page->plain_offset;
    if (page->planar || shape->samples == 1)
        return input_read(file, start + sample * count * size, pixels, count * size, report);
    const size_t pixel_size = size * shape->samples, batch = divide_up(1 << 18, pixel_size);
    TRY(buffer_reserve(scratch, batch * pixel_size, "a slice", report));
    for (size_t done = 0; done < count; done += batch) {
        const size_t now = min_size(batch, count - done);
        TRY(input_read(file, start + done * pixel_size, scratch->bytes, now * pixel_size, report));
        gather_samples(scratch->bytes + sample * size, size, shape->samples, now,
                       pixels + done * size);
    }
    return VXM_OK;
}

/* The file is opened anew, as a series can have more files than a process may keep open. */
static vxm_status read_page(const tiff_stack *stack, page_location at, int sample, buffer *scratch,
                            uint8_t *pixels, vxm_report *report) {
    const page_shape *shape = &at.page.shape;
    at.page.as_greys &= !stack->layout.declared;
    const bool plain = at.page.plain_offset && !at.page.as_greys;
    TRY(check_same_shape(shape, &stack->shape, report));
    input_file file;
    TRY(input_open(&file, at.path, report));
    vxm_status status;
    if (file.identity.inode != at.index->identity.inode)
        status = FAIL(report, VXM_ERROR_FILE, "it was replaced while it was open; open it again");
    else if (plain)
        status = read_plain(&file, &at.page, sample, scratch, pixels, report);
    else
        status = stack->libtiff->decode_page(&file, &at.page, sample, scratch, pixels, report);
    input_close(&file);
    if (plain && endian_is_swapped(at.index->endian))
        swap_samples(pixels, vxm_type_size(shape->type), (size_t)(shape->width * shape->height));
    return status;
}

vxm_status tiff_read_plane(const tiff_stack *stack, plane_index plane, buffer *scratch,
                           uint8_t *pixels, vxm_report *report) {
    const stack_layout *layout = &stack->layout;
    const int samples = stack->shape.samples;
    const int64_t number = stack->first_plane + layout_offset(layout, 'z', plane.z) +
                           layout_offset(layout, 'c', plane.channel / samples) +
                           layout_offset(layout, 't', plane.frame);
    page_location at = {stack->path, &stack->index, stack->index.pages[0]};
    if (stack->ome)
        TRY(ome_locate(stack->ome, number, &at, report));
    else if (runs_on(stack))
        at.page.plain_offset += number * page_bytes(&stack->shape);
    else
        at.page = stack->index.pages[number];
    if (!at.page.directory)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its OME-XML promises %" PRId64 " slices, but no page holds slice %" PRId64
                    " of this channel and frame; export it again, or choose another",
                    layout_size(layout, 'z'), plane.z);
    const vxm_status status =
        read_page(stack, at, (int)(plane.channel % samples), scratch, pixels, report);
    return at.path == stack->path ? status : report_about(report, status, text_file_name(at.path));
}

vxm_status tiff_read_slice(const tiff_stack *like, const char *path, int sample, buffer *scratch,
                           uint8_t *pixels, vxm_report *report) {
    tiff_index index;
    vxm_status status = like->libtiff->read_index(path, &index, report);
    if (status == VXM_OK)
        drop_other_pages(&index);
    if (status == VXM_OK && index.page_count > 1)
        status = FAIL(report, VXM_ERROR_FORMAT,
                      "it has %zu pages, but other slices have one; move it away, or open it alone",
                      index.page_count);
    if (status == VXM_OK)
        status = read_page(like, (page_location){path, &index, index.pages[0]}, sample, scratch,
                           pixels, report);
    tiff_index_free(&index);
    return status;
}

/* ---- As a dataset ---- */

vxm_status set_page_axes(vxm_dataset *dataset, const page_shape *shape, bool planar,
                         const stack_layout *layout, vxm_report *report) {
    char letters[MAX_AXES + 1] = "";
    int64_t sizes[MAX_AXES];
    int count = 0;
    for (const char *letter = shape->samples == 1 ? "xy"
                              : planar            ? "xyc"
                                                  : "cxy";
         *letter; letter++) {
        letters[count] = *letter;
        sizes[count++] = *letter == 'x'   ? shape->width
                         : *letter == 'y' ? shape->height
                                          : shape->samples;
    }
    for (int i = 0; i < layout->axis_count; i++) {
        if (layout->axes[i].role == 's')
            continue;
        letters[count] = layout->axes[i].role;
        sizes[count++] = layout->axes[i].size;
    }
    return dataset_set_axes(dataset, shape->type, letters, sizes, report);
}

void tiff_place(const read_request *request, const tiff_stack *stack, vxm_dataset *dataset) {
    /* In x's unit. What is unknown along y or z is taken from x. */
    const voxel_length *lengths = stack->layout.spacing;
    double spacing[3] = {lengths[0].size != 0 ? lengths[0].size : 1};
    for (int axis = 1; axis < 3; axis++)
        spacing[axis] = lengths[axis].size == 0
                            ? spacing[0]
                            : lengths[axis].size * unit_factor(lengths[axis].unit, lengths[0].unit);
    if (spacing[0] != 1 && lengths[2].size == 0 && dataset->info.dims[2] > 1 &&
        isnan(request->options->spacing[2]))
        report_note(request->report,
                    "%s: it gives no distance between slices, so that is a pixel's width, %g; "
                    "`spacing` sets another",
                    request->path, spacing[2]);

    /* The Orientation tag says where the first row and the first column are meant to be. */
    static const int x_signs[] = {1, -1, -1, 1, 1, 1, -1, -1},
                     y_signs[] = {1, 1, -1, -1, 1, -1, -1, 1};
    const int code = clamp_int(stack->index.orientation - 1, 0, 7);
    const bool transposed = code >= 4;
    double *affine = dataset->info.affine;
    affine[0] = affine[1] = affine[4] = affine[5] = 0;
    affine[transposed ? 4 : 0] = x_signs[code] * spacing[0];
    affine[transposed ? 1 : 5] = y_signs[code] * spacing[1];
    affine[10] = spacing[2];
    memcpy(dataset->info.unit, lengths[0].unit, sizeof dataset->info.unit);
    dataset->slope = stack->layout.slope;
    dataset->intercept = stack->layout.intercept;
}

/* Where the planes start if they are one uncompressed array in this file; else 0. */
static uint64_t start_of_array(const tiff_stack *stack) {
    const tiff_page *first = &stack->index.pages[0];
    const stack_layout *layout = &stack->layout;
    if (layout->planes !=
        layout_size(layout, 'z') * layout_size(layout, 'c') * layout_size(layout, 't'))
        return 0;
    for (int64_t i = 0; i < stack->layout.planes && !runs_on(stack); i++) {
        page_location at = {stack->path, &stack->index, stack->index.pages[stack->ome ? 0 : i]};
        if (stack->ome && (ome_has_other_files(stack->ome) || ome_locate(stack->ome, i, &at, NULL)))
            return 0;
        if (at.page.plain_offset != first->plain_offset + i * page_bytes(&stack->shape) ||
            !same_shape(&at.page.shape, &stack->shape) || at.page.planar != first->planar ||
            !at.page.plain_offset || (at.page.as_greys && !layout->declared))
            return 0;
    }
    return first->plain_offset;
}

static vxm_status read_source_plane(void *stack, void *scratch, plane_index plane, void *pixels,
                                    vxm_report *report) {
    return tiff_read_plane(stack, plane, scratch, pixels, report);
}

static void close_source(void *stack) {
    tiff_close(stack);
}

static vxm_status set_array(const read_request *request, const tiff_stack *stack, uint64_t start,
                            vxm_dataset *dataset) {
    input_file file;
    TRY(input_open(&file, stack->path, request->report));
    dataset->swapped = endian_is_swapped(stack->index.endian);
    const vxm_status status =
        dataset_set_file(dataset, &file, start, request->options->map, request->report);
    input_close(&file);
    return status;
}

static vxm_status describe_stack(const read_request *request, const tiff_stack *stack,
                                 vxm_dataset *dataset) {
    vxm_report *report = request->report;
    TRY(set_page_axes(dataset, &stack->shape, stack->index.pages[0].planar, &stack->layout,
                      report));
    tiff_place(request, stack, dataset);
    TRY(dataset_add_file(dataset, stack->index.identity, report));
    return stack->ome ? ome_add_files(stack->ome, dataset, report) : VXM_OK;
}

static vxm_status open_tiff(const read_request *request, vxm_dataset *dataset) {
    static const source_ops ops = {.read_plane = read_source_plane,
                                   .scratch_size = sizeof(buffer),
                                   .release_scratch = release_buffer,
                                   .close = close_source};
    tiff_stack *stack;
    vxm_status status = tiff_open(request, false, &stack);
    if (status == VXM_OK)
        status = describe_stack(request, stack, dataset);
    const uint64_t start = status == VXM_OK ? start_of_array(stack) : 0;
    if (status == VXM_OK && !start) {
        dataset_set_source(
            dataset, (source_setup){&ops, stack, .plane_memory = stack->index.pages[0].scratch});
        return VXM_OK;
    }
    if (start)
        status = set_array(request, stack, start, dataset);
    tiff_close(stack);
    return status;
}

static bool starts_like_tiff(const format_probe *probe) {
    return has_tiff_signature(probe->head);
}

const volume_format TIFF_FORMAT = {
    .name = "tiff",
    .matches_content = starts_like_tiff,
    .endings = ".tif|.tiff|.lsm|.stk",
    .has_series = true,
    .open = open_tiff,
};
