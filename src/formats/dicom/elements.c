#include "formats/dicom/elements.h"

#include <inttypes.h>
#include <string.h>

#include "base/numbers.h"
#include "base/report.h"

vxm_status cursor_open(dicom_cursor *cursor, const char *path, vxm_report *report) {
    cursor->position = cursor->next = cursor->end = 0;
    cursor->inflating = false;
    return input_open(&cursor->file, path, report);
}

void cursor_close(dicom_cursor *cursor) {
    if (cursor->inflating)
        inflateEnd(&cursor->inflater);
    cursor->inflating = false;
    input_close(&cursor->file);
}

vxm_status cursor_begin_inflating(dicom_cursor *cursor, vxm_report *report) {
    cursor->inflater = (z_stream){0};
    if (inflateInit2(&cursor->inflater, -MAX_WBITS) != Z_OK)
        return FAIL_OUT_OF_MEMORY(report);
    cursor->inflating = true;
    cursor->packed_position = cursor->position;
    cursor->next = cursor->end = 0;
    return VXM_OK;
}

static vxm_status inflate_into_window(dicom_cursor *cursor, vxm_report *report) {
    z_stream *inflater = &cursor->inflater;
    inflater->next_out = cursor->window + cursor->end;
    inflater->avail_out = (uInt)(CURSOR_WINDOW - cursor->end);
    for (int result = Z_OK; result == Z_OK && inflater->avail_out > 0;) {
        if (inflater->avail_in == 0) {
            const size_t size =
                min_size(CURSOR_WINDOW, cursor->file.size - cursor->packed_position);
            TRY(input_read(&cursor->file, cursor->packed_position, cursor->packed, size, report));
            cursor->packed_position += size;
            inflater->next_in = cursor->packed;
            inflater->avail_in = (uInt)size;
        }
        result = inflate(inflater, Z_NO_FLUSH);
        if (result == Z_MEM_ERROR)
            return FAIL_OUT_OF_MEMORY(report);
        if (result != Z_OK && result != Z_STREAM_END)
            return FAIL(report, VXM_ERROR_FORMAT,
                        "its deflated data is cut short or corrupt; copy or export it again");
    }
    cursor->end = CURSOR_WINDOW - inflater->avail_out;
    return VXM_OK;
}

static vxm_status refill(dicom_cursor *cursor, vxm_report *report) {
    cursor->end -= cursor->next;
    memmove(cursor->window, cursor->window + cursor->next, cursor->end);
    cursor->next = 0;
    if (cursor->inflating)
        return inflate_into_window(cursor, report);
    const uint64_t offset = cursor->position + cursor->end;
    const size_t size = min_size(CURSOR_WINDOW - cursor->end, cursor->file.size - offset);
    TRY(input_read(&cursor->file, offset, cursor->window + cursor->end, size, report));
    cursor->end += size;
    return VXM_OK;
}

vxm_status cursor_peek(dicom_cursor *cursor, size_t size, const uint8_t **bytes,
                       vxm_report *report) {
    if (cursor->end - cursor->next < size)
        TRY(refill(cursor, report));
    *bytes = cursor->end - cursor->next >= size ? cursor->window + cursor->next : NULL;
    return VXM_OK;
}

static vxm_status fail_cut_short(uint64_t size, uint64_t needed, vxm_report *report) {
    return FAIL(report, VXM_ERROR_FORMAT,
                "the file is cut short or corrupt: it has %" PRIu64 " bytes, but needs at least "
                "%" PRIu64 "; copy or export it again",
                size, needed);
}

/* Reads into `bytes`, or skips if that is NULL. */
static vxm_status advance(dicom_cursor *cursor, uint8_t *bytes, uint64_t size, vxm_report *report) {
    const uint64_t target = cursor->position + size;
    if (!cursor->inflating && target > cursor->file.size)
        return fail_cut_short(cursor->file.size, target, report);
    if (!cursor->inflating && size > cursor->end - cursor->next + (bytes ? CURSOR_WINDOW : 0)) {
        cursor->next = cursor->end = 0;
        cursor->position = target;
        return bytes ? input_read(&cursor->file, target - size, bytes, size, report) : VXM_OK;
    }
    while (cursor->position < target) {
        if (cursor->next == cursor->end)
            TRY(refill(cursor, report));
        const size_t piece = min_size(cursor->end - cursor->next, target - cursor->position);
        if (piece == 0)
            return fail_cut_short(cursor->position, target, report);
        if (bytes)
            bytes = mempcpy(bytes, cursor->window + cursor->next, piece);
        cursor->next += piece;
        cursor->position += piece;
    }
    return VXM_OK;
}

