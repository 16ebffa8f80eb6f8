/* A restart marker resets all that a JPEG's coder remembers (ITU-T T.81, E.1.4). So strips that
 * were encoded apart are one JPEG once they are joined by such markers, under the first's header.
 */
#include "remote/jpeg.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <turbojpeg.h>

#include "base/numbers.h"
#include "base/pool.h"
#include "base/report.h"

enum { MCU_SIDE = 16, STRIP_PIXELS = 1 << 17, MAX_STRIPS = 32 };
enum { SOF0 = 0xc0, RST0 = 0xd0, EOI = 0xd9, SOS = 0xda, DRI = 0xdd };
enum { MARKER_BYTES = 2, DRI_BYTES = 6, HEIGHT_IN_SOF0 = 5 };

typedef struct {
    const uint8_t *pixels;
    int width, height, quality;
    int rows; /* of each but the last */
    uint8_t *bytes;
    size_t room; /* of each */
    unsigned long sizes[MAX_STRIPS];
    atomic_bool has_failed;
} strip_job;

/* libjpeg-turbo 2 takes options from the environment, with which strips would not join. */
__attribute__((constructor)) static void keep_to_baseline(void) {
    static const char *const OPTIONS[] = {"TJ_OPTIMIZE", "TJ_PROGRESSIVE", "TJ_ARITHMETIC",
                                          "TJ_RESTART"};
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++)
        unsetenv(OPTIONS[i]);
}

static void encode_strip(void *context, size_t index) {
    strip_job *job = context;
    const int top = (int)index * job->rows;
    uint8_t *out = job->bytes + index * job->room;
    tjhandle compressor = tjInitCompress();
    if (!compressor ||
        tjCompress2(compressor, job->pixels + 4 * (size_t)job->width * (size_t)top, job->width, 0,
                    min_int(job->rows, job->height - top), TJPF_RGBX, &out, &job->sizes[index],
                    TJSAMP_420, job->quality, TJFLAG_NOREALLOC | TJFLAG_FASTDCT) != 0)
        job->has_failed = true;
    if (compressor)
        tjDestroy(compressor);
}

static uint8_t *put_word(uint8_t *at, int value) {
    at[0] = (uint8_t)(value >> 8);
    at[1] = (uint8_t)value;
    return at + 2;
}

static uint8_t *put_marker(uint8_t *at, int marker) {
    return put_word(at, 0xff00 | marker);
}

static uint8_t *next_segment(uint8_t *segment) {
    return segment + MARKER_BYTES + (segment[2] << 8 | segment[3]);
}

/* The first that has this marker, or else the scan's. */
static uint8_t *find_segment(uint8_t *jpeg, int marker) {
    uint8_t *segment = jpeg + MARKER_BYTES;
    while (segment[1] != marker && segment[1] != SOS)
        segment = next_segment(segment);
    return segment;
}

/* `out` is DRI_BYTES before the first strip. Returns the JPEG's end. */
static uint8_t *join_strips(const strip_job *job, int count, uint8_t *out) {
    put_word(find_segment(job->bytes, SOF0) + HEIGHT_IN_SOF0, job->height);
    const size_t tables = (size_t)(find_segment(job->bytes, SOS) - job->bytes);
    memmove(out, job->bytes, tables);
    put_word(put_word(put_marker(out + tables, DRI), DRI_BYTES - MARKER_BYTES),
             (int)divide_up(job->width, MCU_SIDE) * job->rows / MCU_SIDE);
    out = job->bytes + job->sizes[0] - MARKER_BYTES;
    for (int i = 1; i < count; i++) {
        uint8_t *strip = job->bytes + (size_t)i * job->room;
        const uint8_t *coded = next_segment(find_segment(strip, SOS));
        const size_t size = (size_t)(strip + job->sizes[i] - MARKER_BYTES - coded);
        out = (uint8_t *)memmove(put_marker(out, RST0 + (i - 1) % 8), coded, size) + size;
    }
    return put_marker(out, EOI);
}

vxm_status jpeg_encode(const uint8_t *pixels, const int size[2], int quality, jpeg_buffer *jpeg,
                       vxm_report *report) {
    const int rows = max_int(STRIP_PIXELS / size[0], (int)divide_up(size[1], MAX_STRIPS));
    strip_job job = {pixels, size[0], size[1], quality,
                     .rows = (int)divide_up(min_int(rows, size[1]), MCU_SIDE) * MCU_SIDE};
    const int count = (int)divide_up(size[1], job.rows);
    job.room = tjBufSize(size[0], job.rows, TJSAMP_420);
    TRY(buffer_reserve(&jpeg->room, DRI_BYTES + (size_t)count * job.room, "a draft", report));
    uint8_t *start = jpeg->room.bytes;
    job.bytes = start + DRI_BYTES;
    TRY(pool_run((size_t)count, encode_strip, &job, "encoding", report));
    if (job.has_failed)
        return FAIL_OUT_OF_MEMORY(report);
    jpeg->size = (size_t)(join_strips(&job, count, start) - start);
    return VXM_OK;
}
