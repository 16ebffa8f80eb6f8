#include "labels/table.h"

#include <string.h>
#ifdef VOXMARCH_EXPAT
#include <expat.h>
#endif

#include "base/buffer.h"
#include "base/report.h"
#include "base/words.h"

static vxm_status own_name(label_entry *entry, vxm_report *report) {
    const bool is_named = entry->name && *entry->name;
    entry->name = is_named ? strdup(entry->name) : NULL;
    return is_named && !entry->name ? FAIL_OUT_OF_MEMORY(report) : VXM_OK;
}

vxm_status label_table_add(label_table *table, label_entry entry, vxm_report *report) {
    label_entry *entries = list_with_room(table->entries, table->count, sizeof entry);
    if (!entries)
        return FAIL_OUT_OF_MEMORY(report);
    table->entries = entries;
    TRY(own_name(&entry, report));
    entries[table->count++] = entry;
    return VXM_OK;
}

vxm_status label_table_set(label_table *table, label_entry entry, vxm_report *report) {
    for (size_t i = table->count; i-- > 0;) {
        label_entry *old = &table->entries[i];
        if (old->id == entry.id && old->channel == entry.channel) {
            TRY(own_name(&entry, report));
            free((char *)old->name);
            *old = entry;
            return VXM_OK;
        }
    }
    return label_table_add(table, entry, report);
}

vxm_status label_table_append(label_table *table, const label_table *from, vxm_report *report) {
    for (size_t i = 0; i < from->count; i++)
        TRY(label_table_add(table, from->entries[i], report));
    return VXM_OK;
}

void label_table_free(label_table *table) {
    for (size_t i = 0; i < table->count; i++)
        free((char *)table->entries[i].name);
    free(table->entries);
    *table = (label_table){0};
}

vxm_status label_table_add_shared(label_table **table, label_entry entry, vxm_report *report) {
    if (!*table)
        *table = label_table_retain(calloc(1, sizeof **table));
    return *table ? label_table_add(*table, entry, report) : FAIL_OUT_OF_MEMORY(report);
}

label_table *label_table_retain(const label_table *table) {
    label_table *shared = (label_table *)table;
    if (shared)
        shared->references++;
    return shared;
}

void label_table_release(const label_table *table) {
    label_table *shared = (label_table *)table;
    if (shared && --shared->references == 0) {
        label_table_free(shared);
        free(shared);
    }
}

/* ---- GIFTI's XML: <Label Key="1" Red="1" Green="0" Blue="0" Alpha="1">liver</Label> ---- */

#ifdef VOXMARCH_EXPAT

typedef struct {
    XML_Parser parser;
    label_table **table;
    vxm_report *report;
    vxm_status status;
    bool in_label;
    label_entry entry;
    char name[256];
    text_builder text;
} xml_reader;

static double fraction_at(const char **attributes, const char *name) {
    double value;
    return parse_numbers(xml_attribute(attributes, name, ""), 1, &value) ? value : VXM_AUTO;
}

static void on_start(void *user, const char *element, const char **attributes) {
    xml_reader *reader = user;
    int64_t id;
    const char *key = xml_attribute(attributes, "Key", xml_attribute(attributes, "Index", ""));
    reader->in_label = strcmp(element, "Label") == 0 && parse_integers(key, 1, &id);
    if (!reader->in_label)
        return;
    reader->text = text_begin(reader->name, sizeof reader->name);
    reader->entry = label_blank(id);
    reader->entry.name = reader->name;
    reader->entry.opacity = fraction_at(attributes, "Alpha");
    for (int part = 0; part < 3; part++)
        reader->entry.color[part] =
            fraction_at(attributes, (const char *[]){"Red", "Green", "Blue"}[part]);
}

static void on_text(void *user, const char *text, int length) {
    xml_reader *reader = user;
    if (reader->in_label)
        text_append(&reader->text, "%.*s", length, text);
}

static void on_end(void *user, const char *element) {
    xml_reader *reader = user;
    if (reader->in_label)
        reader->status = label_table_add_shared(reader->table, reader->entry, reader->report);
    reader->in_label = false;
    if (reader->status != VXM_OK || strcmp(element, "LabelTable") == 0)
        XML_StopParser(reader->parser, XML_FALSE);
}

/* Some writers must give colours, and just cycle through a few, which tell no labels apart. */
static void drop_cycled_colors(label_table *table) {
    for (size_t period = 1; table && period <= 32 && 3 * period <= table->count; period++) {
        label_entry *entries = table->entries;
        size_t i = period;
        while (i < table->count && entries[i].color[0] == entries[i - period].color[0] &&
               entries[i].color[1] == entries[i - period].color[1] &&
               entries[i].color[2] == entries[i - period].color[2])
            i++;
        for (size_t each = 0; i == table->count && each < i; each++)
            entries[each].color[0] = VXM_AUTO;
    }
}

vxm_status label_table_from_xml(const char *xml, size_t size, label_table **table,
                                vxm_report *report) {
    xml_reader reader = {XML_ParserCreate(NULL), table, .report = report};
    if (!reader.parser)
        return FAIL_OUT_OF_MEMORY(report);
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, on_start, on_end);
    XML_SetCharacterDataHandler(reader.parser, on_text);
    XML_SetDefaultHandler(reader.parser, NULL); /* entities then stay unexpanded */
    XML_Parse(reader.parser, xml, (int)size, XML_TRUE);
    if (XML_GetErrorCode(reader.parser) == XML_ERROR_NO_MEMORY)
        reader.status = FAIL_OUT_OF_MEMORY(report);
    XML_ParserFree(reader.parser);
    drop_cycled_colors(*table);
    return reader.status;
}

#else

vxm_status label_table_from_xml(const char *xml, size_t size, label_table **table,
                                vxm_report *report) {
    (void)xml, (void)size, (void)table, (void)report;
    return VXM_OK;
}

#endif
