#include "image/png_scene.h"

#include <arpa/inet.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "base/input.h"
#include "base/report.h"
#include "image/png_chunk.h"

#define KEYWORD "voxmarch"

enum { MOST_BYTES = 1 << 20, MOST_CHUNKS = 1 << 20 };

typedef struct {
    uint32_t size; /* of the data, which starts at the keyword; big-endian */
    char type[4];
    char keyword[sizeof KEYWORD];
} __attribute__((packed)) chunk_head;

enum { BEFORE_DATA = offsetof(chunk_head, keyword), CHECKSUM_SIZE = 4 };

static uint32_t checksum_of_head(const chunk_head *head) {
    return libdeflate_crc32(0, (const char *)head + sizeof head->size,
                            sizeof *head - sizeof head->size);
}

vxm_status png_scene_write(output_file *file, const char *scene, vxm_report *report) {
    /* Zeros follow: no compression, language or translated keyword. */
    static const char start[sizeof KEYWORD + 4] = KEYWORD;
    return png_chunk_write(file, (png_chunk){"iTXt", start, scene, sizeof start, strlen(scene)},
                           report);
}

/* Programs that save a PNG again may turn its text into any of the three kinds of chunk. */
static bool is_type(const chunk_head *head, const char *type) {
    return memcmp(head->type, type, sizeof head->type) == 0;
}

static bool holds_scene(const chunk_head *head) {
    return (is_type(head, "iTXt") || is_type(head, "tEXt") || is_type(head, "zTXt")) &&
           ntohl(head->size) > sizeof head->keyword &&
           memcmp(head->keyword, KEYWORD, sizeof head->keyword) == 0;
}

static vxm_status fail_damaged(vxm_report *report) {
    return FAIL(report, VXM_ERROR_FORMAT, "the scene in this PNG is damaged; copy the file again");
}

static vxm_status inflate_text(const char *packed, size_t size, char *scene, vxm_report *report) {
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    if (!decompressor)
        return FAIL_OUT_OF_MEMORY(report);
    size_t length;
    const bool done = libdeflate_zlib_decompress(decompressor, packed, size, scene, MOST_BYTES,
                                                 &length) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(decompressor);
    if (!done)
        return fail_damaged(report);
    scene[length] = '\0';
    return VXM_OK;
}

/* `body` is what follows the keyword, with the checksum, and `scene` is MOST_BYTES + 1 zeros. */
static vxm_status unpack(const chunk_head *head, const char *body, size_t size, char *scene,
                         vxm_report *report) {
    const uint32_t checksum = htonl(libdeflate_crc32(checksum_of_head(head), body, size));
    size_t start = is_type(head, "iTXt") ? 2 : is_type(head, "zTXt");
    for (int name = 0; name < 2 && is_type(head, "iTXt") && start <= size; name++)
        start += strnlen(body + start, size - start) + 1;
    if (start > size || memcmp(&checksum, body + size, CHECKSUM_SIZE) != 0)
        return fail_damaged(report);
    if (is_type(head, "zTXt") || (is_type(head, "iTXt") && body[0]))
        return inflate_text(body + start, size - start, scene, report);
    memcpy(scene, body + start, size - start);
    return VXM_OK;
}

static vxm_status read_chunk(const input_file *file, uint64_t offset, const chunk_head *head,
                             char **scene, vxm_report *report) {
    const size_t size = ntohl(head->size) - sizeof head->keyword;
    if (size > MOST_BYTES)
        return fail_damaged(report);
    char *body = malloc(size + CHECKSUM_SIZE);
    *scene = calloc(MOST_BYTES + 1, 1);
    vxm_status status =
        body && *scene ? input_read(file, offset + sizeof *head, body, size + CHECKSUM_SIZE, report)
                       : FAIL_OUT_OF_MEMORY(report);
    if (status == VXM_OK)
        status = unpack(head, body, size, *scene, report);
    free(body);
    return status;
}

static vxm_status find_chunk(const input_file *file, char **scene, vxm_report *report) {
    char signature[sizeof PNG_SIGNATURE];
    if (input_read(file, 0, signature, sizeof signature, NULL) != VXM_OK ||
        memcmp(signature, PNG_SIGNATURE, sizeof signature) != 0)
        return VXM_OK;
    chunk_head head;
    uint64_t offset = sizeof signature;
    for (int i = 0; i < MOST_CHUNKS && offset + sizeof head <= file->size; i++) {
        TRY(input_read(file, offset, &head, sizeof head, report));
        if (holds_scene(&head))
            return read_chunk(file, offset, &head, scene, report);
        offset += (uint64_t)ntohl(head.size) + BEFORE_DATA + CHECKSUM_SIZE;
    }
    return FAIL(report, VXM_ERROR_FORMAT,
                "this PNG carries no scene; give one as voxmarch wrote it, since editors often "
                "drop the scene");
}

vxm_status png_scene_read(const char *path, char **scene, vxm_report *report) {
    *scene = NULL;
    input_file file;
    TRY(input_open(&file, path, report));
    const vxm_status status = find_chunk(&file, scene, report);
    input_close(&file);
    if (status != VXM_OK) {
        free(*scene);
        *scene = NULL;
    }
    return status;
}
