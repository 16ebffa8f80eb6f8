/* PNG output: stb_image_write, with libdeflate in place of its own slow compressor. */
#include <libdeflate.h>
#include <stdlib.h>

#include "base/output.h"
#include "base/report.h"
#include "image/image.h"
#include "image/png_scene.h"

static unsigned char *compress_quickly(unsigned char *bytes, int size, int *packed_size,
                                       int quality) {
    (void)quality;
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    if (!compressor)
        return NULL;
    const size_t room = libdeflate_zlib_compress_bound(compressor, (size_t)size);
    unsigned char *packed = malloc(room);
    if (packed)
        *packed_size = (int)libdeflate_zlib_compress(compressor, bytes, (size_t)size, packed, room);
    libdeflate_free_compressor(compressor);
    return packed;
}

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBIW_ZLIB_COMPRESS compress_quickly
#define STBIW_CRC32(bytes, size) libdeflate_crc32(0, bytes, (size_t)(size))
#include <stb_image_write.h>

/* stb would try all five filters on every row. "Up" alone packs a rendering nearly as well. The
 * variable is private to this file, and is set before any thread can read it. */
__attribute__((constructor)) static void choose_one_filter(void) {
    stbi_write_force_png_filter = 2;
}

static vxm_status write_chunks(output_file *file, const uint8_t *png, size_t size,
                               const char *scene, vxm_report *report) {
    const size_t through_header = 33; /* the signature and IHDR, which must come first */
    TRY(output_write(file, png, through_header, report));
    if (scene)
        TRY(png_scene_write(file, scene, report));
    return output_write(file, png + through_header, size - through_header, report);
}

static vxm_status write_png(const vxm_image *image, const char *path, vxm_report *report) {
    if (image->width == 0)
        return FAIL(report, VXM_ERROR_ARGUMENT, "the image is empty; render it first");
    int size;
    unsigned char *png =
        stbi_write_png_to_mem(image->pixels.bytes, 0, image->width, image->height, 4, &size);
    if (!png)
        return FAIL_OUT_OF_MEMORY(report);
    output_file file;
    vxm_status status = report_progress(report, "writing", 1);
    if (status == VXM_OK)
        status = output_open(&file, path, report);
    if (status == VXM_OK)
        status = output_close(&file, write_chunks(&file, png, (size_t)size, image->scene, report),
                              report);
    free(png);
    return status;
}

vxm_status vxm_image_write_png(const vxm_image *image, const char *path, vxm_report *report) {
    return report_about(report, write_png(image, path, report), path);
}
