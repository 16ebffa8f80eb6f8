#include "labels/table.h"

#include <string.h>

#include "base/buffer.h"
#include "base/report.h"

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
