/* A folder with a TIFF, PNG or raw file for each slice. A lone PNG is a volume of one slice. */
#include <inttypes.h>

#include "base/numbers.h"
#include "base/report.h"
#include "formats/common/budget.h"
#include "formats/common/choices.h"
#include "formats/common/jobs.h"
#include "formats/common/paths.h"
#include "formats/raw/raw.h"
#include "formats/slices/names.h"
#include "formats/slices/png_slice.h"
#include "formats/tiff/tiff.h"

typedef struct slice_load slice_load;

typedef vxm_status slice_reader(const slice_load *load, const char *path, const input_file *file,
                                buffer *scratch, uint8_t *values, vxm_report *report);

struct slice_load {
    const read_request *request;
    const file_list *files;
    stored_volume *stored;
    slice_reader *read;
    size_t scratch_bytes;
    file_identity *identities;

    page_shape shape;            /* of TIFF and PNG slices */
    const tiff_library *library; /* for TIFF slices */
};

static vxm_status read_png_slice(const slice_load *load, const char *path, const input_file *file,
                                 buffer *scratch, uint8_t *values, vxm_report *report) {
    (void)path;
    page_shape shape;
    TRY(png_read_shape(file, &shape, report));
    TRY(check_same_shape(&shape, &load->shape, report));
    return png_read_samples(file, &shape, load->request->options->channel, scratch, values, report);
}

static vxm_status find_only_page(const tiff_index *index, const tiff_page **page,
                                 vxm_report *report) {
    size_t count = 0;
    *page = &index->pages[0];
    for (size_t i = 0; i < index->page_count; i++)
        if (!index->pages[i].is_extra && count++ == 0)
            *page = &index->pages[i];
    if (count > 1)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "it has %zu pages, but other slices have one; move it away, or open it alone",
                    count);
    return VXM_OK;
}

static vxm_status read_tiff_slice(const slice_load *load, const char *path, const input_file *file,
                                  buffer *scratch, uint8_t *values, vxm_report *report) {
    (void)file;
    tiff_index index;
    const tiff_page *page = NULL;
    vxm_status status = tiff_index_read(load->library, path, &index, report);
    if (status == VXM_OK)
        status = find_only_page(&index, &page, report);
    if (status == VXM_OK)
        status = check_same_shape(&page->shape, &load->shape, report);
    if (status == VXM_OK)
        status = tiff_page_read(load->library, path, page, load->request->options->channel, scratch,
                                values, report);
    tiff_index_free(&index);
    return status;
}

static vxm_status about_file(const slice_load *load, size_t index, vxm_status status,
                             vxm_report *report) {
    const bool alone = load->files->paths[index] == load->request->path;
    return alone ? status : report_about(report, status, file_list_name(load->files, index));
}

static vxm_status load_file(void *context, void *scratch, size_t index, vxm_report *report) {
    const slice_load *load = context;
    const buffer *voxels = &load->stored->voxels;
    const char *path = load->files->paths[index];
    input_file file;
    vxm_status status = input_open(&file, path, report);
    if (status == VXM_OK) {
        load->identities[index] = file.identity;
        uint8_t *values = voxels->bytes + voxels->size / load->files->count * index;
        status = load->read(load, path, &file, scratch, values, report);
        input_close(&file);
    }
    return about_file(load, index, status, report);
}

/* Takes `depth` slices of the load's shape from each file. */
static vxm_status load_files(slice_load *load, int64_t depth) {
    stored_volume *stored = load->stored;
    vxm_report *report = load->request->report;
    const size_t count = load->files->count;
    const int64_t dims[3] = {load->shape.width, load->shape.height, depth * (int64_t)count};
    TRY(stored_set_shape(stored, dims, load->shape.type, report));
    stored->info.channels = load->shape.samples;
    TRY(check_channel_and_frame(load->request, stored));
    TRY(budget_allocate(load->request, stored));
    load->identities = calloc(count, sizeof *load->identities);
    if (!load->identities)
        return FAIL_OUT_OF_MEMORY(report);
    const job_list jobs = {.stage = "reading slices",
                           .count = count,
                           .context = load,
                           .run = load_file,
                           .state_size = sizeof(buffer),
                           .release = release_buffer,
                           .scratch_bytes = load->scratch_bytes,
                           .voxels = &stored->voxels};
    vxm_status status = jobs_run(&jobs, report);
    for (size_t i = 0; i < count && status == VXM_OK; i++)
        status = stored_add_source(stored, load->identities[i], report);
    free(load->identities);
    return status;
}

