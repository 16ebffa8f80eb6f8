/* What an element's bytes mean: numbers, the Siemens CSA header, and text. */
#include <errno.h>
#include <iconv.h>
#include <string.h>

#include "base/numbers.h"
#include "formats/dicom/elements.h"

enum { MAX_NUMBERS = 6 };

static element_type binary_type(const char *vr) {
    static const char names[][3] = {"US", "SS", "UL", "SL", "FL", "FD"};
    static const vxm_type types[] = {VXM_UINT16, VXM_INT16,   VXM_UINT32,
                                     VXM_INT32,  VXM_FLOAT32, VXM_FLOAT64};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (memcmp(names[i], vr, 2) == 0)
            return types[i];
    return VXM_TYPE_AUTO;
}

/* A backslash parts the values, so a comma can only be a decimal one. */
static bool next_decimal(dicom_value *value, double *number) {
    for (char *c = value->bytes; *c && *c != '\\'; c++)
        if (*c == ',')
            *c = '.';
    const char *rest = value->bytes;
    if (!text_read_number(&rest, number) || !(fabs(*number) < 1e30))
        return false;
    /* As decimals, dates and times keep their order. A date and time may end in its zone. */
    const bool ended = text_skip_one_of(&rest, "\\") || !*rest || strcmp(value->vr, "DT") == 0;
    value->bytes += rest - value->bytes;
    return ended;
}

bool value_next_number(dicom_value *value, double *number) {
    const element_type type = binary_type(value->vr);
    if (type == VXM_TYPE_AUTO)
        return next_decimal(value, number);
    const size_t size = element_size(type);
    if (value->size < size)
        return false;
    *number = element_value((const uint8_t *)value->bytes, type, value->endian);
    value->bytes += size;
    value->size -= size;
    return true;
}

bool value_numbers(dicom_value value, size_t count, double *numbers) {
    double found[MAX_NUMBERS];
    for (size_t i = 0; i < count; i++)
        if (!value_next_number(&value, &found[i]))
            return false;
    memcpy(numbers, found, count * sizeof *found);
    return true;
}

static size_t csa_word(const dicom_value *header, size_t at) {
    return unsigned_at((const uint8_t *)header->bytes + at, 4, VXM_LITTLE_ENDIAN);
}

/* A field is a name of 64 bytes and five words, the fourth of which counts its items. An item is
 * four words and then text, padded to a word. Its length is the second word; in the older form,
 * which lacks "SV10", it is the first, less the count of the second field's items. */
void csa_numbers(const dicom_value *header, const char *name, size_t count, double *numbers) {
    enum { FIELD_SIZE = 84, ITEM_SIZE = 16 };
    const bool is_old = strncmp(header->bytes, "SV10", 4) != 0;
    char joined[256];
    text_builder text = text_begin(joined, sizeof joined);
    size_t at = is_old ? 8 : 16, surplus = 0;
    for (size_t field = 0; at + FIELD_SIZE <= header->size && text.length == 0; field++) {
        const bool wanted = strcmp(header->bytes + at, name) == 0;
        size_t items = csa_word(header, at + 76);
        surplus = field == 1 ? items : surplus;
        for (at += FIELD_SIZE; items > 0 && at + ITEM_SIZE <= header->size; items--) {
            const size_t length =
                is_old ? csa_word(header, at) - surplus : csa_word(header, at + 4);
            at += ITEM_SIZE;
            if (length > header->size - at)
                break;
            if (wanted)
                text_append(&text, "%.*s\\", (int)length, header->bytes + at);
            at += divide_up(length, 4) * 4;
        }
    }
    value_numbers((dicom_value){.vr = "DS", .bytes = joined}, count, numbers);
}

/* The sets of PS3.3 C.12.1.1.2 that give a meaning to bytes above 127. */
static const struct {
    const char *term; /* how its defined terms end */
    const char *escape, *encoding;
} CHARACTER_SETS[] = {
    {"100", "\033-A", "ISO-8859-1"}, {"101", "\033-B", "ISO-8859-2"},
    {"109", "\033-C", "ISO-8859-3"}, {"110", "\033-D", "ISO-8859-4"},
    {"144", "\033-L", "ISO-8859-5"}, {"127", "\033-G", "ISO-8859-6"},
    {"126", "\033-F", "ISO-8859-7"}, {"138", "\033-H", "ISO-8859-8"},
    {"148", "\033-M", "ISO-8859-9"}, {"203", "\033-b", "ISO-8859-15"},
    {"166", "\033-T", "TIS-620"},    {"13", "\033)I", "SHIFT_JIS"},
    {"149", "\033$)C", "EUC-KR"},    {"58", "\033$)A", "GB2312"},
    {"GB18030", NULL, "GB18030"},    {"GBK", NULL, "GBK"},
};

/* That of the first term which names one of the sets. UTF-8 covers ASCII and ISO_IR 192. */
static const char *initial_encoding(const char *terms) {
    for (const char *word = terms; *word; word += strspn(word, " _\\")) {
        const size_t length = strcspn(word, " _\\");
        for (size_t i = 0; i < COUNT_OF(CHARACTER_SETS); i++)
            if (length > 0 && strlen(CHARACTER_SETS[i].term) == length &&
                memcmp(CHARACTER_SETS[i].term, word, length) == 0)
                return CHARACTER_SETS[i].encoding;
        word += length;
    }
    return "UTF-8";
}

static void append_converted(text_builder *text, const char *bytes, size_t size,
                             const char *encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        text_append(text, "%.*s", (int)size, bytes);
        return;
    }
    for (char *next = (char *)bytes; size > 0;) {
        char piece[64], *end = piece;
        size_t room = sizeof piece;
        const bool bad = iconv(converter, &next, &size, &end, &room) == SIZE_MAX && errno != E2BIG;
        text_append(text, "%.*s%s", (int)(end - piece), piece, bad ? "?" : "");
        next += bad;
        size -= bad;
    }
    iconv_close(converter);
}

/* No one encoding of iconv's has all of DICOM's ISO 2022 escapes, so the text is cut at each. */
void append_dicom_text(text_builder *text, const char *bytes, const char *terms) {
    const char *encoding = initial_encoding(terms);
    for (const char *end; *bytes; bytes = end) {
        end = strchrnul(bytes + 1, '\033');
        const bool is_kanji = strncmp(bytes, "\033$B", 3) == 0 || strncmp(bytes, "\033$(D", 4) == 0;
        if (strncmp(bytes, "\033(B", 3) == 0 || strncmp(bytes, "\033(J", 3) == 0)
            bytes += 3; /* back to Latin letters; the upper half stays as it was */
        for (size_t i = 0; i < COUNT_OF(CHARACTER_SETS) && bytes < end; i++) {
            const char *escape = CHARACTER_SETS[i].escape;
            if (escape && strncmp(bytes, escape, strlen(escape)) == 0) {
                encoding = CHARACTER_SETS[i].encoding;
                bytes += strlen(escape);
            }
        }
        append_converted(text, bytes, (size_t)(end - bytes), is_kanji ? "ISO-2022-JP-2" : encoding);
    }
}
