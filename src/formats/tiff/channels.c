/* The names, colours and windows of a TIFF file's channels, and whether it is a picture in colour.
 * These only improve a look, so what is damaged among them is passed over. */

#include <iconv.h>

#include "base/numbers.h"
#include "base/report.h"
#include "formats/tiff/tiff.h"

enum { MAX_DESCRIBED = 64 };

typedef struct {
    const tiff_stack *stack;
    input_file file;
    vxm_channel channels[MAX_DESCRIBED];
    size_t count;
} channel_reader;

static bool read_at(const channel_reader *reader, uint64_t offset, void *bytes, size_t size) {
    return input_read(&reader->file, offset, bytes, size, NULL) == VXM_OK;
}

/* 0 if it is not in the file. */
static uint32_t word_at(const channel_reader *reader, uint64_t offset) {
    uint8_t bytes[4];
    return read_at(reader, offset, bytes, 4)
               ? (uint32_t)unsigned_at(bytes, 4, reader->stack->index.endian)
               : 0;
}

static void set_color(vxm_channel *channel, int red, int green, int blue) {
    if (red + green + blue > 0)
        memcpy(channel->color, (double[]){red / 255.0, green / 255.0, blue / 255.0},
               sizeof channel->color);
}

/* ---- Zeiss LSM ---- */

static void read_lsm(channel_reader *reader, const tiff_tag *info) {
    enum { CHANNEL_COLORS = 108, COLOR_COUNT = 4, NAME_COUNT = 8, COLORS = 12, NAMES = 16 };
    const uint64_t block = word_at(reader, info->offset + CHANNEL_COLORS);
    uint64_t name = block + word_at(reader, block + NAMES);
    for (size_t i = 0; block && i < reader->count; i++) {
        vxm_channel *channel = &reader->channels[i];
        uint8_t rgb[3];
        if (i < word_at(reader, block + COLOR_COUNT) &&
            read_at(reader, block + word_at(reader, block + COLORS) + 4 * i, rgb, 3))
            set_color(channel, rgb[0], rgb[1], rgb[2]);
        const uint64_t length = word_at(reader, name);
        if (i < word_at(reader, block + NAME_COUNT))
            read_at(reader, name + 4, channel->name, min_size(length, sizeof channel->name - 1));
        name += 4 + length;
    }
}

/* ---- ImageJ: a header lists the kinds of block and how many of each follow ---- */

typedef struct {
    char chars[64];
} plane_label;

/* The first line of some UTF-16. */
static plane_label read_label(const channel_reader *reader, uint64_t offset, size_t size) {
    plane_label label = {""};
    char units[2 * sizeof label.chars], *from = units, *to = label.chars;
    size_t left = min_size(size, sizeof units), room = sizeof label.chars - 1;
    iconv_t converter = iconv_open(
        "UTF-8", reader->stack->index.endian == VXM_BIG_ENDIAN ? "UTF-16BE" : "UTF-16LE");
    if ((intptr_t)converter == -1)
        return label;
    if (read_at(reader, offset, units, left))
        iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
    label.chars[strcspn(label.chars, "\r\n")] = '\0';
    return label;
}

/* A label names a plane, so it names a channel only if the channel's next plane has the same. */
static void take_label(channel_reader *reader, size_t plane, plane_label label) {
    char *name = reader->channels[plane % reader->count].name;
    if (plane < reader->count &&
        strncmp(label.chars, "c:", 2) != 0) /* as Bio-Formats counts them */
        memcpy(name, label.chars, sizeof label.chars);
    else if (strcmp(name, label.chars) != 0)
        *name = '\0';
}

static void read_imagej_block(channel_reader *reader, uint32_t kind, size_t number, uint64_t offset,
                              size_t size) {
    enum { LABELS = 0x6c61626c, RANGES = 0x72616e67, LUTS = 0x6c757473, LUT_SIZE = 3 * 256 };
    const stack_layout *layout = &reader->stack->layout;
    uint8_t bytes[LUT_SIZE];
    if (kind == LABELS && number < 2 * reader->count && reader->count > 1 &&
        layout->axes[0].role == 'c')
        take_label(reader, number, read_label(reader, offset, size));
    if (kind == LUTS && number < reader->count && size == LUT_SIZE &&
        read_at(reader, offset, bytes, size))
        set_color(&reader->channels[number], bytes[255], bytes[511], bytes[767]);
    for (size_t i = 0; kind == RANGES && i < min_size(size / 8, 2 * reader->count); i++)
        if (read_at(reader, offset + 8 * i, bytes, 8))
            reader->channels[i / 2].window[i % 2] =
                layout->slope * element_value(bytes, VXM_FLOAT64, reader->stack->index.endian) +
                layout->intercept;
}

