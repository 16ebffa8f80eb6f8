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
    MARCH_ISO,
    MARCH_PATH, /* stops where a given optical depth has been crossed */
} march_mode;

typedef enum { LIGHT_NONE, LIGHT_PHONG, LIGHT_SOFT } march_lighting;
typedef enum { FILTER_LINEAR, FILTER_NEAREST, FILTER_CUBIC } voxel_filter;
typedef enum { VOXELS_UINT8, VOXELS_UINT16, VOXELS_FLOAT } voxel_type;

/* What shapes the march loop. A kernel that passes constants here is specialised for them. */
typedef struct {
    march_mode mode;
    march_lighting lighting;
    voxel_filter filter;
    bool by_ends; /* a step is judged by the values at its ends, not by the one at its middle */
    bool skips;   /* leaps over cells that cannot change the pixel */
    bool cuts;    /* has clipping planes or cropped faces */
    bool logarithmic, by_gradient; /* how values are classified */
    bool bricked;                  /* the voxels at hand may start past the volume's corner */
    int batch;                     /* steps fetched before any is used; always a constant */

    /* On the host alone: a texture object knows these for itself. */
    bool is_general; /* not constant, so the bulky parts are called instead of inlined */
    voxel_type type;
    bool huge; /* has 2^31 voxels or more */
} march_style;

enum { MAX_BATCH = 8, MAX_PLANES = 13, MAX_GRADIENT_RAMPS = 15, OCCLUSION_TAPS = 32 };

typedef struct __attribute__((aligned(16))) {
    float red, green, blue, alpha;
} stored_color;

typedef struct {
    int width, height;
    int covered[4];  /* left, top, right and bottom: no ray outside them meets anything */
    float centre[2]; /* the column and the row, with fractions, whose ray meets the target */
    float target[3];
    float right[3], up[3]; /* from one pixel to the next, in the target's plane */
    float forward[3];      /* one step along the central ray */
    float convergence;     /* a step over the eye's distance; 0 if orthographic */
    float pixel_angle;     /* a pixel over the eye's distance */
    float eye;             /* where the eye is on the central ray: negative, or -infinity */
} march_view;

/* The part of space that rays cross: a box, less what lies beyond any plane. */
typedef struct {
    float low[3], high[3];
    float most_steps; /* that any ray can take */
    int plane_count;
    /* A point is kept if its dot product with the first three is at most the fourth. */
    float planes[MAX_PLANES][4];
    float face_steps; /* this far behind a cut, the cut's own normal is lit */
} march_bounds;

/* The voxels at hand: a whole volume, or one brick of it.
 *
 * Rays stay in the whole volume's space, and `origin` comes off at each fetch, which is exact. So a
 * brick filters the very same numbers as the whole would. Less would not do: where a plateau ends,
 * the last bit of a position decides whether there is a gradient to light. */
typedef struct {
    const void *voxels;         /* on the host */
    unsigned long long texture; /* on the device */
    float origin[3], size[3];
    float first[3];   /* the centre of the first voxel */
    float last[3];    /* from `first`, the furthest position that has a voxel on either side */
    int64_t pitch[3]; /* voxels to the next along each axis; 0 if there is none */
} march_volume;

/* A brick takes the steps of the whole volume's rays whose middles lie in its own box. */
typedef struct {
    float low[3], high[3];
} march_brick;

/* Asks whether any of the covered pixels can still be changed by a brick. */
typedef struct {
    march_brick brick;
    int covered[4];
    float peak; /* no place in the brick is higher */
} brick_query;

enum { MAX_TABLE_INTERVALS = 2048 };

/* The transfer function, at evenly spaced "places" from 0 to 1. It has intervals + 2 entries, the
 * last repeated. Each is a straight colour with the opacity of one step.
 *
 * For pre-integration, each is instead an extinction (in halvings of the light per step) with the
 * colour times it, and as many entries again follow, with the integrals of those over place. */
typedef struct {
    const stored_color *entries;
    int intervals, entry_count;
    float scale, bias;          /* place = value * scale + bias */
    float log_gain, log_offset; /* if logarithmic, log2(value * gain + offset) replaces the value */
    float clear_until;          /* no place up to this shows; -infinity if even the lowest does */
    float iso;                  /* the place that MARCH_ISO looks for */

    /* Opacity's factor: `base`, plus each rise * saturated(gradient's length * scale + bias). */
    float gradient_base, steps_per_unit;
    int ramp_count;
    struct {
        float scale, bias, rise;
    } ramps[MAX_GRADIENT_RAMPS];
} march_table;

typedef struct {
    float ambient, diffuse, specular, specular_power;
    /* The squared length in the world of a gradient g is the sum of these times gx gx, gy gy,
     * gz gz, gx gy, gy gz and gz gx, in a unit that makes g . stride its part along a ray. */
    float metric[6];
    float flat; /* a squared length up to this counts as no gradient */

    /* For soft light and for paths. */
    float to_stride[3][3], from_stride[3][3]; /* between a direction in the world and one step */
    float key_stride[3];                      /* one step toward the key light */
    float key_cosine;                         /* between that and the way to the camera */
    float key, sky;                           /* brightness */
    float lift;                               /* in steps: how far a ray starts off a surface */
    float taps[OCCLUSION_TAPS][4];            /* a stride, and how many of them, to probe at */
    float surface_scale; /* the gradient's length times this is the chance of a surface */
    int bounces;
    uint32_t seed;
} march_light;

/* The volume is cut into cells, and a map for each of the eight octants of ray directions tells how
 * large a cube of cells, with a corner in this one, a ray may cross without looking.
 *
 * Mostly an entry is a byte: the side of the largest clear cube. For peaks it is four bytes: the
 * highest place, in 255ths, in the cubes with sides of 1, 2, 4 and 8 cells. */
typedef struct {
    const uint8_t *entries;
    int cell_count;
    float row_cells, slice_cells;
    float cell_size, per_texel; /* in texels, and its reciprocal */
    float bias[3];              /* position * per_texel + bias is whole at a cell's centre */
    float low[3], high[3];      /* a box around all cells that can change a pixel */
} march_skip_map;

/* Where results go. Each buffer holds the whole image. */
typedef struct {
    /* For bricks, and otherwise NULL: what each ray has gathered so far; all zero at first. */
    stored_color *partials;
    /* For a picture of several passes, and otherwise NULL: the sum of those before this one. */
    stored_color *totals;
    int pass;
    uint32_t *pixels;    /* NULL while more bricks are to come */
    float background[4]; /* premultiplied */
    float exposure;      /* for paths */
} march_film;

typedef struct {
    march_style style;
    march_view view;
    march_volume volume;
    march_skip_map skip;
    march_film film;
    march_brick brick;
    march_table table;
    march_bounds bounds;
    march_light light;
} march_frame;
