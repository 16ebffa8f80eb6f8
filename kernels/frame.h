/* All that the marcher is told about a frame: plain data, the same for every target.
 *
 * Positions are in the texels of the view's space, where the box round all layers runs from 0 to
 * its size and voxel i is centred at i + 0.5. Distances along a ray are in steps. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __CUDACC__
#define MARCH_INLINE static __host__ __device__ __forceinline__
#define MARCH_BULKY MARCH_INLINE
#define MARCH_CALLED static __host__ __device__ __noinline__ __attribute__((unused))
#elif defined(VOXMARCH_SANITIZED) ||                                                               \
    !defined(__OPTIMIZE__) /* inlined, it would compile for minutes */
#define MARCH_INLINE static inline
#define MARCH_BULKY static inline
#else
#define MARCH_INLINE static inline __attribute__((always_inline))
#define MARCH_BULKY static __attribute__((noinline, unused)) /* or compiling takes minutes */
#endif
#ifndef MARCH_CALLED /* too large to inline even on the GPU */
#define MARCH_CALLED MARCH_BULKY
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
    bool skips;  /* leaps over cells that cannot change the pixel */
    bool cuts;   /* has clipping planes, or cropped or flat faces */
    bool carved; /* has a hole, or cut faces that show the data; it then has `cuts` too */
    /* These are a layer's. A frame has each that any of its layers has. */
    bool logarithmic, gradient_opacity, labels, colors, masked;
    bool placed;    /* layers have grids and kinds of their own: it is not one plain scalar layer */
    bool mixes;     /* each step is of all layers together */
    bool bricked;   /* the voxels at hand may start past the volume's corner */
    bool exact;     /* takes no shortcut that changes pixels */
    bool cinematic; /* its paths need something of march_studio, or guides */

    /* These are a kernel's own choice, and always constants. */
    int batch;      /* steps fetched before any is used */
    bool colorless; /* only extinction counts */
    bool seated;    /* the layers are in march_extras.seats */
    bool channels;  /* the layers share one texel: see channels.h */
    bool lockstep;  /* on the host: neighbouring rays keep one depth; see cpu/lockstep.h */

    /* On the device alone. */
    bool tabulated;        /* a step's mean is one fetch from march_table.steps */
    bool stored_gradients; /* a gradient is one fetch from march_volume.gradients */
    bool stored_rows;      /* the cubic filter reads march_volume.rows */

    /* On the host alone: a texture object knows these for itself. */
    bool is_general; /* not constant, so the bulky parts are called instead of inlined */
    voxel_type type;

} march_style;

/* A file of kernels that all are `placed`, or none, defines PLACED as 1 or 0. The other kind's code
 * is then dropped before it is inlined, which saves minutes of compiling. */
#ifdef PLACED
#define IS_PLACED(style) ((void)(style), PLACED)
#define HAS(style, trait) (PLACED && (style).trait)
#else
#define IS_PLACED(style) (style).placed
#define HAS(style, trait) (style).trait
#endif

/* Whether a step is judged by the values at its ends, and not by the one at its middle. */
MARCH_INLINE bool samples_ends(march_style style) {
    return style.preintegrated || style.mode & FINDS_SURFACE;
}

/* The styles that get kernels of their own. The general ones do the rest. */
typedef enum {
    VARIANT_UNLIT,
    VARIANT_LIT,
    VARIANT_UNLIT_PREINTEGRATED,
    VARIANT_LIT_PREINTEGRATED,
    VARIANT_MIP,
    VARIANT_GENERAL,
    VARIANT_PATH,
    /* These take several layers, or other kinds. */
    VARIANT_SEATED,  /* for a style that is `seated` */
    VARIANT_SCALARS, /* with no labels or masks */
    VARIANT_SCALARS_MIP,
    VARIANT_LAYERS_GENERAL,
    VARIANT_LAYERS_PATH,
    VARIANT_LAYERS = VARIANT_SEATED, /* the first of those */
} march_variant;

/* Whether it has none of the rarer features, each of which lengthens the loop even when it is off.
 */
MARCH_INLINE bool is_common(march_style style) {
    return style.filter == FILTER_LINEAR && !style.logarithmic && !style.gradient_opacity &&
           !style.carved;
}

MARCH_INLINE march_style made_common(march_style style) {
    style.filter = FILTER_LINEAR;
    style.logarithmic = style.gradient_opacity = style.carved = false;
    return style;
}

