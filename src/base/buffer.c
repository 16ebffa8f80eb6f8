#include "base/buffer.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/input.h"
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

vxm_status buffer_map(buffer *block, int descriptor, uint64_t offset, size_t size,
                      vxm_report *report) {
    const size_t lead = offset % page_size();
    if (!map_with_slack(block, lead + size, PROT_READ))
        return fail_to_fit(size, "the file", report);
    const vxm_status status =
        mmap(block->bytes, lead + size, PROT_READ, MAP_PRIVATE | MAP_FIXED, descriptor,
             (off_t)(offset - lead)) == MAP_FAILED
            ? FAIL(report, VXM_ERROR_FILE, "cannot map the file: %s", strerror(errno))
            : input_duplicate(descriptor, &block->descriptor, report);
    if (status != VXM_OK) {
        buffer_free(block);
        return status;
    }
    block->bytes += lead;
    block->size = size;
    block->file_end = offset + size;
    return VXM_OK;
}

vxm_status buffer_check_file(const buffer *block, vxm_report *report) {
    struct stat facts;
    if (!buffer_is_mapped(block) || fstat(block->descriptor, &facts) != 0 ||
        (uint64_t)facts.st_size >= block->file_end)
        return VXM_OK;
    char link[32], path[PATH_MAX];
    snprintf(link, sizeof link, "/proc/self/fd/%d", block->descriptor);
    return FAIL(report, VXM_ERROR_FILE, "%s shrank while in use; try again once it is complete",
                realpath(link, path) ? path : "the input");
}

void buffer_discard(buffer *block, size_t offset, size_t size) {
    const size_t page = page_size();
    const size_t start = (size_t)(block->bytes - (uint8_t *)block->mapping) + offset;
    const size_t first = divide_up(start, page), end = (start + size) / page;
    if (first < end)
        madvise((uint8_t *)block->mapping + first * page, (end - first) * page, MADV_DONTNEED);
}

void buffer_free(buffer *block) {
    if (block->mapping)
        munmap(block->mapping, block->mapping_size);
    if (buffer_is_mapped(block))
        close(block->descriptor);
    *block = (buffer){0};
}
