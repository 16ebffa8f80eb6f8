#include "cli/yuv.h"

#include <stdlib.h>

/* The weights are in 256ths, and keep to video's range: 16 to 235, and 16 to 240 for colour. */
static void convert_brightness(const uint8_t *restrict rgba, int width, uint8_t *restrict luma) {
    for (int x = 0; x < width; x++) {
        const uint8_t *pixel = rgba + 4 * x;
        luma[x] = (uint8_t)((47 * pixel[0] + 157 * pixel[1] + 16 * pixel[2] + 0x1080) >> 8);
    }
    luma[yuv_even(width) - 1] = luma[width - 1];
}

static void convert_color(const uint8_t *restrict upper, const uint8_t *restrict lower, int width,
                          uint8_t *restrict blue, uint8_t *restrict red) {
    for (int x = 0; x < width; x += 2) {
        const int left = 4 * x, right = x + 1 < width ? left + 4 : left;
        int sum[3];
        for (int c = 0; c < 3; c++)
            sum[c] = upper[left + c] + upper[right + c] + lower[left + c] + lower[right + c];
        blue[x / 2] = (uint8_t)((112 * sum[2] - 26 * sum[0] - 86 * sum[1] + 4 * 0x8080) >> 10);
        red[x / 2] = (uint8_t)((112 * sum[0] - 102 * sum[1] - 10 * sum[2] + 4 * 0x8080) >> 10);
    }
}

uint8_t *yuv_from_image(const vxm_image *image, size_t *size) {
    const int width = vxm_image_width(image), height = vxm_image_height(image);
    const size_t stride = (size_t)yuv_even(width), area = stride * (size_t)yuv_even(height);
    *size = area + area / 2;
    uint8_t *luma = malloc(*size);
    if (!luma)
        return NULL;
    for (size_t y = 0; y < (size_t)height; y += 2) {
        const uint8_t *upper = vxm_image_pixels(image) + 4 * y * (size_t)width;
        const uint8_t *lower = y + 1 < (size_t)height ? upper + 4 * width : upper;
        uint8_t *blue = luma + area + y * stride / 4;
        convert_brightness(upper, width, luma + y * stride);
        convert_brightness(lower, width, luma + (y + 1) * stride);
        convert_color(upper, lower, width, blue, blue + area / 4);
    }
    return luma;
}
