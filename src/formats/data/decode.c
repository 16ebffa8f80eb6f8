/* The layers for data written as text, and for numbers that need widening. */
#include "base/numbers.h"
#include "base/report.h"
#include "formats/data/layers.h"

static bool is_space(int byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

/* Digits that each carry a few bits. */
typedef struct {
    stream base;
    int8_t values[256]; /* of each digit, plus one */
    int digit_bits;
    unsigned bits;
    int bit_count;
} digit_decoder;

static size_t fill_from_digits(stream *in, uint8_t *bytes, size_t size) {
    digit_decoder *layer = (digit_decoder *)in;
    size_t count = 0;
    for (int byte; count < size && (byte = stream_peek(in->source)) >= 0 && byte != '<';) {
        stream_consume(in->source, 1);
        if (layer->values[byte] > 0) {
            layer->bits = layer->bits << layer->digit_bits | (unsigned)(layer->values[byte] - 1);
            layer->bit_count += layer->digit_bits;
        } else if (byte == '=') {
            layer->bit_count = 0;
        } else if (!is_space(byte)) {
            return STREAM_FAIL(in, VXM_ERROR_FORMAT, "its %s data is corrupt; copy the file again",
                               layer->digit_bits == 4 ? "hex" : "base64");
        }
        if (layer->bit_count >= 8) {
            layer->bit_count -= 8;
            bytes[count++] = (uint8_t)(layer->bits >> layer->bit_count);
        }
    }
    return count;
}

/* `digits` may go through the values more than once. */
static vxm_status layer_digits(stream **top, const char *digits, int digit_bits) {
    static const stream_kind kind = {.fill = fill_from_digits};
    TRY(stream_push(top, &kind, sizeof(digit_decoder), digit_bits / 8.0));
    digit_decoder *layer = (digit_decoder *)*top;
    layer->digit_bits = digit_bits;
    for (int i = 0; digits[i]; i++)
        layer->values[(uint8_t)digits[i]] = (int8_t)(i % (1 << digit_bits) + 1);
    return VXM_OK;
}

vxm_status layer_base64(stream **top) {
    return layer_digits(top, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 6);
}

vxm_status layer_hex(stream **top) {
    return layer_digits(top, "0123456789abcdef0123456789ABCDEF", 4);
}

static size_t fill_from_bits(stream *in, uint8_t *bytes, size_t size) {
    size_t count = 0;
    for (int byte; count < size && (byte = stream_peek(in->source)) >= 0; count++) {
        const unsigned bit = 7 - (in->position + count) % 8;
        bytes[count] = byte >> bit & 1;
        stream_consume(in->source, bit == 0);
    }
    return count;
}

vxm_status layer_bits(stream **top) {
    static const stream_kind kind = {.fill = fill_from_bits};
    return stream_push(top, &kind, sizeof(stream), 8);
}

typedef struct {
    stream base;
    element_type element;
    vxm_endian endian;
    text_dialect dialect;
} number_decoder;

/* False at the end. A word that is too long comes back ending in a '?'. */
static bool next_value(const number_decoder *layer, char *word, size_t size) {
    stream *source = layer->base.source;
    size_t length = 0;
    for (int byte; length + 1 < size && (byte = stream_peek(source)) >= 0 && byte != '<';) {
        const bool separates = is_space(byte) || (byte == ',' && layer->dialect == TEXT_PLAIN);
        if (separates && length > 0)
            break;
        stream_consume(source, 1);
        if (!separates) {
            word[length] = (char)(byte && length + 2 < size ? byte : '?');
            length++;
        }
    }
    word[length] = '\0';
    return length > 0 && source->status == VXM_OK;
}

static double value_meant(const number_decoder *layer, double written) {
    if (layer->dialect == TEXT_VTK_COLORS)
        return floor(255 * written + 0.5);
    const bool wraps = layer->dialect == TEXT_VTK && layer->element == VXM_INT8;
    return wraps && written > INT8_MAX && written <= UINT8_MAX ? written - 256 : written;
}

static size_t fill_from_text(stream *in, uint8_t *bytes, size_t size) {
    const number_decoder *layer = (number_decoder *)in;
    const vxm_type type = (vxm_type)layer->element;
    const size_t step = vxm_type_size(type);
    const bool is_color = layer->dialect == TEXT_VTK_COLORS;
    size_t count = 0;
    for (char word[400]; count + step <= size && next_value(layer, word, sizeof word);
         count += step) {
        const char *cursor = word;
        double value;
        if (!text_read_number(&cursor, &value) || *cursor ||
            !element_store(value_meant(layer, value), type, bytes + count))
            return STREAM_FAIL(in, VXM_ERROR_FORMAT,
                               "its data has \"%.40s\" where a number %s %s is expected; "
                               "check the type and the size, and write decimals with a dot",
                               word, is_color ? "from" : "of type",
                               is_color ? "0 to 1" : vxm_type_name(type));
    }
    return count;
}

vxm_status layer_text(stream **top, vxm_type type, text_dialect dialect) {
    static const stream_kind kind = {.fill = fill_from_text};
    TRY(stream_push(top, &kind, sizeof(number_decoder), (double)vxm_type_size(type) / 2));
    number_decoder *layer = (number_decoder *)*top;
    layer->element = type;
    layer->dialect = dialect;
    return VXM_OK;
}

static size_t fill_widened(stream *in, uint8_t *bytes, size_t size) {
    const number_decoder *layer = (number_decoder *)in;
    const vxm_type type = element_voxel_type(layer->element);
    const size_t from = element_size(layer->element), to = vxm_type_size(type);
    uint8_t run[1 << 14];
    const size_t wanted = min_size(size / to * from, sizeof run);
    const size_t count = stream_read(in->source, run, wanted) / from;
    for (size_t i = 0; i < count; i++)
        element_store(element_value(run + i * from, layer->element, layer->endian), type,
                      bytes + i * to);
    return count * to;
}

vxm_status layer_widen(stream **top, element_type element, vxm_endian endian) {
    static const stream_kind kind = {.fill = fill_widened};
    TRY(stream_push(top, &kind, sizeof(number_decoder), element == ELEMENT_FLOAT16 ? 2 : 1));
    number_decoder *layer = (number_decoder *)*top;
    layer->element = element;
    layer->endian = endian;
    return VXM_OK;
}
