/* MRC and CCP4 maps, from electron microscopy and crystallography. */
#include <string.h>

#include "base/affine.h"
#include "base/numbers.h"
#include "dataset/geometry.h"
#include "formats/data/array.h"

/* The header's fields, by their 32-bit word. */
enum {
    SIZES = 0,
    MODE = 3,
    STARTS = 4,
    SAMPLING = 7,
    CELL_LENGTHS = 10,
    CELL_ANGLES = 13,
    AXIS_ORDER = 16,
    LOWEST = 19,
    HIGHEST = 20,
    SPACE_GROUP = 22,
    EXTENSION_SIZE = 23,
    IMOD_STAMP = 38,
    IMOD_FLAGS = 39,
    ORIGIN = 49,
    MAGIC = 52,
    MACHINE_STAMP = 53,
    WORDS = 256,
};

typedef struct {
    uint8_t bytes[4 * WORDS];
    vxm_endian endian;
} mrc_header;

static int integer(const mrc_header *mrc, int word) {
    return (int)element_value(mrc->bytes + 4 * word, VXM_INT32, mrc->endian);
}

static double real(const mrc_header *mrc, int word) {
    return element_value(mrc->bytes + 4 * word, VXM_FLOAT32, mrc->endian);
}

static bool is_plausible(const mrc_header *mrc) {
    bool plausible = integer(mrc, MODE) >= 0 && integer(mrc, MODE) < 1000;
    for (int axis = 0; axis < 3; axis++) {
        const int size = integer(mrc, SIZES + axis), order = integer(mrc, AXIS_ORDER + axis);
        plausible = plausible && size > 0 && size <= MAX_AXIS_VOXELS && order >= 0 && order <= 3;
    }
    return plausible;
}

/* Old writers leave the machine stamp blank or wrong, so the numbers have the last word. */
static void choose_endian(mrc_header *mrc) {
    const bool says_big = mrc->bytes[4 * MACHINE_STAMP] == 0x11;
    const vxm_endian stamped = says_big ? VXM_BIG_ENDIAN : VXM_LITTLE_ENDIAN;
    mrc->endian = stamped;
    if (is_plausible(mrc))
        return;
    mrc->endian = says_big ? VXM_LITTLE_ENDIAN : VXM_BIG_ENDIAN;
    if (!is_plausible(mrc))
        mrc->endian = stamped;
}

/* The standard says signed, but IMOD and older programs write unsigned bytes too. */
static bool bytes_are_signed(const mrc_header *mrc) {
    const int imod = 0x444f4d49; /* its name, as a little-endian number */
    if (integer(mrc, IMOD_STAMP) == imod)
        return integer(mrc, IMOD_FLAGS) & 1;
    return !(real(mrc, LOWEST) >= 0 && real(mrc, HIGHEST) > INT8_MAX);
}

static vxm_status read_shape(const mrc_header *mrc, array_shape *shape, vxm_report *report) {
    static const element_type elements[] = {
        [0] = VXM_INT8,    [1] = VXM_INT16,  [2] = VXM_FLOAT32,      [3] = VXM_INT16,
        [4] = VXM_FLOAT32, [6] = VXM_UINT16, [12] = ELEMENT_FLOAT16, [16] = VXM_UINT8};
    const int mode = integer(mrc, MODE);
    if (mode < 0 || mode >= (int)COUNT_OF(elements) || !elements[mode])
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its mode %d is not one of 0 to 4, 6, 12 and 16; check that it is an MRC file, "
                    "or save it in another mode",
                    mode);
    shape->element = mode == 0 && !bytes_are_signed(mrc) ? VXM_UINT8 : elements[mode];
    shape->endian = mrc->endian;
    const int sections = integer(mrc, SIZES + 2), depth = integer(mrc, SAMPLING + 2);
    const int group = integer(mrc, SPACE_GROUP);
    const bool is_stack = group > 400 && group <= 630 && depth > 0 && sections % depth == 0;
    array_add_channels(shape, mode == 16 ? 3 : mode == 3 || mode == 4 ? 2 : 1);
    array_add_axis(shape, integer(mrc, SIZES), AXIS_SPACE);
    array_add_axis(shape, integer(mrc, SIZES + 1), AXIS_SPACE);
    array_add_axis(shape, is_stack ? depth : sections, AXIS_SPACE);
    if (is_stack)
        array_add_axis(shape, sections / depth, AXIS_FRAME);
    return VXM_OK;
}

