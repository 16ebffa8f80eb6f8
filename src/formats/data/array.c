#include "formats/data/array.h"

#include "base/numbers.h"
#include "base/report.h"
#include "formats/common/budget.h"
#include "formats/common/choices.h"

enum { PIECE_BYTES = 32 << 20, SPILLED_PIECE_BYTES = 4 << 20 };

/* Where the chosen voxels lie in the array, in elements. */
typedef struct {
    uint64_t first, total;
    uint64_t counts[3], strides[3];
} selection;

static void apply_options(const vxm_read_options *options, array_shape *shape,
                          data_source *source) {
    int spatial = 0;
    for (int axis = 0; axis < shape->axis_count; axis++)
        if (shape->roles[axis] == AXIS_SPACE && options->dims[0] > 0)
            shape->sizes[axis] = options->dims[spatial++];
    while (options->dims[0] > 0 && spatial < 3 && shape->axis_count < MAX_ARRAY_AXES)
        array_add_axis(shape, options->dims[spatial++], AXIS_SPACE);
    if (options->type != VXM_TYPE_AUTO)
        shape->element = options->type;
    if (options->endian != VXM_ENDIAN_AUTO)
        shape->endian = options->endian;
    if (options->offset >= 0)
        source->bytes_to_skip = options->offset;
    if (options->offset >= 0 && source->encoding == ENCODING_RAW && !source->add_layers)
        source->start = source->lines_to_skip = 0;
    if ((options->dims[0] > 0 || options->type) && source->surplus == SURPLUS_NOTED)
        source->surplus = SURPLUS_REFUSED;
}

static vxm_status set_shape(const array_shape *shape, stored_volume *stored, vxm_report *report) {
    int64_t dims[3] = {1, 1, 1};
    double counts[] = {[AXIS_SPACE] = 1, [AXIS_CHANNEL] = 1, [AXIS_FRAME] = 1};
    for (int axis = 0, spatial = 0; axis < shape->axis_count; axis++) {
        if (shape->roles[axis] == AXIS_SPACE)
            dims[spatial++] = shape->sizes[axis];
        counts[shape->roles[axis]] *= fmax(0, (double)shape->sizes[axis]);
    }
    TRY(stored_set_shape(stored, dims, element_voxel_type(shape->element), report));
    const double volumes = counts[AXIS_CHANNEL] * counts[AXIS_FRAME];
    if (volumes < 1 || volumes > 1 << 30 || volumes * counts[AXIS_SPACE] > 0x1p56)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "%.0f channels and %.0f frames of that size are past the limits of 1 to 2^30 "
                    "volumes and 2^56 voxels; correct the header",
                    counts[AXIS_CHANNEL], counts[AXIS_FRAME]);
    stored->info.channels =
        shape->channels_before + (int)counts[AXIS_CHANNEL] + shape->channels_after;
    stored->info.frames = (int)counts[AXIS_FRAME];
    return VXM_OK;
}

/* Axes of space that follow one another become one, so that runs are as long as can be. */
static selection select_voxels(const array_shape *shape, const vxm_read_options *options) {
    selection chosen = {.total = 1, .counts = {1, 1, 1}, .strides = {1}};
    uint64_t indices[] = {[AXIS_CHANNEL] = (uint64_t)(options->channel - shape->channels_before),
                          [AXIS_FRAME] = (uint64_t)options->frame};
    for (int axis = 0, last = -1; axis < shape->axis_count; axis++) {
        const uint64_t size = (uint64_t)shape->sizes[axis];
        const axis_role role = shape->roles[axis];
        if (role != AXIS_SPACE) {
            chosen.first += indices[role] % size * chosen.total;
            indices[role] /= size;
        } else if (last >= 0 && chosen.strides[last] * chosen.counts[last] == chosen.total) {
            chosen.counts[last] *= size;
        } else {
            chosen.counts[++last] = size;
            chosen.strides[last] = chosen.total;
        }
        chosen.total *= size;
    }
    return chosen;
}

static vxm_status move_to(stream *in, uint64_t position) {
    stream_skip(in, position - in->position);
    return in->status;
}

/* Reads `count` elements of `size` bytes that start `stride` bytes apart. */
static vxm_status read_run(stream *in, uint8_t *target, size_t count, size_t stride, size_t size) {
    if (stride == size) {
        stream_read(in, target, count * size);
        return in->status;
    }
    uint8_t mixed[STREAM_WINDOW];
    const uint64_t start = in->position;
    for (size_t done = 0, batch; done < count; done += batch) {
        batch = min_size(count - done, 1 + (sizeof mixed - size) / stride);
        TRY(move_to(in, start + done * stride));
        stream_read(in, mixed, (batch - 1) * stride + size);
        TRY(in->status);
        gather_samples(mixed, size, stride / size, batch, target + done * size);
    }
    return VXM_OK;
}

static vxm_status gather(stream *in, const selection *chosen, size_t size, buffer *voxels) {
    const uint64_t *counts = chosen->counts, *strides = chosen->strides;
    const size_t total = voxels->size / size;
    const size_t piece = (voxels->backed_by_file ? SPILLED_PIECE_BYTES : PIECE_BYTES) / size;
    for (size_t done = 0, count, reported = 0; done < total; done += count) {
        const uint64_t along = done % counts[0], run = done / counts[0];
        if (done - reported >= piece) {
            buffer_page_out(voxels, reported * size, (done - reported) * size);
            reported = done;
            TRY(report_progress(in->report, "reading", (double)in->position / (double)in->end));
        }
        count = min_size(piece, counts[0] - along);
        TRY(move_to(in, size * (chosen->first + along * strides[0] + run % counts[1] * strides[1] +
                                run / counts[1] * strides[2])));
        TRY(read_run(in, voxels->bytes + done * size, count, strides[0] * size, size));
    }
    buffer_page_out(voxels, 0, voxels->size);
    return VXM_OK;
}

static vxm_status read_selection(const read_request *request, stream *in, const selection *chosen,
                                 stored_volume *stored) {
    const size_t size = vxm_type_size(stored->info.type), bytes = stored_byte_count(stored);
    const bool contiguous = chosen->strides[0] == 1 && chosen->counts[0] * size == bytes;
    const memory_budget budget = stored_budget(stored, request->options);
    const take_terms terms = {size, budget.pages, budget.exceeded ? 0 : budget.memory};
    TRY(report_progress(in->report, "reading", 0));
    TRY(move_to(in, chosen->first * size));
    if (!contiguous || !stream_take(in, bytes, terms, &stored->voxels)) {
        TRY(in->status);
        TRY(budget_allocate(request, stored));
        TRY(gather(in, chosen, size, &stored->voxels));
    }
    return move_to(in, in->end); /* damage after the chosen voxels counts too */
}

vxm_status array_read(const read_request *request, array_shape shape, data_source source,
                      stored_volume *stored) {
    apply_options(request->options, &shape, &source);
    TRY(set_shape(&shape, stored, request->report));
    TRY(check_channel_and_frame(request, stored));
    const selection chosen = select_voxels(&shape, request->options);
    const data_contents contents = {shape.element, shape.endian, chosen.total};
    stream *in;
    vxm_status status = source_open(request, &source, contents, stored, &in);
    if (status == VXM_OK)
        status = read_selection(request, in, &chosen, stored);
    stream_close(in);
    return status;
}