static vxm_status load_png_slices(slice_load *load, const input_file *first) {
    const page_shape *shape = &load->shape;
    vxm_report *report = load->request->report;
    TRY(about_file(load, 0, png_read_shape(first, &load->shape, report), report));
    load->read = read_png_slice;
    /* stb_image holds the compressed data twice, and the pixels before and after unfiltering. */
    load->scratch_bytes =
        3 * first->size + (size_t)(shape->width * shape->height) * shape->samples * shape->bits / 4;
    return load_files(load, 1);
}

/* Files that are stacks themselves are the frames of a time series. */
static vxm_status load_stack_as_frame(const slice_load *load, const tiff_stack *first) {
    const read_request *request = load->request;
    const size_t count = load->files->count, frame = (size_t)request->options->frame;
    if (first->layout.sizes[PLANE_TIME] > 1)
        return FAIL(request->report, VXM_ERROR_FORMAT,
                    "it holds %zu time series; name one of the files", count);
    if (frame >= count)
        return FAIL(request->report, VXM_ERROR_FORMAT,
                    "it has no frame %zu; give a `frame` from 0 to %zu", frame, count - 1);
    report_note(request->report, "%s: its %zu stacks are frames; reading %s; choose with `frame`",
                request->path, count, file_list_name(load->files, frame));
    vxm_read_options options = *request->options;
    options.frame = 0;
    options.series = -1;
    const read_request inner = {load->files->paths[frame], &options, request->report};
    const vxm_status status = read_tiff(&inner, load->stored);
    load->stored->info.frames = (int)count;
    return about_file(load, frame, status, request->report);
}

static vxm_status load_tiff_files(slice_load *load, const read_request *inner, tiff_stack *first) {
    vxm_report *report = inner->report;
    TRY(about_file(load, 0, tiff_stack_open(inner, first, load->stored), report));
    const int64_t held = tiff_stack_planes_held(first);
    const bool describes_set = first->image && layout_plane_count(&first->layout) > held;
    if (describes_set || load->files->count == 1)
        return about_file(load, 0, tiff_stack_read(inner, first, load->stored), report);
    if (held > 1)
        return load_stack_as_frame(load, first);
    load->shape = first->shape;
    load->library = first->library;
    load->read = read_tiff_slice;
    load->scratch_bytes = first->index.pages[0].scratch;
    TRY(load_files(load, 1));
    tiff_stack_place(load->request, first, load->stored);
    return VXM_OK;
}

static vxm_status load_tiff_slices(slice_load *load) {
    vxm_read_options options = *load->request->options;
    options.series = -1; /* it has chosen among the folder's files */
    const read_request inner = {load->files->paths[0], &options, load->request->report};
    tiff_stack first;
    const vxm_status status = load_tiff_files(load, &inner, &first);
    tiff_stack_close(&first);
    return status;
}

static vxm_status load_by_kind(const read_request *request, const file_list *files,
                               stored_volume *stored) {
    slice_load load = {request, files, .stored = stored};
    const char *path = files->paths[0];
    input_file first;
    TRY(about_file(&load, 0, input_open(&first, path, request->report), request->report));
    uint8_t head[8] = {0};
    input_read(&first, 0, head, sizeof head, NULL);
    vxm_status status;
    if (has_png_signature(head) || (!has_tiff_signature(head) && text_ends_with(path, ".png")))
        status = load_png_slices(&load, &first);
    else if (has_tiff_signature(head) || is_image_name(path))
        status = load_tiff_slices(&load);
    else
        status = raw_read_slices(request, files, 1, 1, stored);
    input_close(&first);
    return status;
}

static vxm_status read_slices(const read_request *request, stored_volume *stored) {
    if (!is_folder(request->path)) {
        TRY(check_only_series(request));
        report_note(request->report, "%s is one slice; name its folder to open them all",
                    request->path);
        char *alone = (char *)request->path;
        return load_by_kind(request, &(file_list){.paths = &alone, .count = 1}, stored);
    }
    file_list files;
    vxm_status status = slice_names_choose(request, &files);
    if (status == VXM_OK)
        status = load_by_kind(request, &files, stored);
    file_list_free(&files);
    return status;
}

static bool is_folder_or_png(const format_probe *probe) {
    return probe->folder || has_png_signature(probe->head);
}

const volume_format SLICES_FORMAT = {
    .name = "slices",
    .matches_content = is_folder_or_png,
    .endings = ".png",
    .has_series = true,
    .read = read_slices,
};
