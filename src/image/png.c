/* PNG output. The rows go straight to libdeflate, which is far quicker than libpng's zlib. */
#include <arpa/inet.h>
#include <libdeflate.h>
#include <string.h>

#include "base/report.h"
#include "image/image.h"
#include "image/png_chunk.h"
#include "image/png_scene.h"

enum { FILTER_UP = 2, COLOR_RGBA = 6, FASTEST_LEVEL = 1 };

/* Of the five filters, "up" alone packs a rendering nearly as well as the best one for each row. */
static void filter_rows(const vxm_image *image, uint8_t *restrict filtered) {
    const size_t pitch = (size_t)image->width * 4;
    const uint8_t *pixels = image->pixels.bytes;
    *filtered++ = FILTER_UP;
    memcpy(filtered, pixels, pitch);
    for (int y = 1; y < image->height; y++, pixels += pitch) {
        filtered += pitch;
        *filtered++ = FILTER_UP;
        for (size_t i = 0; i < pitch; i++)
            filtered[i] = (uint8_t)(pixels[pitch + i] - pixels[i]);
    }
}

/* `work` gets the filtered rows, and after them the packed ones, which `data` then holds. */
static vxm_status pack_rows(const vxm_image *image, buffer *work, png_chunk *data,
                            vxm_report *report) {
    const size_t size = ((size_t)image->width * 4 + 1) * (size_t)image->height;
    const size_t room = libdeflate_zlib_compress_bound(NULL, size);
    TRY(buffer_allocate(work, size + room, "the PNG", report));
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(FASTEST_LEVEL);
    if (!compressor)
        return FAIL_OUT_OF_MEMORY(report);
    filter_rows(image, work->bytes);
    uint8_t *packed = work->bytes + size;
    *data = (png_chunk){"IDAT", packed,
                        .start_size =
                            libdeflate_zlib_compress(compressor, work->bytes, size, packed, room)};
    libdeflate_free_compressor(compressor);
    return VXM_OK;
}

static vxm_status write_chunks(output_file *file, const vxm_image *image, png_chunk data,
                               vxm_report *report) {
    const uint32_t size[2] = {htonl((uint32_t)image->width), htonl((uint32_t)image->height)};
    const uint8_t form[5] = {8, COLOR_RGBA}; /* and the only compression and filtering there are */
    TRY(output_write(file, PNG_SIGNATURE, sizeof PNG_SIGNATURE, report));
    TRY(png_chunk_write(file, (png_chunk){"IHDR", size, form, sizeof size, sizeof form}, report));
    if (image->scene)
        TRY(png_scene_write(file, image->scene, report));
    TRY(png_chunk_write(file, data, report));
    return png_chunk_write(file, (png_chunk){.type = "IEND"}, report);
}

static vxm_status write_png(const vxm_image *image, const char *path, buffer *work,
                            vxm_report *report) {
    if (image->width == 0)
        return FAIL(report, VXM_ERROR_ARGUMENT, "the image is empty; render it first");
    png_chunk data;
    TRY(pack_rows(image, work, &data, report));
    output_file file;
    TRY(output_open(&file, path, report));
    return output_close(&file, write_chunks(&file, image, data, report), report);
}

vxm_status vxm_image_write_png(const vxm_image *image, const char *path, vxm_report *report) {
    buffer work = {0};
    const vxm_status status = write_png(image, path, &work, report);
    buffer_free(&work);
    return report_about(report, status, path);
}
