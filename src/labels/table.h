/* What a volume's header, a table in a file or a user's edits say of labels. */
#pragma once

#include "voxmarch.h"

enum { EVERY_CHANNEL = -1 };

/* Each of its fields may be left unsaid. */
typedef struct {
    int64_t id;
    int channel;      /* where overlapping segments lie in several channels, ids may repeat */
    const char *name; /* or NULL */
    double color[3];  /* from 0 to 1, or VXM_AUTO */
    double opacity;   /* likewise */
    vxm_choice visible;
} label_entry;

/* An entry that says nothing yet. */
static inline label_entry label_blank(int64_t id) {
    return (label_entry){id,       EVERY_CHANNEL,  NULL, {VXM_AUTO, VXM_AUTO, VXM_AUTO},
                         VXM_AUTO, VXM_CHOICE_AUTO};
}

/* In any order; a later entry overrides what an earlier one says. It starts as zeros, and owns its
 * names. The caller frees it, even after a failure. */
typedef struct label_table {
    label_entry *entries;
    size_t count;
    _Atomic int references; /* if it is shared */
} label_table;

/* Copies the name. An empty one is none. */
vxm_status label_table_add(label_table *table, label_entry entry, vxm_report *report);

/* Replaces the entry of that id and channel, if there is one. It searches the whole table. */
vxm_status label_table_set(label_table *table, label_entry entry, vxm_report *report);

/* Adds copies of all the entries of `from`. */
vxm_status label_table_append(label_table *table, const label_table *from, vxm_report *report);

void label_table_free(label_table *table);

/* A volume's own table is shared, once its reader is done. This adds to one, which it first makes
 * if `*table` is NULL. */
vxm_status label_table_add_shared(label_table **table, label_entry entry, vxm_report *report);

/* Each takes NULL. The last release frees it. */
label_table *label_table_retain(const label_table *table);
void label_table_release(const label_table *table);

/* Adds the first LabelTable in XML, as GIFTI defines it, as far as that is sound. A build without
 * expat adds nothing. */
vxm_status label_table_from_xml(const char *xml, size_t size, label_table **table,
                                vxm_report *report);

/* Reads a table of ITK-SNAP, FreeSurfer, 3D Slicer or NiiVue, or one in CSV or TSV, into an empty
 * `table`. The content tells which. Messages name the file. */
vxm_status label_table_read(const char *path, label_table *table, vxm_report *report);
