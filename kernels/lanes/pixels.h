/* The pixels of a group of rays, and moving their values to and from an image. */
#pragma once

#include "lanes/lanes.h"

/* Packets are as square as can be, which keeps their rays together. */
enum { GROUP_WIDTH = LANES >= 8 ? 4 : LANES == 4 ? 2 : 1, GROUP_HEIGHT = LANES / GROUP_WIDTH };

/* It may stick out of the image, or lie outside it. */
typedef struct {
    int left, top;
} pixel_group;

/* The lanes' columns, or their rows. */
MARCH_INLINE real coordinates_of(pixel_group group, bool rows) {
    float offsets[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        const int offset = rows ? lane / GROUP_WIDTH : lane % GROUP_WIDTH;
        offsets[lane] = (float)offset;
    }
    real coordinates;
    memcpy(&coordinates, offsets, sizeof coordinates);
    return coordinates + (float)(rows ? group.top : group.left);
}

/* -1 for a lane outside the image. */
MARCH_INLINE int pixel_of_lane(const march_view *view, pixel_group group, int lane) {
    const int x = group.left + lane % GROUP_WIDTH, y = group.top + lane / GROUP_WIDTH;
    return x < view->width && y < view->height ? y * view->width + x : -1;
}

MARCH_BULKY rgba load_colors(const march_view *view, pixel_group group, const stored_color *image) {
    float parts[4][LANES];
    for (int lane = 0; lane < LANES; lane++) {
        const int pixel = pixel_of_lane(view, group, lane);
        stored_color color = {0, 0, 0, 0};
        if (pixel >= 0)
            color = image[pixel];
        parts[0][lane] = color.red;
        parts[1][lane] = color.green;
        parts[2][lane] = color.blue;
        parts[3][lane] = color.alpha;
    }
    rgba colors;
    memcpy(&colors, parts, sizeof colors);
    return colors;
}

MARCH_BULKY void store_colors(const march_view *view, pixel_group group, rgba colors,
                              stored_color *image) {
    float parts[4][LANES];
    memcpy(parts, &colors, sizeof parts);
    for (int lane = 0; lane < LANES; lane++) {
        const stored_color color = {parts[0][lane], parts[1][lane], parts[2][lane], parts[3][lane]};
        if (pixel_of_lane(view, group, lane) >= 0)
            image[pixel_of_lane(view, group, lane)] = color;
    }
}

MARCH_INLINE void store_words(const march_view *view, pixel_group group, bits words,
                              uint32_t *image) {
    uint32_t lanes[LANES];
    memcpy(lanes, &words, sizeof lanes);
    if (LANES > 1 && pixel_of_lane(view, group, LANES - 1) >= 0) {
        for (int row = 0; row < GROUP_HEIGHT; row++)
            memcpy(image + (group.top + row) * view->width + group.left, lanes + row * GROUP_WIDTH,
                   GROUP_WIDTH * sizeof *lanes);
        return;
    }
    for (int lane = 0; lane < LANES; lane++)
        if (pixel_of_lane(view, group, lane) >= 0)
            image[pixel_of_lane(view, group, lane)] = lanes[lane];
}
