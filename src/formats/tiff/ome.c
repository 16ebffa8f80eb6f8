#include "formats/tiff/ome.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "formats/common/choices.h"

enum { MAX_COMPANION_BYTES = 256 << 20 };

/* The files of a set share a folder, so any folder in the name is the writer's. */
char *ome_path_beside(const char *path, const char *name) {
    const char *backslash = strrchr(name, '\\');
    char *beside;
    return asprintf(&beside, "%.*s%s", (int)(text_file_name(path) - path), path,
                    text_file_name(backslash ? backslash + 1 : name)) < 0
               ? NULL
               : beside;
}

/* A companion is XML, or another TIFF file of the set. */
static vxm_status read_companion_text(const tiff_library *library, const char *path, char **xml,
                                      stored_volume *stored, vxm_report *report) {
    input_file file;
    TRY(input_open(&file, path, report));
    input_close(&file);
    TRY(stored_add_source(stored, file.identity, report));
    if (text_ends_with(path, ".ome") || text_ends_with(path, ".xml"))
        return input_read_text(path, MAX_COMPANION_BYTES, xml, report);
    tiff_index index;
    const vxm_status status = tiff_index_read(library, path, &index, report);
    *xml = index.description;
    index.description = NULL;
    tiff_index_free(&index);
    return status;
}

static vxm_status follow_companion(const tiff_library *library, const char *path,
                                   ome_document *document, stored_volume *stored,
                                   vxm_report *report) {
    char *companion = ome_path_beside(path, document->companion), *xml = NULL;
    if (!companion)
        return FAIL_OUT_OF_MEMORY(report);
    ome_free(document);
    vxm_status status = read_companion_text(library, companion, &xml, stored, report);
    if (status == VXM_OK)
        status = ome_parse(xml, document, report);
    report_about(report, status, text_file_name(companion));
    free(xml);
    free(companion);
    return status;
}

/* Whether the XML names a single file, which can only be the one at hand, whatever its name. */
static bool names_one_file(const ome_document *document) {
    const char *only = NULL;
    for (size_t i = 0; i < document->image_count; i++) {
        for (size_t k = 0; k < document->images[i].block_count; k++) {
            const char *name = document->images[i].blocks[k].file_name;
            if (!name || (only && strcmp(name, only) != 0))
                return false;
            only = name;
        }
    }
    return true;
}

static void find_own_blocks(const char *path, bool from_companion, ome_document *document) {
    const bool all = names_one_file(document);
    for (size_t i = 0; i < document->image_count; i++) {
        for (size_t k = 0; k < document->images[i].block_count; k++) {
            ome_block *block = &document->images[i].blocks[k];
            block->in_own_file = all || !block->file_name ||
                                 strcmp(block->file_name, text_file_name(path)) == 0 ||
                                 (block->in_own_file && !from_companion);
        }
    }
}

vxm_status ome_read(const tiff_library *library, const char *path, const tiff_index *index,
                    ome_document *document, stored_volume *stored, vxm_report *report) {
    TRY(ome_parse(index->description, document, report));
    const bool has_companion = document->image_count == 0 && document->companion;
    if (has_companion)
        TRY(follow_companion(library, path, document, stored, report));
    if (document->image_count == 0)
        return FAIL(report, VXM_ERROR_FORMAT, "its OME-XML describes no image; export it again");
    find_own_blocks(path, has_companion, document);
    return VXM_OK;
}

static void describe_image(const void *context, size_t index, text_builder *text) {
    const ome_image *image = &((const ome_document *)context)->images[index];
    text_append(text, "%" PRId64 "x%" PRId64 "x%" PRId64, image->width, image->height,
                image->layout.sizes[PLANE_Z]);
    if (*image->name)
        text_append(text, ", \"%s\"", image->name);
}

static size_t first_own_image(const ome_document *document) {
    for (size_t i = 0; i < document->image_count; i++)
        for (size_t k = 0; k < document->images[i].block_count; k++)
            if (document->images[i].blocks[k].in_own_file)
                return i;
    return 0;
}

vxm_status ome_choose_image(const read_request *request, const ome_document *document,
                            ome_image **image) {
    size_t chosen;
    TRY(choose_series(request, document->image_count, first_own_image(document), describe_image,
                      document, &chosen));
    *image = &document->images[chosen];
    return VXM_OK;
}
