#include "formats/dicom/elements.h"

#include <string.h>

#include "base/report.h"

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
    uint8_t bytes[8];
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
