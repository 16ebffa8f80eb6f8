/* The .dat text file beside a raw one, as OpenQVis, Voreen and Inviwo write it. */
#include "dataset/geometry.h"
#include "formats/data/text_header.h"

enum { DATA_FILE, SIZES, FORMAT, SPACING, MODEL, FRAMES, ENDIAN, OFFSET, UNIT, GRID, BASIS_X };

static const char *const KEYS[] = {
    "ObjectFileName|RawFile",
    "Resolution|Dimensions",
    "Format",
    "SliceThickness|Spacing",
    "ObjectModel",
    "Sequences|NumFrames",
    "ByteOrder|Endianness",
    "ByteOffset|HeaderSkip",
    "Unit",
    "GridType",
    "BasisVector1",
    "BasisVector2",
    "BasisVector3",
    NULL,
};

static vxm_status read_fields(header *fields, stream *in) {
    char chars[HEADER_LINE_SIZE];
    for (char *line; (line = header_line(in, chars));) {
        TRY(check_header_size(in));
        const char *value = *line == '#' ? NULL : header_split(line, ':');
        if (value)
            TRY(header_set(fields, line, value));
    }
    TRY(in->status);
    return fields->values[DATA_FILE] ? VXM_OK : header_fail(fields, DATA_FILE, "");
}

static vxm_status read_shape(const header *fields, array_shape *shape) {
    static const char *const models[] = {"I|DENSITY|intensity", "LA", "RGB", "RGBA", NULL};
    static const char *const endians[] = {"little|little-endian", "big|big-endian", NULL};
    int64_t sizes[3], frames = 1;
    int more_channels = 0, is_big = 0, grid;
    TRY(header_sizes(fields, SIZES, 3, sizes));
    TRY(header_integers(fields, FRAMES, 1, &frames));
    TRY(header_choice(fields, MODEL, models, &more_channels));
    TRY(header_choice(fields, ENDIAN, endians, &is_big));
    TRY(header_choice(fields, GRID, (const char *const[]){"EQUIDISTANT|CARTESIAN", NULL}, &grid));
    const char *format = fields->values[FORMAT];
    if (format && strncasecmp(format, "Vec", 3) == 0 && format[3] >= '2' && format[3] <= '4') {
        more_channels = format[3] - '1';
        shape->element = element_named(format + 4);
    }
    if (!shape->element)
        TRY(header_element(fields, FORMAT, &shape->element));
    shape->endian = is_big ? VXM_BIG_ENDIAN : VXM_LITTLE_ENDIAN;
    array_add_channels(shape, 1 + more_channels);
    for (int axis = 0; axis < 3; axis++)
        array_add_axis(shape, sizes[axis], AXIS_SPACE);
    if (frames != 1)
        array_add_axis(shape, frames, AXIS_FRAME);
    return VXM_OK;
}

static vxm_status place(const header *fields, const int64_t *sizes, vxm_dataset *dataset) {
    double spacing[3] = {1, 1, 1};
    TRY(header_numbers(fields, SPACING, 3, spacing));
    for (int axis = 0; axis < 3; axis++) {
        double edge[3]; /* of the whole box */
        dataset->info.affine[5 * axis] = spacing_or_one(spacing[axis]);
        TRY(header_numbers(fields, BASIS_X + axis, 3, edge));
        if (fields->values[BASIS_X + axis])
            geometry_set_axis(dataset, axis, edge, 1 / (double)sizes[axis]);
    }
    if (fields->values[UNIT])
        geometry_set_unit(dataset, fields->values[UNIT]);
    return VXM_OK;
}

static vxm_status open_described(const read_request *request, stream *in, header *fields,
                                 data_source *source, vxm_dataset *dataset) {
    array_shape shape = {0};
    TRY(read_fields(fields, in));
    TRY(read_shape(fields, &shape));
    if (fields->values[MODEL] && word_is_among(fields->values[MODEL], "RGB|RGBA"))
        dataset->info.content = VXM_CONTENT_COLOR;
    TRY(place(fields, shape.sizes + (shape.roles[0] == AXIS_CHANNEL), dataset));
    TRY(header_integers(fields, OFFSET, 1, &source->bytes_to_skip));
    if (source->bytes_to_skip < SKIP_TO_LAST_BYTES)
        return header_fail(fields, OFFSET, "at least -1");
    TRY(add_data_file(request, fields->values[DATA_FILE], &source->files));
    source->unwrap = is_compressed_name(source->files.paths[0]);
    return array_open(request, shape, *source, dataset);
}

static vxm_status open_dat(const read_request *request, stream *in, vxm_dataset *dataset) {
    header fields = {.keys = KEYS, .report = request->report};
    data_source source = {.surplus = SURPLUS_REFUSED};
    const vxm_status status = open_described(request, in, &fields, &source, dataset);
    header_free(&fields);
    file_list_free(&source.files);
    return status;
}

static bool has_dat_keys(const format_probe *probe) {
    return probe_has_key(probe, KEYS[DATA_FILE], ':');
}

/* Many a .dat file is bare voxels, so the name alone claims only what looks like text. */
static bool is_text_named_dat(const format_probe *probe) {
    const bool is_utf16 = memcmp(probe->head, "\xff\xfe", 2) == 0 &&
                          memmem(probe->head, probe->head_size, "F\0i\0l\0e\0", 8);
    return path_has_ending(probe->path, ".dat") &&
           (is_utf16 || probe_has_key(probe, KEYS[SIZES], ':'));
}

const volume_format DAT_FORMAT = {
    .name = "raw",
    .matches_content = has_dat_keys,
    .matches_name = is_text_named_dat,
    .open_stream = open_dat,
};
