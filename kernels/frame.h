/* All that the marcher is told about a frame: plain data, the same for every target.
 *
 * Positions are in texel space, where the box runs from 0 to the volume's size and voxel i is
 * centred at i + 0.5. Distances along a ray are in steps. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    MARCH_COMPOSITE,
    MARCH_PEAK, /* the highest place in the table; a reversed table makes it the lowest value */
    MARCH_AVERAGE,
} march_mode;

typedef enum { VOXELS_UINT8, VOXELS_UINT16, VOXELS_FLOAT } voxel_type;

/* What shapes the march loop. A kernel that passes constants here is specialised for them. */
typedef struct {
    march_mode mode;
    bool shaded;
    bool skips; /* leaps over cells that cannot change the pixel */
    int batch;  /* samples fetched before any is used; always a constant */

    /* On the host alone: a texture object knows these for itself. */
    voxel_type type;
    bool nearest;
    bool huge; /* has 2^31 voxels or more */
} march_style;

enum { MAX_BATCH = 8 };

typedef struct {
    int width, height;
    int covered[4];        /* left, top, right and bottom: pixels outside show the background */
    float target[3];       /* seen at the image's centre */
    float right[3], up[3]; /* from one pixel to the next, in the target's plane */
    float forward[3];      /* one step along the central ray */
    float convergence;     /* a step over the eye's distance; 0 if orthographic */
    float pixel_angle;     /* a pixel over the eye's distance */
    float eye;             /* the eye's distance along the central ray: negative, or -infinity */
    float background[4];   /* premultiplied */
} march_view;

typedef struct {
    const void *voxels;         /* on the host */
    unsigned long long texture; /* on the device */
    float size[3];
    float most_steps; /* that any ray can take */
    float last[3];    /* the highest position, less 0.5, that has a voxel on either side */
    int64_t pitch[3]; /* voxels to the next along each axis; 0 if there is none */
} march_volume;

/* Straight colour, and the opacity of one whole step. */
typedef struct __attribute__((aligned(16))) {
    float red, green, blue, alpha;
} table_entry;

enum { MAX_TABLE_INTERVALS = 2048 };

/* The transfer function, at evenly spaced "places" from 0 to 1. */
typedef struct {
    const table_entry *entries; /* intervals + 2: the last is repeated */
    int intervals;
    float scale, bias; /* place = fetched value * scale + bias */
    float clear_until; /* no place up to this shows; -infinity if even the lowest does */
} march_table;

typedef struct {
    float ambient, diffuse, specular, specular_power;
    /* The squared length in the world of a gradient g is the sum of these times gx gx, gy gy,
     * gz gz, gx gy, gy gz and gz gx, in a unit that makes g . stride its part along a ray. */
    float metric[6];
    float flat; /* a squared length up to this counts as no gradient */
} march_light;

/* The volume is cut into cells, and a map for each of the eight octants of ray directions tells how
 * large a cube of cells, with a corner in this one, a ray may cross without looking.
 *
 * For compositing, an entry is a byte: the side of the largest clear cube. For peaks it is four
 * bytes: the highest place, in 255ths, in the cubes with sides of 1, 2, 4 and 8 cells. */
typedef struct {
    const uint8_t *entries;
    int cell_count;
    float row_cells, slice_cells;
    float cell_size, per_texel; /* in texels, and its reciprocal */
    float bias;                 /* position * per_texel + bias is whole at a cell's centre */
    float low[3], high[3];      /* a box around all cells that can change a pixel */
} march_skip_map;

typedef struct {
    march_style style;
    march_view view;
    march_volume volume;
    march_table table;
    march_light light;
    march_skip_map skip;
} march_frame;
