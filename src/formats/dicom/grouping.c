#include "formats/dicom/grouping.h"

#include <string.h>

#include "formats/common/choices.h"
#include "formats/common/list.h"
#include "formats/dicom/values.h"

enum { MAX_SERIES = 4096 };

typedef struct {
    image_list *series;
    size_t count;
} series_list;

static bool are_close(const double *a, const double *b, int count, double tolerance) {
    for (int i = 0; i < count; i++)
        if (!(fabs(a[i] - b[i]) <= tolerance) && !(isnan(a[i]) && isnan(b[i])))
            return false;
    return true;
}

/* One DICOM series may hold several of ours, such as a localizer beside its slices. */
static bool stack_together(const dicom_image *a, const dicom_image *b) {
    const dicom_file *first = a->file, *second = b->file;
    return are_close(a->orientation, b->orientation, 6, 2e-3) && first->height == second->height &&
           first->width == second->width && first->samples == second->samples &&
           are_close(a->pixel_spacing, b->pixel_spacing, 2, 1e-3 * fabs(a->pixel_spacing[0])) &&
           are_close(&a->segment, &b->segment, 1, 0) &&
           are_close(&first->series_number, &second->series_number, 1, 0) &&
           strcmp(first->series_uid, second->series_uid) == 0;
}

static vxm_status add_image(series_list *all, dicom_image *image, vxm_report *report) {
    size_t after = all->count;
    while (after > 0 && !stack_together(all->series[after - 1].images[0], image))
        after--;
    if (after == 0) {
        if (all->count == MAX_SERIES)
            return FAIL(report, VXM_ERROR_FORMAT,
                        "it holds more than %d series; name the folder of one scan", MAX_SERIES);
        after = ++all->count;
    }
    image_list *series = &all->series[after - 1];
    dicom_image **images = list_with_room(series->images, series->count, sizeof *images);
    if (!images)
        return FAIL_OUT_OF_MEMORY(report);
    series->images = images;
    images[series->count++] = image;
    return VXM_OK;
}

/* By series number, then in the order of the files. */
static int compare_series(const void *first, const void *second) {
    const dicom_image *a = ((const image_list *)first)->images[0];
    const dicom_image *b = ((const image_list *)second)->images[0];
    const int by_number = compare_known(a->file->series_number, b->file->series_number);
    if (by_number != 0)
        return by_number;
    return a->file != b->file ? (a->file < b->file ? -1 : 1) : (a->number < b->number ? -1 : 1);
}

static void describe_series(const void *context, size_t index, text_builder *text) {
    const image_list *series = &((const series_list *)context)->series[index];
    const dicom_image *image = series->images[0];
    const dicom_file *file = image->file;
    text_append(text, "%zu image%s of %dx%d", series->count, series->count > 1 ? "s" : "",
                file->width, file->height);
    if (*file->modality)
        text_append(text, ", %s", file->modality);
    if (!isnan(file->series_number))
        text_append(text, ", number %.0f", file->series_number);
    if (!isnan(image->segment))
        text_append(text, ", segment %.0f", image->segment);
    if (*file->description) {
        text_append(text, ", \"");
        append_dicom_text(text, file->description, file->character_set);
        text_append(text, "\"");
    }
}

static vxm_status group_and_choose(const read_request *request, const dicom_file *files,
                                   size_t file_count, series_list *all, image_list *chosen) {
    for (size_t i = 0; i < file_count; i++)
        for (size_t k = 0; k < files[i].image_count; k++)
            TRY(add_image(all, &files[i].images[k], request->report));
    qsort(all->series, all->count, sizeof *all->series, compare_series);
    size_t longest = 0, index;
    for (size_t i = 0; i < all->count; i++)
        if (all->series[i].count > all->series[longest].count)
            longest = i;
    TRY(choose_series(request, all->count, longest, describe_series, all, &index));
    *chosen = all->series[index];
    all->series[index].images = NULL;
    return VXM_OK;
}

vxm_status grouping_choose(const read_request *request, const dicom_file *files, size_t file_count,
                           image_list *chosen) {
    series_list all = {.series = calloc(MAX_SERIES, sizeof *all.series)};
    if (!all.series)
        return FAIL_OUT_OF_MEMORY(request->report);
    const vxm_status status = group_and_choose(request, files, file_count, &all, chosen);
    for (size_t i = 0; i < all.count; i++)
        free(all.series[i].images);
    free(all.series);
    return status;
}
