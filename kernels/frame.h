/* All that the marcher is told about a frame: plain data, the same for every target.
 *
 * Positions are in the first layer's texels, where its box runs from 0 to its size and voxel i is
 * centred at i + 0.5. Distances along a ray are in steps. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __CUDACC__
#define MARCH_INLINE static __host__ __device__ __forceinline__
#define MARCH_BULKY MARCH_INLINE
#elif defined(VOXMARCH_SANITIZED) /* checks in every inlined copy take minutes to compile */
#define MARCH_INLINE static inline
#define MARCH_BULKY static inline
#else
#define MARCH_INLINE static inline __attribute__((always_inline))
#define MARCH_BULKY static __attribute__((noinline, unused)) /* or compiling takes minutes */
#endif

/* ---- Styles ---------------------------------------------------------------------------------- */

/* The traits of modes. Code asks for a trait, never for a mode by name. */
enum {
    ABSORBS = 1,        /* the table's opacity counts */
    SCATTERS = 2,       /* a ray ends at a collision, and goes on from there as a path */
    FINDS_SURFACE = 4,  /* a ray ends where the field crosses a level */
    PROJECTS = 8,       /* a ray reduces to one value, and shows wherever it meets the box */
    KEEPS_MAXIMUM = 16, /* that value is the highest table coordinate, and otherwise the mean */
    TAKES_LIGHTING = 32,
    CAN_SKIP = 64,
};

/* A mode is its row of traits. MinIP is MIP with a reversed table. */
typedef enum {
    MARCH_COMPOSITE = ABSORBS | TAKES_LIGHTING | CAN_SKIP,
    MARCH_PATH = ABSORBS | SCATTERS | CAN_SKIP,
    MARCH_ISO = FINDS_SURFACE | TAKES_LIGHTING | CAN_SKIP,
    MARCH_MIP = PROJECTS | KEEPS_MAXIMUM | CAN_SKIP,
    MARCH_AVERAGE = PROJECTS,
} march_mode;

typedef enum { LIGHT_NONE, LIGHT_PHONG, LIGHT_SOFT } march_lighting;
typedef enum { FILTER_LINEAR, FILTER_NEAREST, FILTER_CUBIC } voxel_filter;
typedef enum { VOXELS_UINT8, VOXELS_UINT16, VOXELS_FLOAT } voxel_type;

/* What shapes the march loop. A kernel that passes constants here is specialised for them. */
typedef struct {
    march_mode mode;
    march_lighting lighting;
    voxel_filter filter;
    bool preintegrated;
    bool skips; /* leaps over cells that cannot change the pixel */
    bool cuts;  /* has clipping planes or cropped faces */
    bool logarithmic, gradient_opacity;
    bool bricked; /* the voxels at hand may start past the volume's corner */
    int batch;    /* steps fetched before any is used; always a constant */

    /* On the host alone: a texture object knows these for itself. */
    bool is_general; /* not constant, so the bulky parts are called instead of inlined */
    voxel_type type;
    bool huge; /* has 2^31 voxels or more */
} march_style;

/* Whether a step is judged by the values at its ends, and not by the one at its middle. */
MARCH_INLINE bool samples_ends(march_style style) {
    return style.preintegrated || style.mode & FINDS_SURFACE;
}

/* The styles that get kernels of their own. One more traces paths, and one does the rest. */
typedef enum {
    VARIANT_UNLIT,
    VARIANT_LIT,
    VARIANT_UNLIT_PREINTEGRATED,
    VARIANT_LIT_PREINTEGRATED,
    VARIANT_MIP,
    VARIANT_GENERAL,
    VARIANT_PATH,
} march_variant;

MARCH_INLINE march_variant variant_for(march_style style) {
    if (style.mode & SCATTERS)
        return VARIANT_PATH;
    if (!(style.mode & (ABSORBS | KEEPS_MAXIMUM)) || style.lighting == LIGHT_SOFT ||
        style.filter != FILTER_LINEAR || style.cuts || style.logarithmic || style.gradient_opacity)
        return VARIANT_GENERAL;
    if (style.mode & KEEPS_MAXIMUM)
        return VARIANT_MIP;
    if (style.preintegrated)
        return style.lighting == LIGHT_PHONG ? VARIANT_LIT_PREINTEGRATED
                                             : VARIANT_UNLIT_PREINTEGRATED;
    return style.lighting == LIGHT_PHONG ? VARIANT_LIT : VARIANT_UNLIT;
}

