/* Tables of labels in files. All but NiiVue's JSON have a row for each label:
 *
 *     ITK-SNAP             1 255 0 0 1 1 1 "liver"    id, colour, opacity, visible, mesh, name
 *     FreeSurfer, Slicer   1 liver 255 0 0 255        id, name, colour, transparency or opacity
 *     CSV, TSV             1,liver,#ff0000            in either of those orders, or under a header
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/input.h"
#include "base/json.h"
#include "base/report.h"
#include "base/words.h"
#include "labels/table.h"

enum { MAX_BYTES = 64 << 20, MAX_FIELDS = 64, LONGEST_NAME = 256 };

typedef enum { ID, NAME, RED, GREEN, BLUE, ALPHA, VISIBLE, COLOR, COLUMN_COUNT } column;

/* The best spelling of a column counts, so "label" is the name beside "id", and else the id. */
static const char *const HEADINGS[][COLUMN_COUNT] = {
    {"id|index|idx|label value|label id|label index|value", "name|label name",
     "r|red|color r|colour r", "g|green|color g|colour g", "b|blue|color b|colour b",
     "a|alpha|opacity|color a|colour a", "visible|vis|visibility",
     "color|colour|hex|rgb|hex color|color hex|color hex triplet"},
    {"label|number|no|no.|key|code", "label|structure|region|description|class|abbreviation"},
};

typedef struct {
    label_table *table;
    vxm_report *report;
    int line;
    char *fields[MAX_FIELDS];
    bool quoted[MAX_FIELDS];
    int field_count;

    char header_separator;     /* 0 without a header */
    int columns[COLUMN_COUNT]; /* the field of each, or -1 */
    int numbers_after_name;    /* in the rows so far that only blanks divide */
} table_parser;

/* ---- Fields ---- */

static bool read_hex_color(const char *text, double rgba[4]) {
    text += *text == '#';
    const size_t digits = strspn(text, DIGITS "abcdefABCDEF");
    if ((digits != 6 && digits != 8) || !strchr(" \t,;", text[digits]))
        return false;
    for (size_t i = 0; i < digits / 2; i++)
        rgba[i] = (double)strtol((char[]){text[2 * i], text[2 * i + 1], '\0'}, NULL, 16);
    return true;
}

static bool is_comment(const char *text) {
    return *text == '#' && !read_hex_color(text, (double[4]){0});
}

/* Takes off the quotes in place, and returns what follows them. Two in a row stand for one. */
static char *unquote(char *field) {
    char *from = field + 1;
    for (; *from && (*from != '"' || *++from == '"'); from++)
        *field++ = *from;
    *field = '\0';
    return from;
}

/* Cuts `line` into fields. A blank for `separator` is any run of blanks and tabs. */
static void split(table_parser *parser, char *line, char separator) {
    const char *ends = separator == ' ' ? " \t" : (char[]){separator, '\0'};
    const char *padding = separator == '\t' ? " " : " \t";
    int count = 0;
    for (bool more = true; more && count < MAX_FIELDS; count++) {
        line += strspn(line, padding);
        if (separator == ' ' && is_comment(line))
            break;
        char *field = parser->fields[count] = line;
        parser->quoted[count] = *field == '"';
        line = parser->quoted[count] ? unquote(field) : line;
        line += strcspn(line, ends);
        more = *line != '\0';
        *line++ = '\0';
        for (size_t length = strlen(field); length > 0 && strchr(" \t", field[length - 1]);)
            field[--length] = '\0';
    }
    while (count > 0 && !*parser->fields[count - 1])
        count--;
    parser->field_count = count;
}

/* Ids stay exact past 2^53, and a program may write 7 as 7.0 or 7e+00. */
static bool read_id(const char *text, int64_t *id) {
    char *end;
    errno = 0;
    *id = strtoll(text, &end, 10);
    if (end > text && !*end)
        return errno == 0;
    double number;
    if (!parse_numbers(text, 1, &number) || !(fabs(number) < 0x1p53) || number != floor(number))
        return false;
    *id = (int64_t)number;
    return true;
}

static bool read_number(const char *text, double *number) {
    return parse_numbers(text, 1, number) && isfinite(*number);
}

/* ---- Rows ---- */

static vxm_status fail_row(const table_parser *parser, const char *field, const char *expected) {
    return FAIL(parser->report, VXM_ERROR_FORMAT,
                "line %d has \"%.60s\" where %s is expected; correct it", parser->line, field,
                expected);
}

/* `values` are by column, and NaN where the row has none. Colours are scaled later. */
static vxm_status add_row(table_parser *parser, int64_t id, const char *name,
                          const double *values) {
    for (column part = RED; part <= ALPHA; part++)
        if (values[part] < 0 || values[part] > 255 ||
            (part != ALPHA && isnan(values[part]) != isnan(values[RED])))
            return FAIL(parser->report, VXM_ERROR_FORMAT,
                        "the colour of label %lld is not three or four numbers from 0 to 255; "
                        "correct it",
                        (long long)id);
    const vxm_choice visible = isnan(values[VISIBLE]) ? VXM_CHOICE_AUTO
                               : values[VISIBLE] == 0 ? VXM_CHOICE_OFF
                                                      : VXM_CHOICE_ON;
    return label_table_add(parser->table,
                           (label_entry){id,
                                         EVERY_CHANNEL,
                                         name,
                                         {values[RED], values[GREEN], values[BLUE]},
                                         values[ALPHA],
                                         visible},
                           parser->report);
}

