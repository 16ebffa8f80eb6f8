/* Large blocks of memory, fresh or mapped from a file. */
#pragma once

#include "voxmarch.h"

/* This many bytes on either side of a buffer can be read, so vector loads need no edge cases. */
enum { BUFFER_SLACK = 64 };

/* Touching a mapped file may bring in the whole aligned stretch of this size around the page. */
enum { BUFFER_FAULT_REACH = 2 << 20 };

typedef struct {
    uint8_t *bytes;
    size_t size;
    void *mapping;
    size_t mapping_size;
    bool backed_by_file;
    int descriptor; /* of an input that is mapped, if `file_end` is not 0 */
    uint64_t file_end;
} buffer;

/* Zeroed. Refuses what the machine or its cgroup cannot hold; `what` names it in the message. */
vxm_status buffer_allocate(buffer *block, size_t size, const char *what, vxm_report *report);

/* Like buffer_allocate, but keeps a block that is large enough, with its contents. */
vxm_status buffer_reserve(buffer *block, size_t size, const char *what, vxm_report *report);

/* Read-only. */
vxm_status buffer_map(buffer *block, int descriptor, uint64_t offset, size_t size,
                      vxm_report *report);

/* Fails if the file behind a buffer_map has shrunk. Reading a page that is gone is a SIGBUS, but
 * what is cut from the last page just reads as zeros: so call this after reading. */
vxm_status buffer_check_file(const buffer *block, vxm_report *report);

/* Zeroed and writable, but kept in a nameless file in the folder of `beside`, so that
 * buffer_page_out frees its memory and loses nothing. */
vxm_status buffer_spill(buffer *block, size_t size, const char *beside, vxm_report *report);

/* Hands back the pages that lie wholly in a part which will not be read again. */
void buffer_discard(buffer *block, size_t offset, size_t size);

/* Hands back a mapped file's pages in and around a part. Reading them again fetches them again. */
void buffer_page_out(const buffer *block, size_t offset, size_t size);

/* A zeroed buffer may be freed too. */
void buffer_free(buffer *block);
