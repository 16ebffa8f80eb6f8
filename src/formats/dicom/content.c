/* What the voxels stand for: a quantity, the segments of a segmentation, or colours. */
#include <stdlib.h>
#include <string.h>

#include "base/affine.h"
#include "base/numbers.h"
#include "base/report.h"
#include "formats/dicom/series.h"
#include "labels/table.h"

/* ---- Colour ---------------------------------------------------------------------------------- */

vxm_status read_ybr_as_rgb(slice_scratch *scratch, const dicom_image *image, int channel,
                           uint8_t *voxels, vxm_report *report) {
    /* The shares of Cb and Cr: the inverse of the matrix in PS3.3 C.7.6.3.1.2. */
    static const float chroma[3][2] = {{0, 1.402F}, {-0.344136F, -0.714136F}, {1.772F, 0}};
    const size_t count = dicom_pixel_count(image->file);
    TRY(buffer_reserve(&scratch->planes, 3 * count, "a slice", report));
    uint8_t *y = scratch->planes.bytes, *cb = y + count, *cr = cb + count;
    for (int i = 0; i < 3; i++)
        TRY(pixels_read(&scratch->reader, image, i, y + i * count, report));
    const float *shares = chroma[channel];
    for (size_t i = 0; i < count; i++) {
        const float value =
            (float)y[i] + shares[0] * (float)(cb[i] - 128) + shares[1] * (float)(cr[i] - 128);
        voxels[i] = (uint8_t)clamp_int((int)(value + 0.5F), 0, 255);
    }
    return VXM_OK;
}

typedef struct {
    uint8_t (*rgb)[3];
    size_t count; /* 0 if the file has none */
    int first;
} color_palette;

/* Files put entries of 8 bits in either half of a word, whatever their descriptors say. */
static vxm_status read_palette(const dicom_file *file, slice_scratch *scratch,
                               color_palette *palette, vxm_report *report) {
    const size_t count = dicom_lut_entries(file->palette);
    TRY(buffer_reserve(&scratch->planes, 3 * count * (sizeof(uint16_t) + 1), "a palette", report));
    uint16_t *words = (uint16_t *)scratch->planes.bytes, all_bits = 0;
    for (int i = 0; i < 3; i++)
        TRY(pixels_read_lut(&scratch->reader, file, &file->palette[i], words + i * count, report));
    for (size_t i = 0; i < 3 * count; i++)
        all_bits |= words[i];
    *palette =
        (color_palette){(void *)(words + 3 * count), count, (int)file->palette->descriptor[1]};
    for (size_t i = 0; i < 3 * count; i++)
        palette->rgb[i % count][i / count] = (uint8_t)(words[i] >> (all_bits > 255 ? 8 : 0));
    return VXM_OK;
}

/* CIELab as PS3.3 C.10.7.1.1 scales it, to sRGB. Writers of segmentations take white as D65. */
static void cielab_to_rgb(const double scaled[3], double rgb[3]) {
    static const double white[3] = {0.95047, 1, 1.08883};
    static const double from_xyz[3][3] = {{3.2404542, -1.5371385, -0.4985314},
                                          {-0.9692660, 1.8760108, 0.0415560},
                                          {0.0556434, -0.2040259, 1.0572252}};
    const double fy = (scaled[0] / 655.35 + 16) / 116;
    const double f[3] = {fy + (scaled[1] / 257 - 128) / 500, fy,
                         fy - (scaled[2] / 257 - 128) / 200};
    double xyz[3];
    for (int i = 0; i < 3; i++)
        xyz[i] = white[i] * (f[i] > 6.0 / 29 ? pow(f[i], 3) : (f[i] - 4.0 / 29) * 108 / 841);
    for (int i = 0; i < 3; i++) {
        const double linear = clamp(dot3(from_xyz[i], xyz), 0, 1);
        rgb[i] = linear > 0.0031308 ? 1.055 * pow(linear, 1 / 2.4) - 0.055 : 12.92 * linear;
    }
}

/* ---- Segments -------------------------------------------------------------------------------- */

static vxm_status read_mask(slice_scratch *scratch, const dicom_image *image, vxm_report *report) {
    const size_t count = dicom_pixel_count(image->file);
    TRY(buffer_reserve(&scratch->planes, count, "a slice", report));
    return pixels_read(&scratch->reader, image, 0, scratch->planes.bytes, report);
}

