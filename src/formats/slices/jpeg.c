/* The module that links libjpeg. */
#include "formats/slices/pictures.h"

#include <setjmp.h>
#include <stdio.h>

#include <jerror.h>
#include <jpeglib.h>

#include "base/module.h"
#include "base/report.h"

static void on_error(j_common_ptr jpeg) {
    longjmp(*(jmp_buf *)jpeg->client_data, 1);
}

/* After most warnings, libjpeg would make up the pixels that it lacks. */
static void on_message(j_common_ptr jpeg, int level) {
    const int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_JFIF_MAJOR && code != JWRN_ADOBE_XFORM)
        on_error(jpeg);
}

static vxm_status decode(struct jpeg_decompress_struct *jpeg, const uint8_t *bytes, size_t size,
                         page_shape *shape, uint8_t *pixels, vxm_report *report) {
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, bytes, size);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->out_color_space != JCS_GRAYSCALE && jpeg->out_color_space != JCS_RGB)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "it is a JPEG in CMYK or other inks; export it as grey or RGB");
    *shape = (page_shape){jpeg->image_width, jpeg->image_height, jpeg->num_components, 8,
                          .type = VXM_UINT8};
    if (!pixels)
        return VXM_OK;
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height)
        jpeg_read_scanlines(
            jpeg, &(JSAMPROW){pixels + jpeg->output_scanline * shape->width * shape->samples}, 1);
    jpeg_finish_decompress(jpeg);
    return VXM_OK;
}

static vxm_status explain_error(j_common_ptr jpeg, vxm_report *report) {
    char cause[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, cause);
    if (jpeg->err->msg_code == JERR_OUT_OF_MEMORY)
        return FAIL_OUT_OF_MEMORY(report);
    if (jpeg->err->msg_code == JERR_BAD_PRECISION || jpeg->err->msg_code == JERR_SOF_UNSUPPORTED)
        return FAIL(
            report, VXM_ERROR_FORMAT,
            "it is a JPEG that is lossless or of over 8 bits (libjpeg: %s); export it as TIFF",
            cause);
    return FAIL(report, VXM_ERROR_FORMAT,
                "the file is cut short or corrupt (libjpeg: %s); copy or export it again", cause);
}

static vxm_status read_jpeg(const uint8_t *bytes, size_t size, page_shape *shape, uint8_t *pixels,
                            vxm_report *report) {
    jmp_buf escape;
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors), .client_data = &escape};
    errors.error_exit = on_error;
    errors.emit_message = on_message;
    vxm_status status;
    if (setjmp(escape) == 0)
        status = decode(&jpeg, bytes, size, shape, pixels, report);
    else
        status = explain_error((j_common_ptr)&jpeg, report);
    jpeg_destroy_decompress(&jpeg);
    return status;
}

MODULE_EXPORT(jpeg_module) = {read_jpeg};
