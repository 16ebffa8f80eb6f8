/* DICOM: one file, or the files in a folder and its subfolders. */
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/report.h"
#include "formats/common/folder.h"
#include "formats/common/jobs.h"
#include "formats/common/paths.h"
#include "formats/dicom/header.h"
#include "formats/dicom/stack.h"
#include "formats/dicom/voxels.h"

/* What a folder holds. A file has images, or has failed to give any, or is stray: not DICOM. */
typedef struct {
    file_list list;
    dicom_file *files;
    bool *failed;
} folder_scan;

static bool is_dicom_file(const char *path) {
    input_file file;
    if (input_open(&file, path, NULL) != VXM_OK)
        return false;
    uint8_t head[DETECTION_SIZE];
    const size_t size = min_size(sizeof head, file.size);
    const bool is_dicom =
        input_read(&file, 0, head, size, NULL) == VXM_OK && looks_like_dicom(head, size);
    input_close(&file);
    return is_dicom;
}

/* A stray DICOM file does not claim a folder of TIFF, PNG or raw slices. */
static bool holds_dicom(const file_list *list) {
    size_t slices = 0, found = 0;
    for (size_t i = 0; i < list->count; i++)
        slices += (is_image_name(list->paths[i]) || text_ends_with(list->paths[i], ".raw")) &&
                  !strchr(file_list_name(list, i), '/');
    for (size_t i = 0; i < list->count; i++) {
        found += !is_image_name(list->paths[i]) && is_dicom_file(list->paths[i]);
        if (found > 0 && 2 * found >= slices)
            return true;
    }
    return false;
}

static bool is_or_holds_dicom(const format_probe *probe) {
    return probe->folder ? holds_dicom(probe->folder)
                         : looks_like_dicom(probe->head, probe->head_size);
}

static vxm_status read_series(const read_request *request, image_list *series, size_t name_start,
                              stored_volume *stored) {
    slice_grid grid;
    TRY(stack_arrange(request, series, stored));
    TRY(grid_fit(request, series, &grid, stored));
    const dicom_image *first = series->images[0];
    stored->info.inverted = strcmp(first->file->photometric, "MONOCHROME1") == 0;
    if (strstr(first->type, "MOSAIC") && !first->file->mosaic.across)
        report_note(request->report,
                    "%s: its mosaics do not say how many slices they hold, so they are shown as "
                    "stored; export them with their private tags",
                    request->path);
    return voxels_load(request, series, &grid, name_start, stored);
}

static vxm_status scan_file(void *context, void *state, size_t index, vxm_report *report) {
    (void)state;
    const folder_scan *scan = context;
    dicom_file *file = &scan->files[index];
    file->path = scan->list.paths[index];
    const vxm_status status = is_dicom_file(file->path) ? dicom_file_read(file, report) : VXM_OK;
    scan->failed[index] = status != VXM_OK;
    return status == VXM_ERROR_MEMORY ? status : VXM_OK;
}

/* Reads a failed file again, for its message. */
static vxm_status explain_failure(const folder_scan *scan, size_t index, vxm_report *report) {
    dicom_file file = {.path = scan->list.paths[index]};
    vxm_status status = dicom_file_read(&file, report);
    dicom_file_free(&file);
    if (status == VXM_OK)
        status = FAIL(report, VXM_ERROR_FILE, "it changed while it was read; try again");
    return report_about(report, status, file_list_name(&scan->list, index));
}

static bool known_to_differ(const char *a, const char *b) {
    return *a && *b && strcmp(a, b) != 0;
}

/* A file without usable images is skipped only if it cannot be a slice of the chosen series. */
static vxm_status account_for_rest(const read_request *request, const folder_scan *scan,
                                   const dicom_file *chosen) {
    size_t skipped = 0, first = 0;
    for (size_t i = 0; i < scan->list.count; i++) {
        const dicom_file *file = &scan->files[i];
        if (file->image_count > 0 || dicom_file_is_index(file))
            continue;
        if (scan->failed[i] && !known_to_differ(file->series_uid, chosen->series_uid) &&
            !known_to_differ(file->object_class, chosen->object_class))
            return explain_failure(scan, i, request->report);
        first = skipped++ == 0 ? i : first;
    }
    if (skipped > 0)
        report_note(request->report, "%s: skipped %zu file%s with no readable DICOM image%s %s",
                    request->path, skipped, skipped > 1 ? "s" : "", skipped > 1 ? ", such as" : ":",
                    file_list_name(&scan->list, first));
    return VXM_OK;
}