vxm_status read_segments(const dicom_series *series, slice_scratch *scratch,
                         const image_list *place, int channel, uint8_t *voxels,
                         vxm_report *report) {
    const size_t count = dicom_pixel_count(place->images[0]->file);
    const bool wide = series->merged.type == VXM_UINT16;
    uint16_t *words = (uint16_t *)voxels;
    for (size_t k = 0; k < place->count; k++) {
        const uint16_t number = (uint16_t)place->images[k]->segment;
        if (series->merged.channel_of[number] != channel)
            continue;
        TRY(read_mask(scratch, place->images[k], report));
        const uint8_t *mask = scratch->planes.bytes;
        for (size_t i = 0; wide && i < count; i++)
            words[i] = mask[i] ? number : words[i];
        for (size_t i = 0; !wide && i < count; i++)
            voxels[i] = mask[i] ? (uint8_t)number : voxels[i];
    }
    return VXM_OK;
}

/* Which of the segments, numbered densely, share a voxel. */
typedef struct {
    size_t count;
    const uint16_t *index_of; /* by segment number */
    bool *overlap;            /* count by count */
    buffer masks;             /* of one place, a bit for each pixel, after their union */
} overlap_graph;

static bool intersect(const uint64_t *a, const uint64_t *b, size_t words) {
    uint64_t common = 0;
    for (size_t i = 0; i < words; i++)
        common |= a[i] & b[i];
    return common != 0;
}

static vxm_status find_overlaps(overlap_graph *graph, slice_scratch *scratch,
                                const image_list *place, vxm_report *report) {
    const size_t pixels = dicom_pixel_count(place->images[0]->file), words = divide_up(pixels, 64);
    const size_t size = (place->count + 1) * words * sizeof(uint64_t);
    TRY(buffer_reserve(&graph->masks, size, "the segments of a slice", report));
    uint64_t *covered = memset(graph->masks.bytes, 0, size), *masks = covered + words;
    for (size_t k = 0; k < place->count; k++) {
        TRY(read_mask(scratch, place->images[k], report));
        uint64_t *mask = masks + k * words;
        for (size_t i = 0; i < pixels; i++)
            if (scratch->planes.bytes[i])
                mask[i / 64] |= UINT64_C(1) << i % 64;
        bool *row = graph->overlap + graph->index_of[(int)place->images[k]->segment] * graph->count;
        const size_t suspects = intersect(mask, covered, words) ? k : 0;
        for (size_t other = 0; other < suspects; other++)
            row[graph->index_of[(int)place->images[other]->segment]] |=
                intersect(mask, masks + other * words, words);
        for (size_t i = 0; i < words; i++)
            covered[i] |= mask[i];
    }
    return VXM_OK;
}

/* Gives each segment, by rising number, the first channel in which it overlaps no other. */
static void color_graph(const overlap_graph *graph, dicom_series *series) {
    uint16_t channels[MAX_SERIES];
    for (size_t i = 0; i < graph->count; i++) {
        bool taken[MAX_SERIES] = {0};
        for (size_t other = 0; other < i; other++)
            taken[channels[other]] |= graph->overlap[i * graph->count + other];
        for (channels[i] = 0; taken[channels[i]];)
            channels[i]++;
        series->merged.channels = max_int(series->merged.channels, channels[i] + 1);
    }
    for (size_t number = 0; number <= UINT16_MAX; number++)
        series->merged.channel_of[number] = channels[graph->index_of[number]];
}

/* Most files leave it open whether their segments overlap, and then only the pixels can tell. */
static vxm_status assign_channels(dicom_series *series, slice_scratch *scratch,
                                  vxm_report *report) {
    const dicom_file *file = series->images[0]->file;
    uint16_t *index_of = series->merged.channel_of = calloc(UINT16_MAX + 1, sizeof *index_of);
    if (!index_of)
        return FAIL_OUT_OF_MEMORY(report);
    for (size_t i = 0; i < file->image_count; i++)
        index_of[(int)file->images[i].segment] = 1;
    overlap_graph graph = {.index_of = index_of};
    for (size_t number = 0; number <= UINT16_MAX; number++) {
        if (index_of[number]) {
            series->merged.type = number > UINT8_MAX ? VXM_UINT16 : VXM_UINT8;
            index_of[number] = (uint16_t)graph.count++;
        }
    }
    graph.overlap = calloc(graph.count * graph.count + 1, sizeof *graph.overlap);
    vxm_status status = graph.overlap ? VXM_OK : FAIL_OUT_OF_MEMORY(report);
    const bool may_overlap = strcmp(file->segments_overlap, "NO") != 0;
    const image_list *place = series->merged.places;
    for (size_t done = 0; may_overlap && done < file->image_count && status == VXM_OK; place++) {
        status =
            report_progress(report, "comparing segments", (double)done / (double)file->image_count);
        if (status == VXM_OK && place->count > 1)
            status = find_overlaps(&graph, scratch, place, report);
        done += place->count;
    }
    if (status == VXM_OK)
        color_graph(&graph, series);
    free(graph.overlap);
    buffer_free(&graph.masks);
    return status;
}