static const char *field_of(const table_parser *parser, column which) {
    const int field = parser->columns[which];
    return field >= 0 && field < parser->field_count ? parser->fields[field] : "";
}

static vxm_status read_headed_row(table_parser *parser, double *values) {
    int64_t id;
    if (!read_id(field_of(parser, ID), &id))
        return fail_row(parser, field_of(parser, ID), "a label's id");
    for (column part = RED; part <= COLOR; part++) {
        const char *text = field_of(parser, part);
        if (!*text || word_is_among(text, "n/a|na"))
            continue;
        if (part == VISIBLE && word_is_among(text, "true|yes|false|no"))
            values[part] = word_is_among(text, "true|yes");
        else if (part == COLOR
                     ? !read_hex_color(text, values + RED) && !parse_numbers(text, 3, values + RED)
                     : !read_number(text, values + part))
            return fail_row(parser, text, part == COLOR ? "a colour like #ff8000" : "a number");
    }
    return add_row(parser, id, field_of(parser, NAME), values);
}

static bool is_number(const table_parser *parser, int field, char separator) {
    return field < parser->field_count && !(parser->quoted[field] && separator == ' ') &&
           read_number(parser->fields[field], &(double){0});
}

/* Finds the numbers of a row without a header: those right after the id, or else those at its end.
 * Fewer than three are a part of the name. */
static vxm_status find_numbers(table_parser *parser, char separator, int *first, int *count) {
    for (*first = 1, *count = 0; is_number(parser, 1 + *count, separator);)
        ++*count;
    if (*count >= 3)
        return VXM_OK;
    for (*first = parser->field_count; *first > 2 && is_number(parser, *first - 1, separator);)
        --*first;
    *count = parser->field_count - *first;
    if (*count < 3)
        *count = 0;
    if (*count == 0 || separator != ' ')
        return VXM_OK;
    if (*count > 4 || (parser->numbers_after_name && parser->numbers_after_name != *count))
        return FAIL(parser->report, VXM_ERROR_FORMAT,
                    "line %d has %d numbers after its name, so it is unclear which are the colour; "
                    "give every label the same three or four, and quote a name that ends in one",
                    parser->line, *count);
    parser->numbers_after_name = *count;
    return VXM_OK;
}

static vxm_status read_plain_row(table_parser *parser, char separator, double *values) {
    int64_t id;
    int first, count;
    if (!read_id(parser->fields[0], &id))
        return fail_row(parser, parser->fields[0], "a label's id");
    TRY(find_numbers(parser, separator, &first, &count));
    char name[LONGEST_NAME];
    text_builder text = text_begin(name, sizeof name);
    for (int i = 1; i < parser->field_count; i++) {
        const char *field = parser->fields[i];
        if (i >= first && i < first + count) {
            if (RED + i - first <= VISIBLE)
                read_number(field, values + RED + i - first);
        } else if (!(*field == '#' && read_hex_color(field, values + RED)) && *field &&
                   (separator == ' ' || text.length == 0)) {
            text_append(&text, "%s%s", text.length ? " " : "", field);
        }
    }
    return add_row(parser, id, name, values);
}

/* Takes the fields for a header if they name the id and something else. */
static bool read_header(table_parser *parser) {
    int columns[COLUMN_COUNT], found = 0;
    memset(columns, -1, sizeof columns);
    bool taken[MAX_FIELDS] = {0};
    for (size_t rank = 0; rank < sizeof HEADINGS / sizeof *HEADINGS; rank++) {
        for (column which = 0; which < COLUMN_COUNT && HEADINGS[rank][which]; which++) {
            for (int i = 0; i < parser->field_count && columns[which] < 0; i++) {
                if (!taken[i] && word_is_among(parser->fields[i], HEADINGS[rank][which])) {
                    columns[which] = i;
                    taken[i] = true;
                    found++;
                }
            }
        }
    }
    memcpy(parser->columns, columns, sizeof columns);
    return columns[ID] >= 0 && found >= 2;
}

/* What follows a row's id, or the likeliest in a header. Tabs may also be mere padding. */
static char separator_of(const char *line, bool has_id) {
    const char *next = has_id ? line + strspn(line, DIGITS "\"+-.eE ") : strpbrk(line, "\t;,|");
    if (!next || !*next || !strchr("\t;,|", *next))
        return ' ';
    if (!has_id || *next != '\t')
        return *next;
    for (const char *at = line; (at = strpbrk(at, " \t")); at++)
        if ((at[1] && strchr(" \t", at[1])) || (*at == ' ' && is_digit(at[-1]) && is_digit(at[1])))
            return ' ';
    return '\t';
}