vxm_status cursor_read(dicom_cursor *cursor, void *bytes, size_t size, vxm_report *report) {
    return advance(cursor, bytes, size, report);
}

vxm_status cursor_skip(dicom_cursor *cursor, uint64_t size, vxm_report *report) {
    return advance(cursor, NULL, size, report);
}

static bool is_among(const uint8_t vr[2], const char *pairs) {
    for (; *pairs; pairs += 2)
        if (memcmp(pairs, vr, 2) == 0)
            return true;
    return false;
}

static bool is_vr(const uint8_t vr[2]) {
    return vr[0] >= 'A' && vr[0] <= 'Z' && vr[1] >= 'A' && vr[1] <= 'Z';
}

/* Decodes eight bytes. Returns true if the length is in four more. */
static bool decode(const uint8_t bytes[8], element_syntax syntax, dicom_element *element) {
    const vxm_endian endian = syntax.endian;
    const uint64_t group = unsigned_at(bytes, 2, endian);
    *element = (dicom_element){.tag = (uint32_t)(group << 16 | unsigned_at(bytes + 2, 2, endian))};
    /* Some writers put implicit elements among explicit ones. */
    if (syntax.implicit || group == TAG_ITEM >> 16 || !is_vr(bytes + 4)) {
        element->length = (uint32_t)unsigned_at(bytes + 4, 4, endian);
        return false;
    }
    memcpy(element->vr, bytes + 4, 2);
    element->length = (uint32_t)unsigned_at(bytes + 6, 2, endian);
    return !is_among(bytes + 4, "AEASATCSDADSDTFDFLISLOLTPNSHSLSSSTTMUIULUS");
}

vxm_status element_read(dicom_cursor *cursor, element_syntax syntax, dicom_element *element,
                        vxm_report *report) {
    uint8_t bytes[8] = {0};
    TRY(cursor_read(cursor, bytes, sizeof bytes, report));
    if (decode(bytes, syntax, element)) {
        TRY(cursor_read(cursor, bytes, 4, report));
        element->length = (uint32_t)unsigned_at(bytes, 4, syntax.endian);
    }
    return VXM_OK;
}

element_syntax syntax_of(const uint8_t bytes[8]) {
    return (element_syntax){.implicit = !is_vr(bytes + 4),
                            .endian = bytes[0] == 0 && bytes[1] != 0 ? VXM_BIG_ENDIAN
                                                                     : VXM_LITTLE_ENDIAN};
}

bool has_preamble(const uint8_t *head, size_t size) {
    return size >= PREAMBLE_SIZE && memcmp(head + PREAMBLE_SIZE - 4, "DICM", 4) == 0;
}

/* Without a preamble, it takes a run of short elements of the first groups, in rising order. */
bool looks_like_dicom(const uint8_t *head, size_t size) {
    enum { CONVINCING_RUN = 3, LONGEST_VALUE = 256 };
    if (has_preamble(head, size))
        return true;
    uint32_t previous = 0;
    size_t at = 0;
    for (int run = 0; run < CONVINCING_RUN; run++) {
        if (at + 12 > size)
            return false;
        const element_syntax syntax = syntax_of(head + at);
        dicom_element element;
        if (decode(head + at, syntax, &element)) {
            element.length = (uint32_t)unsigned_at(head + at + 8, 4, syntax.endian);
            at += 4;
        }
        const uint32_t group = element.tag >> 16;
        if ((group != 2 && group != 8) || element.tag <= previous || element.length > LONGEST_VALUE)
            return false;
        previous = element.tag;
        at += 8 + element.length;
    }
    return true;
}