/* A binary segment that is read alone has the value 1. */
static vxm_status describe_segments(const dicom_series *series, const color_palette *palette,
                                    vxm_dataset *dataset, vxm_report *report) {
    const dicom_image *image = series->images[0];
    const dicom_file *file = image->file;
    const bool alone = !series->merged.places && !isnan(image->segment);
    for (size_t i = 0; i < file->segment_count; i++) {
        const dicom_segment *segment = &file->segments[i];
        if (!(segment->number >= 1 && segment->number <= UINT16_MAX) ||
            (alone && segment->number != image->segment))
            continue;
        label_entry entry = label_blank(alone ? 1 : (int64_t)segment->number);
        char name[2 * sizeof segment->label];
        text_builder text = text_begin(name, sizeof name);
        append_dicom_text(&text, segment->label, file->character_set);
        entry.name = name;
        const size_t index = (size_t)(entry.id - palette->first);
        for (int k = 0; k < 3 && index < palette->count; k++)
            entry.color[k] = palette->rgb[index][k] / 255.0;
        if (!isnan(segment->cielab[0]))
            cielab_to_rgb(segment->cielab, entry.color);
        TRY(label_table_add_shared(&dataset->source->label_table, entry, report));
    }
    return VXM_OK;
}

static vxm_status set_content(const read_request *request, dicom_series *series,
                              slice_scratch *scratch, vxm_dataset *dataset) {
    const dicom_file *file = series->images[0]->file;
    const bool wants_colors = request->options->content != VXM_CONTENT_SCALAR;
    const bool is_indexed = strcmp(file->photometric, "PALETTE COLOR") == 0;
    if (series->merged.places)
        TRY(assign_channels(series, scratch, request->report));
    color_palette palette = {0};
    if (is_indexed && file->palette->size > 0)
        TRY(read_palette(file, scratch, &palette, request->report));

    if (dicom_is_segmentation(series->images[0])) {
        const bool fractional = strcmp(file->segmentation_type, "FRACTIONAL") == 0;
        dataset->info.content = fractional ? VXM_CONTENT_SCALAR : VXM_CONTENT_LABELS;
        return fractional ? VXM_OK : describe_segments(series, &palette, dataset, request->report);
    }
    if (palette.count > 0)
        return dataset_set_palette(dataset, (const uint8_t(*)[3])palette.rgb, palette.count,
                                   palette.first, request->report);
    if (is_indexed && wants_colors)
        report_note(request->report,
                    "%s: its palette is segmented or incomplete, so its indices are shown",
                    request->path);
    static const char *const rgb[] = {"RGB", "YBR_RCT", "YBR_ICT"};
    bool is_color = dicom_is_ybr(file);
    for (size_t i = 0; i < COUNT_OF(rgb); i++)
        is_color |= file->samples == 3 && strcmp(file->photometric, rgb[i]) == 0;
    series->to_rgb = wants_colors;
    /* What a scanner measured is a quantity. Under "other" a program may have saved anything. */
    if (is_color)
        dataset->info.content = VXM_CONTENT_COLOR;
    else if (*file->modality && strcmp(file->modality, "OT") != 0)
        dataset->info.content = VXM_CONTENT_SCALAR;
    return VXM_OK;
}

vxm_status series_set_content(const read_request *request, dicom_series *series,
                              vxm_dataset *dataset) {
    slice_scratch scratch = {0};
    const vxm_status status = set_content(request, series, &scratch, dataset);
    slice_scratch_free(&scratch);
    const char *name = series->images[0]->file->name;
    return name ? report_about(request->report, status, name) : status;
}