/* The unit cell's edges: the first along x, and the second in the plane of x and y. */
static void cell_directions(const mrc_header *mrc, double edges[3][3]) {
    double cosines[3];
    for (int i = 0; i < 3; i++) {
        const double angle = real(mrc, CELL_ANGLES + i);
        cosines[i] = angle > 0 && angle < 180 && angle != 90 ? cos(radians(angle)) : 0;
    }
    const double sine = sqrt(1 - cosines[2] * cosines[2]);
    const double lean = (cosines[0] - cosines[1] * cosines[2]) / sine;
    const double height = sqrt(1 - cosines[1] * cosines[1] - lean * lean);
    const double found[3][3] = {{1, 0, 0}, {cosines[2], sine, 0}, {cosines[1], lean, height}};
    memcpy(edges, found, sizeof found);
}

static vxm_status read_axis_order(const mrc_header *mrc, int order[3], vxm_report *report) {
    unsigned seen = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int number = integer(mrc, AXIS_ORDER + axis);
        order[axis] = number >= 1 && number <= 3 ? number - 1 : axis;
        seen |= 1U << (number >= 0 && number <= 3 ? order[axis] : 3);
    }
    if (seen != 7)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its axis order (MAPC, MAPR, MAPS) is not 1, 2 and 3; correct the header");
    return VXM_OK;
}

static vxm_status place(const mrc_header *mrc, vxm_dataset *dataset, vxm_report *report) {
    int order[3];
    TRY(read_axis_order(mrc, order, report));
    double edges[3][3], starts[3], origin[3], fallback = 1;
    cell_directions(mrc, edges);
    for (int axis = 0; axis < 3; axis++) {
        const int edge = order[axis], samples = integer(mrc, SAMPLING + edge);
        const double spacing = samples > 0 ? real(mrc, CELL_LENGTHS + edge) / samples : 0;
        if (spacing > 0) {
            fallback = spacing;
            geometry_set_unit(dataset, "angstrom");
        }
        geometry_set_axis(dataset, axis, edges[edge], fallback);
        starts[axis] = integer(mrc, STARTS + axis);
        origin[axis] = real(mrc, ORIGIN + axis);
    }
    if (!isnormal(length3(origin)))
        affine_vector(dataset->info.affine, starts, origin);
    geometry_set_origin(dataset, origin);
    return VXM_OK;
}

static vxm_status open_mrc(const read_request *request, stream *in, vxm_dataset *dataset) {
    mrc_header mrc;
    array_shape shape = {0};
    if (stream_read(in, mrc.bytes, sizeof mrc.bytes) < sizeof mrc.bytes)
        return stream_fail_short(in, "its header");
    choose_endian(&mrc);
    TRY(read_shape(&mrc, &shape, request->report));
    TRY(place(&mrc, dataset, request->report));
    const int64_t extension = integer(&mrc, EXTENSION_SIZE);
    if (extension < 0)
        return FAIL(request->report, VXM_ERROR_FORMAT,
                    "its extended header has a negative size; copy the file again");
    data_source source = {.unwrap = true, .bytes_to_skip = 4 * WORDS + extension};
    return array_open(request, shape, source, dataset);
}

static bool has_mrc_magic(const format_probe *probe) {
    mrc_header mrc;
    memcpy(mrc.bytes, probe->head, sizeof mrc.bytes);
    choose_endian(&mrc);
    return memcmp(mrc.bytes + 4 * MAGIC, "MAP", 3) == 0 && is_plausible(&mrc);
}

const volume_format MRC_FORMAT = {
    .name = "mrc",
    .matches_content = has_mrc_magic,
    .endings = ".mrc|.mrcs|.map|.ccp4|.rec|.st|.ali",
    .open_stream = open_mrc,
};