static void read_imagej(channel_reader *reader, const tiff_tag *sizes, const tiff_tag *data) {
    enum { MARK = 0x494a494a };
    const uint64_t header_end = data->offset + min_size(word_at(reader, sizes->offset), 1024);
    const uint64_t blocks = min_size(sizes->count, reader->file.size / 4);
    uint64_t offset = header_end, block = 1;
    for (uint64_t entry = data->offset + 4;
         word_at(reader, data->offset) == MARK && entry + 8 <= header_end; entry += 8) {
        const uint32_t kind = word_at(reader, entry), count = word_at(reader, entry + 4);
        for (uint32_t i = 0; i < count && block < blocks; i++) {
            const uint32_t size = word_at(reader, sizes->offset + 4 * block++);
            read_imagej_block(reader, kind, i, offset, size);
            offset += size;
        }
    }
}

/* ---- Any of them ---- */

static vxm_status read_private_tags(channel_reader *reader, vxm_report *report) {
    enum { TAG_IMAGEJ_SIZES = 50838, TAG_IMAGEJ_DATA = 50839 };
    const tiff_index *index = &reader->stack->index;
    const tiff_tag *lsm = tiff_find_tag(index, TAG_LSM),
                   *data = tiff_find_tag(index, TAG_IMAGEJ_DATA);
    const tiff_tag *sizes = tiff_find_tag(index, TAG_IMAGEJ_SIZES);
    if (!lsm && !(sizes && data))
        return VXM_OK;
    TRY(input_open(&reader->file, reader->stack->path, report));
    if (lsm)
        read_lsm(reader, lsm);
    else
        read_imagej(reader, sizes, data);
    input_close(&reader->file);
    return VXM_OK;
}

/* Writers that know no colours give every channel the same one, which is mostly white. */
static bool colors_tell_apart(const channel_reader *reader) {
    static const double white[3] = {1, 1, 1};
    const double *usual = reader->count > 1 ? reader->channels[0].color : white;
    for (size_t i = 0; i < 3 * reader->count; i++)
        if (reader->channels[i / 3].color[i % 3] != usual[i % 3])
            return true;
    return false;
}

vxm_status tiff_describe_channels(const tiff_stack *stack, vxm_dataset *dataset,
                                  vxm_report *report) {
    const tiff_index *index = &stack->index;
    const int64_t planes = layout_size(&stack->layout, 'c');
    if (stack->shows_palette)
        return dataset_set_palette(dataset, index->palette, 1U << stack->shape.bits, 0, report);
    channel_reader reader = {stack,
                             .count = min_size(planes * stack->shape.samples, MAX_DESCRIBED)};
    size_t listed = 0;
    const vxm_channel *from_xml = stack->ome ? ome_channels(stack->ome, &listed) : NULL;
    if (index->is_rgb && stack->shape.samples >= 3 && planes == 1 && listed < 3 &&
        !index->pages[0].is_lsm) {
        dataset->info.content = VXM_CONTENT_COLOR;
        return VXM_OK;
    }
    for (size_t i = 0; i < reader.count; i++) /* the XML may list one for all of a page's samples */
        reader.channels[i] = i < listed && listed >= reader.count ? from_xml[i] : BLANK_CHANNEL;
    if (index->has_color_palette && reader.count == 1 && stack->shape.bits == 8)
        set_color(reader.channels, index->palette[255][0], index->palette[255][1],
                  index->palette[255][2]);
    if (!stack->ome)
        TRY(read_private_tags(&reader, report));
    const bool has_colors = colors_tell_apart(&reader);
    for (size_t i = 0; i < reader.count; i++) {
        vxm_channel *channel = &reader.channels[i];
        if (!has_colors)
            memcpy(channel->color, BLANK_CHANNEL.color, sizeof channel->color);
        if (!(channel->window[0] < channel->window[1] &&
              isfinite(channel->window[1] - channel->window[0])))
            memcpy(channel->window, BLANK_CHANNEL.window, sizeof channel->window);
        TRY(dataset_set_channel(dataset, (int)i, channel, report));
    }
    return VXM_OK;
}
