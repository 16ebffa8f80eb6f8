/* Opens a TIFF file of four pages whose description is the input, so that OME-XML can change its
 * length without breaking the file around it. */
#include <string.h>

#include "target.h"

enum { PAGES = 4, ENTRIES = 7, DIRECTORY_SIZE = 2 + 12 * ENTRIES + 4, HEADER_SIZE = 8 };

static const char INPUT[] = "input.tif";

static void put(FILE *file, uint32_t value, int size) {
    for (int i = 0; i < size; i++)
        putc((int)(value >> 8 * i & 255), file);
}

/* The file's header serves as the pixels of each page. */
static void write_tiff(const uint8_t *description, uint32_t size) {
    FILE *file = create_file(INPUT);
    fputs("II*", file);
    put(file, 0, 1);
    put(file, HEADER_SIZE, 4);
    const uint32_t end = HEADER_SIZE + PAGES * DIRECTORY_SIZE;
    const uint32_t entries[ENTRIES][4] = {{256, 4, 1, 3}, {257, 4, 1, 2},      {258, 4, 1, 8},
                                          {262, 4, 1, 1}, {270, 2, size, end}, {273, 4, 1, 1},
                                          {279, 4, 1, 6}};
    for (uint32_t page = 1; page <= PAGES; page++) {
        put(file, ENTRIES, 2);
        for (int i = 0; i < 4 * ENTRIES; i++)
            put(file, entries[i / 4][i % 4], i % 4 < 2 ? 2 : 4);
        put(file, page < PAGES ? HEADER_SIZE + page * DIRECTORY_SIZE : 0, 4);
    }
    fwrite(description, 1, size, file);
    fclose(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    enter_own_folder();
    write_tiff(bytes, (uint32_t)size);
    vxm_read_options options = vxm_default_read_options();
    options.channel = (int)(size % 2);
    options.series = (int64_t)(size % 3) - 1;
    vxm_report report = {0};
    vxm_volume *volume;
    if (vxm_volume_open(INPUT, &options, &volume, &report) != VXM_OK)
        require(strstr(report.message, INPUT), "a message that names the file");
    vxm_volume_destroy(volume);
    return 0;
}