/* `style` again, with all that `variant` implies spelled out as constants for the compiler. */
MARCH_INLINE march_style specialised(march_style style, march_variant variant) {
    style.is_general = variant >= VARIANT_GENERAL;
    if (variant == VARIANT_GENERAL) {
        style.mode = (march_mode)(style.mode & ~SCATTERS);
    } else if (variant == VARIANT_PATH) {
        style.mode = MARCH_PATH;
        style.lighting = LIGHT_NONE;
        style.preintegrated = true;
    } else {
        const bool lit = variant == VARIANT_LIT || variant == VARIANT_LIT_PREINTEGRATED;
        style.mode = variant == VARIANT_MIP ? MARCH_MIP : MARCH_COMPOSITE;
        style.lighting = lit ? LIGHT_PHONG : LIGHT_NONE;
        style.preintegrated =
            variant == VARIANT_UNLIT_PREINTEGRATED || variant == VARIANT_LIT_PREINTEGRATED;
        style.filter = FILTER_LINEAR;
        style.cuts = style.logarithmic = style.gradient_opacity = false;
    }
    return style;
}

/* ---- The view's part ------------------------------------------------------------------------- */

enum { MAX_BATCH = 8, MAX_PLANES = 13, OCCLUSION_TAPS = 32 };

typedef struct __attribute__((aligned(16))) {
    float red, green, blue, alpha;
} packed_rgba;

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

/* A brick takes the steps of the whole volume's rays whose middles lie in its own box. */
typedef struct {
    float low[3], high[3];
} march_brick;

/* Asks whether any of the covered pixels can still be changed by a brick. */
typedef struct {
    march_brick brick;
    int covered[4];
    float maximum; /* no table coordinate in the brick is higher */
} brick_query;

typedef struct {
    float ambient, diffuse, specular, specular_power;

    /* For soft light and for paths. */
    float to_stride[3][3], from_stride[3][3]; /* between a direction in the world and one step */
    float key_stride[3];                      /* one step toward the key light */
    float key_cosine;                         /* between that and the way to the camera */
    float key, sky;                           /* brightness */
    float lift;                               /* in steps: how far a ray starts off a surface */
    float taps[OCCLUSION_TAPS][4];            /* a stride, and how many of them, to probe at */
    int bounces;
    uint32_t seed;
} march_light;

/* Where results go. Each buffer holds the whole image. */
typedef struct {
    /* For bricks, and otherwise NULL: what each ray has gathered so far; all zero at first. */
    packed_rgba *partials;
    /* For a picture of several passes, and otherwise NULL: the sum of those before this one. */
    packed_rgba *totals;
    int pass;
    uint32_t *pixels;    /* NULL while more bricks are to come */
    float background[4]; /* premultiplied */
    float exposure;      /* for paths */
} march_film;

/* ---- A layer's part -------------------------------------------------------------------------- */

enum { MAX_LAYERS = 1, MAX_TABLE_INTERVALS = 2048, MAX_GRADIENT_RAMPS = 15 };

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

/* The transfer function, at evenly spaced table coordinates from 0 to 1. It has intervals + 2
 * entries, the last repeated. Each is a straight colour with the opacity of one step.
 *
 * For pre-integration, each is instead sigma_t with the colour times it, and as many entries again
 * follow, with the integrals of those over the coordinate. */
typedef struct {
    const packed_rgba *entries;
    int intervals, entry_count;
    float scale, bias;          /* coordinate = value * scale + bias */
    float log_gain, log_offset; /* if logarithmic, log2(value * gain + offset) replaces the value */
    float clear_until;          /* no coordinate up to this shows; -infinity if even 0 does */
    float iso;                  /* the coordinate of the surface */

    /* Opacity's factor: `base`, plus each rise * saturate(gradient's length * scale + bias). */
    float gradient_base, steps_per_unit;
    int ramp_count;
    struct {
        float scale, bias, rise;
    } ramps[MAX_GRADIENT_RAMPS];
} march_table;

/* The maps of cells.h, one for each octant of ray directions. An entry is a byte: the side of the
 * largest empty cube. With KEEPS_MAXIMUM it is four: the highest coordinate, in 255ths, in the
 * cubes with sides of 1, 2, 4 and 8 cells. */
typedef struct {
    const uint8_t *entries;
    int cell_count;
    float row_cells, slice_cells;
    float cell_size, per_texel; /* in texels, and its reciprocal */
    float bias[3];              /* position * per_texel + bias is an integer at a cell's centre */
    float low[3], high[3];      /* a box around all cells that can change a pixel */
} march_skip_map;

typedef struct {
    march_volume volume;
    march_skip_map skip;
    /* The squared length in the world of a gradient g is the sum of these times gx gx, gy gy,
     * gz gz, gx gy, gy gz and gz gx, in a unit that makes g . stride its part along a ray. */
    float metric[6];
    float flat;          /* a squared length up to this counts as no gradient */
    float surface_scale; /* for paths: a gradient's length times this is the chance of a surface */
    march_table table;
} march_layer;

typedef struct {
    march_style style;
    march_view view;
    march_film film;
    march_brick brick;
    march_bounds bounds;
    march_light light;
    int layer_count;
    march_layer layers[MAX_LAYERS];
} march_frame;