/* Such a line is a row, even if its id is wrong, and not a title. */
static bool holds_color(const table_parser *parser, char separator) {
    int numbers = 0;
    for (int i = 1; i < parser->field_count && numbers < 3; i++) {
        const char *field = parser->fields[i];
        numbers = *field == '#' && !is_comment(field) ? 3
                  : is_number(parser, i, separator)   ? numbers + 1
                                                      : 0;
    }
    return numbers == 3;
}

static vxm_status read_line(table_parser *parser, char *line) {
    const char *start = line + strspn(line, " \t");
    if (is_comment(start) || !start[strspn(start, " \t,;\"\x1a")])
        return VXM_OK;
    double values[COLUMN_COUNT];
    for (column part = 0; part < COLUMN_COUNT; part++)
        values[part] = NAN;
    if (parser->header_separator) {
        split(parser, line, parser->header_separator);
        return parser->field_count ? read_headed_row(parser, values) : VXM_OK;
    }
    const bool has_id = is_digit(start[strspn(start, "\"+-")]);
    const char separator = separator_of(start, has_id);
    split(parser, line + (start - line), separator);
    if (parser->field_count == 0)
        return VXM_OK;
    if (parser->table->count > 0 || read_id(parser->fields[0], &(int64_t){0}) ||
        holds_color(parser, separator))
        return read_plain_row(parser, separator, values);
    if (read_header(parser)) /* any other line above the rows is a title */
        parser->header_separator = separator;
    return VXM_OK;
}

static vxm_status read_rows(table_parser *parser, char *text) {
    for (char *next; *text; text = next) {
        char *end = text + strcspn(text, "\r\n");
        next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        parser->line++;
        TRY(read_line(parser, text));
    }
    return VXM_OK;
}

/* ---- Whole tables ---- */

/* It has a list for each column. Without "I", the ids count from 0. */
static vxm_status read_niivue(table_parser *parser, const json_object *root) {
    static const char *const keys[] = {"I", "labels", "R", "G", "B", "A"};
    const json_object *lists[ALPHA + 1];
    for (column part = ID; part <= ALPHA; part++) {
        lists[part] = json_member(root, keys[part], json_type_array);
        if (!lists[part] && part >= RED && part <= BLUE)
            return FAIL(parser->report, VXM_ERROR_FORMAT,
                        "it is JSON without the lists R, G and B of a NiiVue colour map; give one "
                        "of those, or a CSV table");
    }
    for (size_t i = 0; i < json_length(lists[RED]); i++) {
        double values[COLUMN_COUNT] = {[VISIBLE] = NAN};
        for (column part = RED; part <= ALPHA; part++)
            values[part] = json_number(json_item(lists[part], i));
        json_object *id = json_item(lists[ID], i);
        if (lists[ID] && isnan(json_number(id)))
            return FAIL(parser->report, VXM_ERROR_FORMAT,
                        "item %zu of I is not a label's id; correct it", i + 1);
        TRY(add_row(parser, id ? json_object_get_int64(id) : (int64_t)i,
                    json_object_get_string(json_item(lists[NAME], i)), values));
    }
    return VXM_OK;
}

/* Colours, and likewise opacities, run to 255 unless none is above 1. FreeSurfer's rows are like
 * Slicer's, but end with a transparency: so it is one, if most labels would otherwise be clear. */
static void scale_colors(label_table *table, bool may_be_transparency) {
    double brightest = 0, most_opaque = 0;
    size_t labels = 0, clear = 0;
    for (const label_entry *at = table->entries; at < table->entries + table->count; at++) {
        brightest = fmax(brightest, fmax(at->color[0], fmax(at->color[1], at->color[2])));
        most_opaque = fmax(most_opaque, at->opacity);
        labels += at->id != 0;
        clear += at->id != 0 && at->opacity == 0 && at->visible == VXM_CHOICE_AUTO;
    }
    for (label_entry *at = table->entries; at < table->entries + table->count; at++) {
        for (int part = 0; part < 3 && brightest > 1; part++)
            at->color[part] /= 255;
        at->opacity /= most_opaque > 1 ? 255 : 1;
        if (2 * clear > labels && (most_opaque == 0 || may_be_transparency))
            at->opacity = 1 - at->opacity;
    }
}

static vxm_status read_text(char *text, label_table *table, vxm_report *report) {
    table_parser parser = {table, .report = report};
    if (text[strspn(text, " \t\r\n")] == '{') {
        json_object *root;
        TRY(json_parse(text, &root, report));
        const vxm_status status = read_niivue(&parser, root);
        json_object_put(root);
        TRY(status);
    } else {
        TRY(read_rows(&parser, text));
    }
    if (table->count == 0)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "it lists no labels; give a table of ITK-SNAP, FreeSurfer or Slicer, or rows "
                    "like 1,liver,#dd8265");
    scale_colors(table, parser.numbers_after_name == 4);
    return VXM_OK;
}

vxm_status label_table_read(const char *path, label_table *table, vxm_report *report) {
    char *text;
    TRY(report_about(report, input_read_text(path, MAX_BYTES, &text, report), path));
    const vxm_status status = read_text(text, table, report);
    free(text);
    return report_about(report, status, path);
}