MARCH_INLINE march_variant variant_for(march_style style) {
    if (style.mode & SCATTERS)
        return style.placed ? VARIANT_LAYERS_PATH : VARIANT_PATH;
    const bool common =
        style.mode & (ABSORBS | KEEPS_MAXIMUM) && style.lighting != LIGHT_SOFT && is_common(style);
    if (style.placed && (!common || style.masked || (style.labels && !(style.mode & ABSORBS))))
        return VARIANT_LAYERS_GENERAL;
    if (style.placed && style.mode & KEEPS_MAXIMUM)
        return style.colors ? VARIANT_LAYERS_GENERAL : VARIANT_SCALARS_MIP;
    if (style.placed)
        return style.seated   ? VARIANT_SEATED
               : style.labels ? VARIANT_LAYERS_GENERAL
                              : VARIANT_SCALARS;
    if (!common)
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
    style.placed = variant >= VARIANT_LAYERS;
    style.is_general = variant >= (style.placed ? VARIANT_LAYERS_GENERAL : VARIANT_GENERAL);
    style.masked = style.masked && style.placed;
    style.labels = style.labels && (variant == VARIANT_SEATED || variant >= VARIANT_LAYERS_GENERAL);
    style.colors =
        style.colors && (variant == VARIANT_SCALARS || variant >= VARIANT_LAYERS_GENERAL);
    if (variant == VARIANT_GENERAL || variant == VARIANT_LAYERS_GENERAL) {
        style.mode = (march_mode)(style.mode & ~SCATTERS);
    } else if (variant == VARIANT_PATH || variant == VARIANT_LAYERS_PATH) {
        style.mode = MARCH_PATH;
        style.lighting = LIGHT_NONE;
        style.preintegrated = true;
    } else {
        const bool mip = variant == VARIANT_MIP || variant == VARIANT_SCALARS_MIP;
        const bool lit = variant == VARIANT_LIT || variant == VARIANT_LIT_PREINTEGRATED ||
                         (style.placed && !mip && style.lighting == LIGHT_PHONG);
        style.mode = mip ? MARCH_MIP : MARCH_COMPOSITE;
        style.lighting = lit ? LIGHT_PHONG : LIGHT_NONE;
        if (!style.placed || mip)
            style.preintegrated =
                variant == VARIANT_UNLIT_PREINTEGRATED || variant == VARIANT_LIT_PREINTEGRATED;
        style.masked = false;
        style = made_common(style);
    }
    style.mixes = style.placed && style.mode & ABSORBS;
    style.colorless = style.channels = false;
    style.seated = variant == VARIANT_SEATED;
    return style;
}

/* ---- The view's part ------------------------------------------------------------------------- */

enum { MAX_BATCH = 8, MAX_PLANES = 16, MAX_HOLE_PLANES = 6, OCCLUSION_TAPS = 32 };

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

/* Where a cut shows the data's own values. */
typedef enum { FACES_NOWHERE, FACES_ON_MATTER, FACES_EVERYWHERE } data_faces;

