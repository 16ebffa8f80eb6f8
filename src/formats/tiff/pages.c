/* What is read of TIFF pages without libtiff. */
#include "formats/tiff/pages.h"

#include <string.h>

#include "base/numbers.h"
#include "base/report.h"

bool has_tiff_signature(const uint8_t head[4]) {
    return memcmp(head, "II*\0", 4) == 0 || memcmp(head, "MM\0*", 4) == 0 ||
           memcmp(head, "II+\0", 4) == 0 || memcmp(head, "MM\0+", 4) == 0;
}

vxm_status tiff_read_directory(const input_file *file, uint64_t directory, tiff_tag *tags,
                               vxm_report *report) {
    enum { FIRST_PRIVATE_TAG = 32768, BIG_TIFF = 43 };
    static const uint8_t type_sizes[] = {1, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 1, 1, 8, 8, 8};
    uint8_t bytes[20];
    TRY(input_read(file, 0, bytes, 4, report));
    const vxm_endian endian = bytes[0] == 'M' ? VXM_BIG_ENDIAN : VXM_LITTLE_ENDIAN;
    const size_t word = unsigned_at(bytes + 2, 2, endian) == BIG_TIFF ? 8 : 4;
    const size_t count_size = word == 8 ? 8 : 2, entry_size = 4 + 2 * word;
    TRY(input_read(file, directory, bytes, count_size, report));
    const uint64_t start = directory + count_size;
    const uint64_t end = start + unsigned_at(bytes, count_size, endian) * entry_size;
    TRY(input_read(file, end, bytes, word, report));
    size_t found = 0;
    for (uint64_t at = start; tags && at < end && found < MAX_PRIVATE_TAGS; at += entry_size) {
        TRY(input_read(file, at, bytes, entry_size, report));
        tiff_tag tag = {(int)unsigned_at(bytes, 2, endian), unsigned_at(bytes + 4, word, endian),
                        unsigned_at(bytes + 4 + word, word, endian)};
        if (tag.count * type_sizes[unsigned_at(bytes + 2, 2, endian) % COUNT_OF(type_sizes)] <=
            word)
            tag.offset = at + 4 + word;
        if (tag.code >= FIRST_PRIVATE_TAG)
            tags[found++] = tag;
    }
    return VXM_OK;
}

static bool outranks(const tiff_page *a, const tiff_page *b) {
    if (a->is_extra != b->is_extra)
        return b->is_extra;
    return (double)a->shape.width * (double)a->shape.height >
           (double)b->shape.width * (double)b->shape.height;
}

size_t tiff_drop_other_pages(tiff_index *index) {
    tiff_page main = index->pages[0];
    for (size_t i = 1; i < index->page_count; i++)
        if (outranks(&index->pages[i], &main))
            main = index->pages[i];
    size_t kept = 0, unlike = 0;
    for (size_t i = 0; i < index->page_count; i++) {
        const tiff_page *page = &index->pages[i];
        if (page->is_extra == main.is_extra && same_shape(&page->shape, &main.shape))
            index->pages[kept++] = *page;
        else
            unlike += !page->is_extra;
    }
    index->page_count = kept;
    return unlike;
}

vxm_status tiff_read_plain(const input_file *file, const tiff_page *page, int sample,
                           buffer *scratch, uint8_t *pixels, vxm_report *report) {
    const page_shape *shape = &page->shape;
    const size_t size = vxm_type_size(shape->type), count = (size_t)(shape->width * shape->height);
    const uint64_t start = page->plain_offset;
    if (page->planar || shape->samples == 1)
        return input_read(file, start + sample * count * size, pixels, count * size, report);
    const size_t pixel_size = size * shape->samples, batch = divide_up(1 << 18, pixel_size);
    TRY(buffer_reserve(scratch, batch * pixel_size, "a slice", report));
    for (size_t done = 0; done < count; done += batch) {
        const size_t now = min_size(batch, count - done);
        TRY(input_read(file, start + done * pixel_size, scratch->bytes, now * pixel_size, report));
        gather_samples(scratch->bytes + sample * size, size, shape->samples, now,
                       pixels + done * size);
    }
    return VXM_OK;
}

/* libtiff leaves whole bytes in this machine's order; other widths are packed, high bits first. */
static uint64_t sample_at(const uint8_t *row, size_t index, size_t bits) {
    if (bits % 8 == 0)
        return unsigned_at(row + index * bits / 8, bits / 8, NATIVE_ENDIAN);
    const size_t first = index * bits / 8, end = divide_up((index + 1) * bits, 8);
    const uint64_t bytes = unsigned_at(row + first, end - first, VXM_BIG_ENDIAN);
    return bytes >> (8 * end - (index + 1) * bits) & ((1ULL << bits) - 1);
}

void tiff_widen_samples(const page_shape *shape, const uint8_t *row, size_t first, size_t stride,
                        size_t count, void *values) {
    const size_t size = vxm_type_size(shape->type);
    enum { FORMAT_SIGNED = 2 };
    const uint64_t sign = shape->format == FORMAT_SIGNED ? 1ULL << (shape->bits - 1) : 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = sample_at(row, first + i * stride, shape->bits);
        const uint64_t value = (bits ^ sign) - sign;
        if (shape->type == VXM_FLOAT64)
            ((double *)values)[i] = sign ? (double)(int64_t)value : (double)value;
        else if (shape->type == VXM_FLOAT32)
            ((float *)values)[i] = (float)half_value((unsigned)value);
        else if (size == 4)
            ((uint32_t *)values)[i] = (uint32_t)value;
        else if (size == 2)
            ((uint16_t *)values)[i] = (uint16_t)value;
        else
            ((uint8_t *)values)[i] = (uint8_t)value;
    }
}

vxm_status tiff_fill_absent(const input_file *file, const tiff_page *page, size_t columns,
                            size_t rows, uint8_t *corner, vxm_report *report) {
    enum { TAG_NO_DATA = 42113 };
    tiff_index tags = {0};
    TRY(tiff_read_directory(file, page->directory, tags.private_tags, report));
    const tiff_tag *tag = tiff_find_tag(&tags, TAG_NO_DATA);
    char text[64] = "0";
    if (tag)
        TRY(input_read(file, tag->offset, text, min_size(tag->count, sizeof text - 1), report));
    double value;
    uint8_t fill[sizeof value] = {0};
    if (text_read_number(&(const char *){text}, &value))
        element_store(value, page->shape.type, fill);
    const size_t size = vxm_type_size(page->shape.type);
    for (size_t row = 0; row < rows; row++)
        gather_samples(fill, size, 0, columns, corner + row * page->shape.width * size);
    return VXM_OK;
}
