#include "formats/tiff/stack.h"

#include <string.h>

#include "base/numbers.h"
#include "base/report.h"
#include "formats/common/choices.h"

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
    int64_t *channels = &stack->layout.sizes[PLANE_CHANNEL];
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
        TRY(check_only_series(request));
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
                    "`spacing` sets another",
                    request->path, spacing[2]);
}
