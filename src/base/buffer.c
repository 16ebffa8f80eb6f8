#include "base/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/machine.h"
#include "base/numbers.h"
#include "base/report.h"

static vxm_status memory_check(size_t size, const char *what, vxm_report *report) {
    const size_t not_worth_asking = 64 << 20;
    const double available = size > not_worth_asking ? memory_available() : INFINITY;
    if ((double)size > available)
        return FAIL(report, VXM_ERROR_MEMORY,
                    "not enough memory for %s: %s needed, %s free; close other programs or use a "
                    "larger machine",
                    what, text_of_bytes((double)size).chars, text_of_bytes(available).chars);
    return VXM_OK;
}

static size_t page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* Maps `size` zeroed bytes with a spare page on either side. */
static bool map_with_slack(buffer *block, size_t size, int access) {
    const size_t page = page_size();
    if (size > SIZE_MAX / 2)
        return false;
    const size_t mapping_size = (divide_up(size, page) + 2) * page;
    uint8_t *mapping = mmap(NULL, mapping_size, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    *block = (buffer){mapping + page, size, mapping, .mapping_size = mapping_size};
    return true;
}

static vxm_status fail_to_fit(size_t size, const char *what, vxm_report *report) {
    return FAIL(report, VXM_ERROR_MEMORY,
                "not enough memory for %s (%s); close other programs or raise the memory limit",
                what, text_of_bytes((double)size).chars);
}

vxm_status buffer_allocate(buffer *block, size_t size, const char *what, vxm_report *report) {
    TRY(memory_check(size, what, report));
    if (!map_with_slack(block, size, PROT_READ | PROT_WRITE))
        return fail_to_fit(size, what, report);
    madvise(block->mapping, block->mapping_size, MADV_HUGEPAGE); /* only a hint */
    return VXM_OK;
}

vxm_status buffer_reserve(buffer *block, size_t size, const char *what, vxm_report *report) {
    if (block->bytes && block->size >= size)
        return VXM_OK;
    buffer_free(block);
    return buffer_allocate(block, size, what, report);
}

static vxm_status map_file(buffer *block, int descriptor, uint64_t offset, size_t size,
                           bool writable, vxm_report *report) {
    const size_t lead = offset % page_size();
    if (!map_with_slack(block, lead + size, PROT_READ))
        return fail_to_fit(size, "the file", report);
    if (mmap(block->bytes, lead + size, writable ? PROT_READ | PROT_WRITE : PROT_READ,
             (writable ? MAP_SHARED : MAP_PRIVATE) | MAP_FIXED, descriptor,
             (off_t)(offset - lead)) == MAP_FAILED) {
        const int cause = errno;
        buffer_free(block);
        if (cause == ENOMEM)
            return fail_to_fit(size, "the file", report);
        return FAIL(report, VXM_ERROR_FILE, "cannot map the file: %s", strerror(cause));
    }
    block->bytes += lead;
    block->size = size;
    block->backed_by_file = true;
    return VXM_OK;
}

vxm_status buffer_map(buffer *block, int descriptor, uint64_t offset, size_t size,
                      vxm_report *report) {
    TRY(map_file(block, descriptor, offset, size, false, report));
    block->descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (block->descriptor < 0) {
        buffer_free(block);
        return FAIL(report, VXM_ERROR_FILE, "too many files are open; raise ulimit -n");
    }
    block->file_end = offset + size;
    return VXM_OK;
}

vxm_status buffer_check_file(const buffer *block, vxm_report *report) {
    struct stat facts;
    if (block->file_end == 0 || fstat(block->descriptor, &facts) != 0 ||
        (uint64_t)facts.st_size >= block->file_end)
        return VXM_OK;
    char link[32], path[PATH_MAX];
    snprintf(link, sizeof link, "/proc/self/fd/%d", block->descriptor);
    return FAIL(report, VXM_ERROR_FILE, "%s shrank while in use; try again once it is complete",
                realpath(link, path) ? path : "the input");
}

static vxm_status fail_to_spill(size_t size, const char *beside, int cause, vxm_report *report) {
    return FAIL(report, VXM_ERROR_FILE,
                "cannot make a temporary file of %s beside %s: %s; free some space, choose "
                "another place, or raise `memory`",
                text_of_bytes((double)size).chars, beside, strerror(cause));
}

vxm_status buffer_spill(buffer *block, size_t size, const char *beside, vxm_report *report) {
    char path[PATH_MAX];
    text_builder name = text_begin(path, sizeof path);
    text_append(&name, "%.*s.voxmarch-XXXXXX", (int)(text_file_name(beside) - beside), beside);
    const int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        return fail_to_spill(size, beside, errno, report);
    unlink(path);
    /* The space is claimed now, as a full disk would later be a SIGBUS. */
    const int cause = posix_fallocate(descriptor, 0, (off_t)size);
    const vxm_status status = cause ? fail_to_spill(size, beside, cause, report)
                                    : map_file(block, descriptor, 0, size, true, report);
    close(descriptor);
    return status;
}

void buffer_discard(buffer *block, size_t offset, size_t size) {
    const size_t page = page_size();
    const size_t start = (size_t)(block->bytes - (uint8_t *)block->mapping) + offset;
    const size_t first = divide_up(start, page), end = (start + size) / page;
    if (first < end)
        madvise((uint8_t *)block->mapping + first * page, (end - first) * page, MADV_DONTNEED);
}

void buffer_page_out(const buffer *block, size_t offset, size_t size) {
    const uintptr_t reach = BUFFER_FAULT_REACH;
    const uintptr_t mapping = (uintptr_t)block->mapping, start = (uintptr_t)block->bytes + offset;
    const size_t first = start - start % reach > mapping ? start - start % reach - mapping : 0;
    const size_t end =
        min_size(divide_up(start + size, reach) * reach - mapping, block->mapping_size);
    if (block->backed_by_file)
        madvise((uint8_t *)block->mapping + first, end - first, MADV_DONTNEED);
}

void buffer_free(buffer *block) {
    if (block->mapping)
        munmap(block->mapping, block->mapping_size);
    if (block->file_end)
        close(block->descriptor);
    *block = (buffer){0};
}