static vxm_status scan_folder(const read_request *request, const char *folder, folder_scan *scan,
                              stored_volume *stored) {
    TRY(folder_list(folder, MAX_FOLDER_DEPTH, &scan->list, request->report));
    const size_t count = scan->list.count;
    scan->files = calloc(count + 1, sizeof *scan->files);
    scan->failed = calloc(count + 1, sizeof *scan->failed);
    if (!scan->files || !scan->failed)
        return FAIL_OUT_OF_MEMORY(request->report);
    TRY(jobs_run(&(job_list){"reading headers", count, scan, .run = scan_file}, request->report));
    size_t images = 0;
    for (size_t i = 0; i < count; i++) {
        images += scan->files[i].image_count;
        if (scan->files[i].image_count > 0 || scan->failed[i])
            TRY(stored_add_source(stored, scan->files[i].identity, request->report));
    }
    if (images > 0)
        return VXM_OK;
    for (size_t i = 0; i < count; i++)
        if (scan->failed[i] && !dicom_file_is_index(&scan->files[i]))
            return explain_failure(scan, i, request->report);
    return FAIL(request->report, VXM_ERROR_FORMAT,
                "the folder holds no DICOM image; name one that does");
}

static vxm_status read_folder(const read_request *request, const char *folder,
                              stored_volume *stored) {
    folder_scan scan = {0};
    image_list series = {0};
    vxm_status status = scan_folder(request, folder, &scan, stored);
    if (status == VXM_OK)
        status = grouping_choose(request, scan.files, scan.list.count, &series);
    if (status == VXM_OK)
        status = account_for_rest(request, &scan, series.images[0]->file);
    if (status == VXM_OK)
        status = read_series(request, &series, scan.list.name_start, stored);
    free(series.images);
    for (size_t i = 0; scan.files && i < scan.list.count; i++)
        dicom_file_free(&scan.files[i]);
    free(scan.files);
    free(scan.failed);
    file_list_free(&scan.list);
    return status;
}

static vxm_status read_indexed_folder(const read_request *request, stored_volume *stored) {
    char *path = strdup(request->path);
    if (!path)
        return FAIL_OUT_OF_MEMORY(request->report);
    const vxm_status status = read_folder(request, dirname(path), stored);
    free(path);
    return status;
}

static vxm_status read_file(const read_request *request, stored_volume *stored) {
    dicom_file file = {.path = request->path};
    image_list series = {0};
    vxm_status status = dicom_file_read(&file, request->report);
    if (status != VXM_OK && dicom_file_is_index(&file))
        return read_indexed_folder(request, stored);
    if (status == VXM_ERROR_FORMAT && !is_dicom_file(request->path))
        return FAIL(request->report, status,
                    "it is cut short or is not DICOM, whatever its name; copy or export it again");
    if (status == VXM_OK)
        status = stored_add_source(stored, file.identity, request->report);
    if (status == VXM_OK)
        status = grouping_choose(request, &file, 1, &series);
    if (status == VXM_OK)
        status = read_series(request, &series, 0, stored);
    if (status == VXM_OK && file.image_count == 1)
        report_note(request->report, "%s is one slice; name its folder to open the whole series",
                    request->path);
    free(series.images);
    dicom_file_free(&file);
    return status;
}

static vxm_status read_dicom(const read_request *request, stored_volume *stored) {
    return is_folder(request->path) ? read_folder(request, request->path, stored)
                                    : read_file(request, stored);
}

const volume_format DICOM_FORMAT = {
    .name = "dicom",
    .matches_content = is_or_holds_dicom,
    .endings = ".dcm|.dicom",
    .has_series = true,
    .read = read_dicom,
};
