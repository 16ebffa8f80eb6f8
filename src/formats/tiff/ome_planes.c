#include "formats/tiff/ome_planes.h"

#include <inttypes.h>
#include <string.h>

#include "base/report.h"

/* The other file that was listed last, as consecutive blocks mostly share one. */
typedef struct {
    const char *name;
    char *path;
    tiff_index index;
} other_file;

static vxm_status list_other_file(const plane_search *search, const char *name, other_file *other,
                                  stored_volume *stored, vxm_report *report) {
    if (other->name && strcmp(other->name, name) == 0)
        return VXM_OK;
    free(other->path);
    tiff_index_free(&other->index);
    other->name = name;
    other->path = ome_path_beside(search->path, name);
    if (!other->path)
        return FAIL_OUT_OF_MEMORY(report);
    TRY(report_about(report, tiff_index_read(search->library, other->path, &other->index, report),
                     text_file_name(other->path)));
    return stored_add_source(stored, other->index.identity, report);
}

static vxm_status place_block(const plane_search *search, const ome_block *block, other_file *other,
                              tiff_plane *planes, stored_volume *stored, vxm_report *report) {
    const stack_layout *layout = search->layout;
    for (plane_axis axis = 0; axis < PLANE_AXES; axis++)
        if (block->first[axis] >= layout->sizes[axis])
            return VXM_OK;
    /* Slice z is plane base + z * stride of the block. */
    const int64_t base = layout_plane_at(layout, (int64_t[]){0, search->channel, search->frame}) -
                         layout_plane_at(layout, block->first);
    const int64_t stride = layout_plane_at(layout, (int64_t[]){1, 0, 0});
    for (int64_t z = base < 0 ? (stride - 1 - base) / stride : 0; z < layout->sizes[PLANE_Z]; z++) {
        const int64_t plane = base + z * stride;
        if (block->count >= 0 && plane >= block->count)
            break;
        if (!block->in_own_file)
            TRY(list_other_file(search, block->file_name, other, stored, report));
        const tiff_index *index = block->in_own_file ? search->index : &other->index;
        if (block->page + plane >= (int64_t)index->page_count)
            break;
        free(planes[z].other_path);
        planes[z] = (tiff_plane){index->pages[block->page + plane],
                                 block->in_own_file ? NULL : strdup(other->path)};
        if (!block->in_own_file && !planes[z].other_path)
            return FAIL_OUT_OF_MEMORY(report);
    }
    return VXM_OK;
}

vxm_status ome_find_planes(const plane_search *search, tiff_plane *planes, stored_volume *stored,
                           vxm_report *report) {
    const ome_image *image = search->image;
    const ome_block every_page = {.count = -1, .in_own_file = true};
    other_file other = {0};
    vxm_status status = VXM_OK;
    if (image->block_count == 0)
        status = place_block(search, &every_page, &other, planes, stored, report);
    for (size_t i = 0; i < image->block_count && status == VXM_OK; i++)
        status = place_block(search, &image->blocks[i], &other, planes, stored, report);
    free(other.path);
    tiff_index_free(&other.index);
    TRY(status);
    for (int64_t z = 0; z < search->layout->sizes[PLANE_Z]; z++)
        if (planes[z].page.directory == 0)
            return FAIL(report, VXM_ERROR_FORMAT,
                        "its OME-XML promises %" PRId64 " slices, but no page holds slice %" PRId64
                        " of this channel and frame; export it again, or choose another",
                        search->layout->sizes[PLANE_Z], z);
    return VXM_OK;
}