/* The part of space that rays cross: a box, less what lies beyond any plane, less a hole. */
typedef struct {
    float low[3], high[3];
    float most_steps; /* that any ray can take */
    int plane_count;
    /* A point is kept if its dot product with the first three is at most the fourth. */
    float planes[MAX_PLANES][4];
    float face_normals[3]; /* if the box's faces count as cuts, each one's part along its axis */
    float face_steps;      /* this far behind a cut, the cut's own normal is lit */
    /* For a style that is `carved`. The hole is what lies beyond all of its planes. */
    int hole_plane_count;
    float hole_planes[MAX_HOLE_PLANES][4];
    data_faces faces;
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

/* The light from all round, in texels of equal solid angle: rows are even in z from -1 up, and
 * columns in the turn about z. A texel's alpha is the density with which `aims` chooses it. */
enum { MAP_ROWS = 128, MAP_COLUMNS = 256, AIMS_ACROSS = 128 };
typedef struct {
    packed_rgba texels[MAP_ROWS * MAP_COLUMNS + 1];
    /* For each cell of the unit square, a texel's index. The brighter has more, side by side. */
    int32_t aims[AIMS_ACROSS * AIMS_ACROSS];
} environment_map;

/* What a `cinematic` style adds to paths. Directions are in the world. */
typedef struct {
    const environment_map *map; /* NULL unless they are physical, which the next parts are for */
    float to_map[3][3], sky_color[3];
    float to_key[3], key_radiance[3];
    float key_depth; /* of the cap that it covers on the unit sphere */

    float ground[4], up[3]; /* a plane, as in march_bounds */
    float ground_gain; /* a full shadow's opacity over the ground's radiance; 0 if there is none */

    float lens_slope;  /* in pixels a step, of a ray through the lens's rim; 0 for a pinhole */
    float focus;       /* in steps past the target's plane */
    float pixel_steps; /* a pixel's width, in steps */
    bool is_stratified;
} march_studio;

typedef struct {
    float ambient, diffuse, specular, specular_power;
    float group_weight; /* steps that together weigh no more than this share one gradient */

    /* For soft light and for paths. */
    float to_stride[3][3], from_stride[3][3]; /* between a direction in the world and one step */
    float key_stride[3];                      /* one step toward the key light */
    float key_cosine;                         /* between that and the way to the camera */
    float key, sky;                           /* brightness */
    float lift;                               /* in steps: how far a ray starts off a surface */
    int bounces;
    uint32_t seed;
    union {
        float taps[OCCLUSION_TAPS][4]; /* soft light: a stride, and how many of them, to probe at */
        march_studio studio;           /* paths */
    };
} march_light;

/* See deferred.h. */
typedef enum {
    LIT_AT_ONCE,
    GATHERS_FOR_SOFT = 1,
    GATHERS_FOR_PATHS = 2,
    GATHERS = GATHERS_FOR_SOFT | GATHERS_FOR_PATHS,
    LIGHTS_GATHERED = 4,
} film_stage;

enum { GATHERED_PLANES = 4 };

/* With guides, the totals are followed by the sums of what paths meet first. */
enum { ALBEDO_PLANE = 1, NORMAL_PLANE, GUIDED_PLANES };

/* Where results go. Each buffer holds the whole image. */
typedef struct {
    /* For bricks, and otherwise NULL: what each ray has gathered so far; all zero at first. */
    packed_rgba *partials;
    /* For a picture of several passes, and otherwise NULL: the sum of those before this one. */
    packed_rgba *totals;
    int pass, more_passes;    /* paths take several at once */
    uint32_t *pixels;         /* NULL while more bricks are to come */
    float background[4];      /* premultiplied */
    float exposure, contrast; /* for paths: see tone_map */
    /* For projections. */
    float least_alpha; /* that of a black pixel in the box: 1, or 0 to see through */
    bool labels_cover; /* labels lie over the other layers, instead of adding to them */
    bool has_guides;   /* for a denoiser */
    film_stage stage;
} march_film;

/* ---- A layer's part -------------------------------------------------------------------------- */

/* A field is a layer, a layer's mask, or its colours. */
enum { MAX_LAYERS = 16, MAX_FIELDS = 3 * MAX_LAYERS, PACKED_CHANNELS = 4 };
enum { MAX_TABLE_INTERVALS = 2048, MAX_GRADIENT_RAMPS = 15 };
enum { STEP_TEXELS_PER_OCTAVE = 8, STEP_MARGIN = 24 * STEP_TEXELS_PER_OCTAVE };

/* The voxels at hand: a whole volume, or one brick of it.
 *
 * Rays stay in the whole volume's space, and `origin` comes off at each fetch, which is exact. So a
 * brick filters the very same numbers as the whole would. Less would not do: where a plateau ends,
 * the last bit of a position decides whether there is a gradient to light. */
typedef struct {
    const void *voxels;         /* on the host */
    unsigned long long texture; /* on the device */
    /* There too, or 0. Central differences times the gain, with a border of one voxel; and as alpha
     * the sum of their sizes up to which rounding may have turned them. */
    unsigned long long gradients;
    float gradient_gain;
    unsigned long long rows; /* likewise: texel x holds the voxels from x - 3 to x */
    float origin[3], size[3];
    float first[3];   /* the centre of the first voxel */
    float last[3];    /* from `first`, the furthest position that has a voxel on either side */
    int64_t pitch[3]; /* voxels to the next along each axis; 0 if there is none */
} march_volume;

/* A table again, as so few rows that SIMD registers can hold a column: one for each power of the
 * position in a row, and each of red, green, blue and alpha. The rows of a short table are its
 * intervals. For pre-integration they are pieces of any length, over which the integrals are cubic,
 * and the first and the last lie beyond the table's ends. */
enum { COLUMN_LENGTH = 32 };
typedef struct __attribute__((aligned(64))) {
    float terms[4][4][COLUMN_LENGTH];
    float starts[2 * COLUMN_LENGTH]; /* the coordinate of each piece, and then NaN */
    int rows;
} table_columns;

/* The transfer function, at evenly spaced table coordinates from 0 to 1. It has intervals + 2
 * entries, the last repeated. Each is a straight colour with the opacity of one step.
 *
 * For pre-integration, each is instead sigma_t with the colour times it, and as many entries again
 * follow, with the integrals of those over the coordinate. After them all come their alphas again,
 * as plain floats, for rays that need no colour.
 *
 * For labels, entry i is the straight colour of level i, with sigma_t if the mode absorbs and
 * otherwise the opacity. As many again may follow, with each one's finish, or -1 for the layer's.
 */
typedef struct {
    const packed_rgba *entries;
    int intervals, entry_count;
    float scale, bias;          /* coordinate = value * scale + bias */
    float log_gain, log_offset; /* if logarithmic, log2(value * gain + offset) replaces the value */
    float clear_until;          /* no coordinate up to this shows; -infinity if even 0 does */
    float iso;                  /* the coordinate of the surface */
    float level_scale;          /* for labels: level = fetched * level_scale */

    /* If `tabulated`: a texture of the mean entry between any two coordinates, over `step_gain`.
     * See step_texel_of. */
    union {
        unsigned long long steps;
        const table_columns *columns; /* on the host instead, or NULL */
    };
    float step_intervals, step_growth, step_gain;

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
    float flat;          /* a squared length up to this is no gradient, and twice it a full one */
    float surface_scale; /* for paths: a gradient's length times this is the chance of a surface */
    float roughness, gloss; /* its finish, for physical paths */
    march_table table;
    /* On a cut face, a fetch has the colour saturate(fetch * face_scale + face_bias) * face_tint.
     */
    float face_scale, face_bias, face_tint[3];

    /* The rest is for a style that is `placed`. */
    march_style style;
    float to_texels[3][3], offset[3]; /* from the view's space to its own */
    float size[3];                    /* of the whole volume */
    int mask, colors;                 /* which of the frame's fields; 0 if it has none */
    float masked_value;               /* what a mode that does not absorb finds outside the mask */
    float density;                    /* for projections; otherwise the table holds it */
    bool fills_space;                 /* its texels and its box are the space's own */
    bool glows;                       /* light does not fall on it */
    bool inverts;                     /* its colours project by their minimum */
} march_layer;

/* What differs among layers that share a texel. */
typedef struct {
    march_table table;
    const uint8_t *skip_map;
} march_channel;

/* For the device, which reads a kernel's parameters at no cost. Most studies are up to two plain
 * scans and a label map, so each of those has a seat of its own. An empty one is all zeros. */
enum { LABEL_SEAT = 2, SEATS };
typedef union {
    march_channel channels[PACKED_CHANNELS];
    march_layer seats[SEATS];
} march_extras;

/* A frame's style, narrowed to one of its layers. What was constant stays so. */
MARCH_INLINE march_style style_of_layer(march_style style, const march_layer *layer) {
    style.mixes = false;
    style.skips = style.skips && layer->style.skips;
    style.logarithmic = style.logarithmic && layer->style.logarithmic;
    style.gradient_opacity = style.gradient_opacity && layer->style.gradient_opacity;
    style.labels = style.labels && layer->style.labels;
    style.colors = style.colors && layer->style.colors;
    style.masked = style.masked && layer->style.masked;

    style.lighting = layer->glows ? LIGHT_NONE : style.lighting;
    style.type = layer->style.type;

    /* A ray looks for the first label, and gathers colours at every step. */
    if (style.labels && !(style.mode & ABSORBS))
        style.mode = MARCH_ISO;
    if (style.colors && style.mode & PROJECTS)
        style.mode = MARCH_AVERAGE;
    return style;
}

typedef struct {
    march_style style;
    march_view view;
    march_film film;
    march_brick brick;
    march_bounds bounds;
    march_light light;
    march_layer layer; /* a copy of the first, which is all that a style not `placed` reads */

    march_layer *layers; /* those that show, and then their masks and colours */
    int layer_count, field_count;
    int shared_entries; /* of that layer's table, in a GPU block's copy */
} march_frame;

/* How many images of partials a frame has: projections keep one for each layer. */
MARCH_INLINE int partial_planes(const march_frame *frame) {
    if (frame->film.stage & GATHERS)
        return GATHERED_PLANES;
    return frame->style.mode & PROJECTS && frame->layer_count > 1 ? frame->layer_count : 1;
}
