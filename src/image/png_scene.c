#include "image/png_scene.h"

#include <arpa/inet.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "base/input.h"
#include "base/report.h"

enum { MOST_BYTES = 1 << 20, MOST_CHUNKS = 1 << 20 };

static const char SIGNATURE[8] = "\x89PNG\r\n\x1a\n";

typedef struct {
    uint32_t size; /* of the data, which starts at the keyword; big-endian */
    char type[4];
    char keyword[9];
} __attribute__((packed)) chunk_head;

enum { BEFORE_DATA = offsetof(chunk_head, keyword), CHECKSUM_SIZE = 4 };

static const chunk_head OWN_HEAD = {.type = "iTXt", .keyword = "voxmarch"};

static uint32_t checksum_of_head(const chunk_head *head) {
    return libdeflate_crc32(0, (const char *)head + sizeof head->size,
                            sizeof *head - sizeof head->size);
}

vxm_status png_scene_write(output_file *file, const char *scene, vxm_report *report) {
    static const char plain[4] = {0}; /* no compression, language or translated keyword */
    const size_t length = strlen(scene);
    chunk_head head = OWN_HEAD;
    head.size = htonl((uint32_t)(sizeof head.keyword + sizeof plain + length));
    const uint32_t before_text = libdeflate_crc32(checksum_of_head(&head), plain, sizeof plain);
    const uint32_t checksum = htonl(libdeflate_crc32(before_text, scene, length));
    TRY(output_write(file, &head, sizeof head, report));
    TRY(output_write(file, plain, sizeof plain, report));
    TRY(output_write(file, scene, length, report));
    return output_write(file, &checksum, sizeof checksum, report);
}

/* Programs that save a PNG again may turn its text into any of the three kinds of chunk. */
static bool is_type(const chunk_head *head, const char *type) {
    return memcmp(head->type, type, sizeof head->type) == 0;
}

static bool holds_scene(const chunk_head *head) {
    return (is_type(head, "iTXt") || is_type(head, "tEXt") || is_type(head, "zTXt")) &&
           ntohl(head->size) > sizeof head->keyword &&
           memcmp(head->keyword, OWN_HEAD.keyword, sizeof head->keyword) == 0;
}

/* `body` is what follows the keyword, and `scene` has room for MOST_BYTES and a 0. */
static bool unpack(const chunk_head *head, const char *body, size_t size, char *scene) {
    const bool compressed = is_type(head, "zTXt") || (is_type(head, "iTXt") && body[0]);
    size_t start = is_type(head, "iTXt") ? 2 : is_type(head, "zTXt");
    for (int name = 0; name < 2 && is_type(head, "iTXt") && start <= size; name++)
        start += strnlen(body + start, size - start) + 1;
    if (start > size)
        return false;
    if (!compressed) {
        memcpy(scene, body + start, size - start);
        return true;
    }
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    size_t length;
    const bool done =
        decompressor && libdeflate_zlib_decompress(decompressor, body + start, size - start, scene,
                                                   MOST_BYTES, &length) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(decompressor);
    if (done)
        scene[length] = '\0';
    return done;
}

static vxm_status fail_damaged(vxm_report *report) {
    return FAIL(report, VXM_ERROR_FORMAT, "the scene in this PNG is damaged; copy the file again");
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
    if (status == VXM_OK) {
        const uint32_t checksum = htonl(libdeflate_crc32(checksum_of_head(head), body, size));
        if (memcmp(&checksum, body + size, CHECKSUM_SIZE) != 0 || !unpack(head, body, size, *scene))
            status = fail_damaged(report);
    }
    free(body);
    return status;
}

static vxm_status find_chunk(const input_file *file, char **scene, vxm_report *report) {
    char signature[sizeof SIGNATURE];
    if (input_read(file, 0, signature, sizeof signature, NULL) != VXM_OK ||
        memcmp(signature, SIGNATURE, sizeof signature) != 0)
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
