#include "image/png_chunk.h"

#include <arpa/inet.h>
#include <libdeflate.h>

#include "base/report.h"

static vxm_status write_summed(output_file *file, const void *bytes, size_t size, uint32_t *sum,
                               vxm_report *report) {
    if (size > 0)
        *sum = libdeflate_crc32(*sum, bytes, size);
    return output_write(file, bytes, size, report);
}

static vxm_status write_number(output_file *file, size_t number, vxm_report *report) {
    const uint32_t big_endian = htonl((uint32_t)number);
    return output_write(file, &big_endian, sizeof big_endian, report);
}

vxm_status png_chunk_write(output_file *file, png_chunk chunk, vxm_report *report) {
    uint32_t sum = 0;
    TRY(write_number(file, chunk.start_size + chunk.rest_size, report));
    TRY(write_summed(file, chunk.type, 4, &sum, report));
    TRY(write_summed(file, chunk.start, chunk.start_size, &sum, report));
    TRY(write_summed(file, chunk.rest, chunk.rest_size, &sum, report));
    return write_number(file, sum, report);
}
