/* voxmarch: volume rendering on NVIDIA GPUs and on CPUs.
 *
 *     file -> vxm_dataset -> vxm_volume -> vxm_renderer + vxm_scene -> vxm_image -> PNG
 *
 * Errors.   A function that can fail returns a vxm_status and explains itself in its vxm_report.
 *           It then leaves nothing to free. The library never prints, exits or handles a signal.
 * Threads.  A volume never changes, so any number of threads may share it. A renderer or an image
 *           serves one thread at a time. Outside its handles the library keeps only one pool of
 *           worker threads, which all calls share (see vxm_limit_threads), and a list of its loans.
 * Growth.   A struct that starts with `struct_size` gains fields, at its end, in later releases.
 *           Get it from its vxm_default_ function, and a compiled program keeps working.
 * NULL.     A pointer may be NULL only where its comment says so. A report may always be NULL,
 *           and so may the argument of a _destroy function.
 */
#ifndef VOXMARCH_H
#define VOXMARCH_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define VXM_API __attribute__((visibility("default")))

/* In a double that allows it: let the library choose. Test for it with isnan(). */
#define VXM_AUTO ((double)NAN)

/* The library's version, as "MAJOR.MINOR.PATCH". */
VXM_API const char *vxm_version(void);

/* Bounds the threads of every later call, reading and rendering alike, the caller's included. 0, as
 * at the start, is one for each core that the process's affinity and cgroup allow. */
VXM_API void vxm_limit_threads(int threads);

/* ---- Errors, notes and progress -------------------------------------------------------------- */

typedef enum vxm_status {
    VXM_OK,
    VXM_ERROR_ARGUMENT,    /* a setting or an argument makes no sense */
    VXM_ERROR_FILE,        /* a file cannot be opened, read or written */
    VXM_ERROR_FORMAT,      /* a file's contents are wrong, or past a limit */
    VXM_ERROR_SHAPE,       /* a raw file needs `dims` and `type` that fit its size */
    VXM_ERROR_MEMORY,      /* too little host or GPU memory */
    VXM_ERROR_UNAVAILABLE, /* this build or this machine lacks what was asked for */
    VXM_ERROR_DEVICE,      /* a CUDA call failed */
    VXM_CANCELLED,         /* the progress callback said stop */
} vxm_status;

enum { VXM_MESSAGE_SIZE = 2048 };

/* How a call talks back. Zero it, then set what you want. Callbacks run on the calling thread.
 * Messages and notes are UTF-8, with no control character but the newline. They name a setting as
 * `frame`, or with a value as `backend=cpu`, backquotes included. */
typedef struct vxm_report {
    /* Called now and then in long work, with `fraction` from 0 to 1. Return false to cancel. */
    bool (*progress)(void *user, const char *stage, double fraction);
    /* Something that a person should know, such as a guess or a fallback. */
    void (*note)(void *user, const char *text);
    void *user;
    /* After a failure: what failed, why, and what to do about it. */
    char message[VXM_MESSAGE_SIZE];
} vxm_report;

/* Replaces, in place, each byte that could steer a terminal or is not UTF-8 with a '?'. */
VXM_API void vxm_make_printable(char *text);

/* The parameter structs, for vxm_fill_defaults and the settings table. */
typedef enum vxm_group {
    VXM_GROUP_READ,
    VXM_GROUP_SCENE,
    VXM_GROUP_RENDERER,
    VXM_GROUP_LAYER,
    VXM_GROUP_ANNOTATION,
} vxm_group;

/* What the vxm_default_ functions call; bindings for other languages call it directly. */
VXM_API void vxm_fill_defaults(vxm_group group, void *parameters, size_t struct_size);

/* ---- Volumes --------------------------------------------------------------------------------- */

typedef enum vxm_type {
    VXM_TYPE_AUTO,
    VXM_UINT8,
    VXM_INT8,
    VXM_UINT16,
    VXM_INT16,
    VXM_UINT32,
    VXM_INT32,
    VXM_FLOAT32,
    VXM_FLOAT64,
} vxm_type;

typedef enum vxm_endian { VXM_ENDIAN_AUTO, VXM_LITTLE_ENDIAN, VXM_BIG_ENDIAN } vxm_endian;

/* What voxels stand for. */
typedef enum vxm_content {
    VXM_CONTENT_SCALAR, /* a quantity, which a transfer function classifies */
    VXM_CONTENT_LABELS, /* ids of regions, which are never interpolated; 0 is no region */
    VXM_CONTENT_COLOR,  /* red, green, blue and perhaps alpha, from the file's channels */
    VXM_CONTENT_AUTO,   /* whichever the header, or else the voxels, show */
} vxm_content;

/* Processes that render one volume together, as under MPI. Each reads and renders a slab of it. All
 * must open it, and render each scene, together; only rank 0 gets the picture. Every member calls
 * each function below at the same point, and it returns false if any member has failed. */
typedef struct vxm_team {
    int rank, size;
    void *user;
    /* Replaces each value with its sum over all members. */
    bool (*sum)(void *user, double *values, size_t count);
    /* Sends the i-th `bytes` of `sent` to member i, and receives each member's likewise. */
    bool (*all_to_all)(void *user, const void *sent, void *received, size_t bytes);
    /* Rank 0 receives every member's `bytes`, in order. */
    bool (*gather)(void *user, const void *sent, void *received, size_t bytes);
} vxm_team;

/* How to read voxels. What is left automatic comes from the file or its name. */
typedef struct vxm_read_options {
    size_t struct_size;
    int dims[3]; /* x runs fastest; 0 is automatic */
    vxm_type type;
    vxm_endian endian;
    /* Map the file instead of copying it. That is quicker, but the process gets SIGBUS if the file
     * shrinks while the volume lives. Off by default. */
    bool map;
    double spacing[3];  /* or VXM_AUTO */
    int64_t offset;     /* bytes before the first voxel; -1 is automatic */
    int channel, frame; /* which one of a file that has several, from 0 */
    int64_t series;     /* which one of a DICOM folder that has several, from 0; -1 is automatic */
    /* Bytes of host memory for the voxels; -1 is what is free. A volume that is larger stays on
     * disk, in a temporary file if its own is compressed, and is rendered brick by brick. */
    int64_t memory;
    const vxm_team *team; /* NULL, the default, for a process on its own */
    char order[8]; /* the file's axes, slowest first, from "tczyx"; empty is as its header says */
    char unit[16]; /* of the spacing, such as "mm"; empty is as its header says */
    vxm_content
        content; /* to read it as; scalar by default, as only a document renders the others */
    char unused[4];

    char dataset[256]; /* which array of a container that has several; empty is automatic */
    int64_t level;     /* which level of a pyramid, whose finest is 0; -1 is automatic */
    /* Leave a large level of a pyramid in its file even if it would fit, and read only what
     * pictures show. Its statistics are then estimates. Off by default; documents always do. */
    bool on_demand;
    /* Fetch the URLs that a scene file names. A URL that the caller gives needs no such leave. */
    bool allow_urls;
    char also_unused[6];
} vxm_read_options;

static inline vxm_read_options vxm_default_read_options(void) {
    vxm_read_options options;
    vxm_fill_defaults(VXM_GROUP_READ, &options, sizeof options);
    return options;
}

typedef struct vxm_volume vxm_volume;

/* What a volume holds. The library owns it, and later releases add fields at its end. */
typedef struct vxm_volume_info {
    const char *format;
    int dims[3];
    vxm_type type; /* as stored */
    double spacing[3];
    double affine[16]; /* index to world, by rows; voxel centres are at whole indices */
    int channels, frames;
    double min, max, mean; /* of the finite values, after any rescaling; 0 if there are none */
    bool anatomical;       /* the world's +x, +y and +z are right, anterior and superior */
    char unit[16];         /* of the world, such as "mm"; empty if unknown */
    bool inverted;         /* the file asks that low values be shown bright, as MONOCHROME1 does */
    vxm_content content;   /* a dataset's is what its header says, or VXM_CONTENT_AUTO */
    int levels, level;     /* of its pyramid, whose finest is 0 */
    int finest_dims[3];    /* those of level 0 */
    bool estimated;        /* min, max and mean are those of a coarser level */
    int frame;             /* which one it is, from 0 */
    double time;           /* of that frame, in seconds; NaN if the file does not say */
    double time_step;      /* the mean time from one frame to the next; likewise */
    bool time_has_no_unit; /* those two are plain numbers, as a simulation's often are */
} vxm_volume_info;

/* What a file says of one channel. The library owns it, and later releases add fields at its end.
 */
typedef struct vxm_channel {
    char name[64];    /* empty if it has none */
    double color[3];  /* or VXM_AUTO */
    double window[2]; /* the values to show, or VXM_AUTO */
} vxm_channel;

/* An open file, of which only the headers have been read. Its stream, index or sorted series stays
 * open, so reading every frame in turn costs one pass. Any number of threads may share it. */
typedef struct vxm_dataset vxm_dataset;

/* `path` may also be the http:// or https:// URL of a Zarr store. `options` may be NULL. Its
 * channel and frame are the ones that are described. */
VXM_API vxm_status vxm_dataset_open(const char *path, const vxm_read_options *options,
                                    vxm_dataset **dataset, vxm_report *report);

/* All but min, max and mean, which are NaN. Valid while the dataset lives. */
VXM_API const vxm_volume_info *vxm_dataset_describe(const vxm_dataset *dataset);

/* NULL past the last one. Valid while the dataset lives. */
VXM_API const vxm_channel *vxm_dataset_channel(const vxm_dataset *dataset, int channel);

/* As vxm_volume_info's `time`, for any frame. */
VXM_API double vxm_dataset_time(const vxm_dataset *dataset, int frame);

/* The names that `dataset` takes, in a container. NULL past the last one. */
VXM_API const char *vxm_dataset_array(const vxm_dataset *dataset, size_t index);

/* Reads one channel of one frame, each from 0. The volume may outlive the dataset. */
VXM_API vxm_status vxm_dataset_read(const vxm_dataset *dataset, int channel, int frame,
                                    vxm_volume **volume, vxm_report *report);

VXM_API void vxm_dataset_destroy(vxm_dataset *dataset);

/* Opens a dataset, and reads the channel and frame that `options`, which may be NULL, gives. */
VXM_API vxm_status vxm_volume_open(const char *path, const vxm_read_options *options,
                                   vxm_volume **volume, vxm_report *report);

/* Copies voxels from `size` bytes of the caller's memory. `options` must give dims and type. */
VXM_API vxm_status vxm_volume_from_memory(const void *voxels, size_t size,
                                          const vxm_read_options *options, vxm_volume **volume,
                                          vxm_report *report);

/* A reduced copy has at most `max_voxels` voxels, each the mean of those that it covers. It fills
 * the same box of the world. Steps and opacities on it still count in the original's voxels, so a
 * resolved scene looks the same on both: lengthen the step to render it sooner. */
VXM_API vxm_status vxm_volume_reduce(const vxm_volume *volume, size_t max_voxels,
                                     vxm_volume **reduced, vxm_report *report);

/* A reduced copy made from a sample of a file's voxels, so it takes about as long at any size of
 * file. `full_dims` gets the file's own. Unless the file is one uncompressed array,
 * it soon fails with VXM_ERROR_UNAVAILABLE. `options` may be NULL. */
VXM_API vxm_status vxm_volume_open_preview(const char *path, const vxm_read_options *options,
                                           size_t max_voxels, vxm_volume **preview,
                                           int full_dims[3], vxm_report *report);

/* Whether the voxels stay in their file, so that reading one may wait for the disk. */
VXM_API bool vxm_volume_is_paged(const vxm_volume *volume);

/* Gives up the caller's reference; a renderer keeps its own. */
VXM_API void vxm_volume_destroy(vxm_volume *volume);

/* Valid while the volume lives. */
VXM_API const vxm_volume_info *vxm_volume_describe(const vxm_volume *volume);

/* One voxel's value in the data's own units; NaN outside the volume, or if a paged volume's file
 * cannot be read. */
VXM_API double vxm_volume_value(const vxm_volume *volume, int x, int y, int z);

/* Counts the voxels in `bins` equal parts of `range`, leaving out NaN and what is outside it.
 * There may be up to 4096 bins. */
VXM_API vxm_status vxm_volume_histogram(const vxm_volume *volume, const double range[2], int bins,
                                        uint64_t *counts, vxm_report *report);

/* Writes a file's chosen channel and frame as NRRD or raw, by the ending of `output`. With .zarr,
 * it writes all channels and frames as a sharded OME-Zarr pyramid. Its levels are means, but for
 * labels: by the header, by the options' content or, if that is automatic or `options` is NULL, by
 * the voxels. */
VXM_API vxm_status vxm_convert(const char *input, const vxm_read_options *options,
                               const char *output, vxm_report *report);

/* A way to read a raw file. */
typedef struct vxm_raw_shape {
    int dims[3];
    vxm_type type;
    vxm_endian endian;
    int64_t offset;
} vxm_raw_shape;

/* Studies a raw file's bytes, and gives up to `capacity` likely shapes, the likeliest first. What
 * `options` (which may be NULL) fixes, every shape keeps. */
VXM_API vxm_status vxm_guess_raw_shapes(const char *path, const vxm_read_options *options,
                                        vxm_raw_shape *shapes, int capacity, int *count,
                                        vxm_report *report);

/* "uint8", "float32" and so on. */
VXM_API const char *vxm_type_name(vxm_type type);

/* Bytes per voxel; 0 for VXM_TYPE_AUTO. */
VXM_API size_t vxm_type_size(vxm_type type);

/* ---- The caller's own arrays ----------------------------------------------------------------- */

/* An array in the caller's memory, on a GPU, or behind a function. Its axes are x, y, z, channels
 * and frames, in that order. Zero it, then set `struct_size` and what applies. */
typedef struct vxm_array {
    size_t struct_size;
    int64_t sizes[5];
    vxm_type type;
    vxm_endian endian; /* automatic is this machine's */

    const void *voxels; /* the first one; or NULL, and then `read` gives them */
    int64_t strides[5]; /* in bytes, of any sign */

    /* Fills `voxels` with a box, x fastest and with no gaps, or returns false. Any threads call it,
     * several at once. Each box is one of the `chunks`, which are cached within `memory`. */
    bool (*read)(void *user, const int64_t *first, const int64_t *size, void *voxels);
    void *user;
    int64_t chunks[5];

    double affine[16];       /* as in vxm_volume_info; all zeros is unit spacing */
    double slope, intercept; /* a value is slope * stored + intercept; a slope of 0 stands for 1 */
    double time_step;        /* in seconds; 0 if unknown */
    const char *const *channel_names; /* one for each channel; may be NULL */
    char unit[16];
    /* `voxels` is CUDA memory, and is ready for the legacy default stream. A GPU renderer on that
     * device then takes a scalar volume without its passing through the host. */
    bool on_gpu;
    bool anatomical;
    bool is_color; /* its 3 or 4 channels are red, green, blue and alpha */
    char unused[5];
} vxm_array;

/* An array that the library may read. It has a path, which serves wherever a file's does. */
typedef struct vxm_loan vxm_loan;

/* Copies the description, but no voxel. A volume that lies in host memory with x fastest and no
 * gaps is rendered where it is, if it is uint8, uint16 or float32. One that must be converted, as
 * int16 is, gets a converted copy up to 256 MiB or a given `memory`; a larger one is paged from the
 * array, within a tenth of its size. If the voxels change while a volume of them lives, its
 * pictures are wrong until it is read again. */
VXM_API vxm_status vxm_loan_create(const vxm_array *array, vxm_loan **loan, vxm_report *report);

/* It starts with "memory:", and means nothing to another process. Valid while the loan lives. */
VXM_API const char *vxm_loan_path(const vxm_loan *loan);

/* Whether a dataset or a volume still reads the array, perhaps in a renderer's cache. */
VXM_API bool vxm_loan_is_in_use(const vxm_loan *loan);

/* From here on its path opens nothing. Keep the array itself for as long as it was in use. */
VXM_API void vxm_loan_destroy(vxm_loan *loan);

/* ---- Transfer functions ---------------------------------------------------------------------- */

enum { VXM_MAX_COLOR_POINTS = 512, VXM_MAX_OPACITY_POINTS = 256, VXM_MAX_GRADIENT_POINTS = 16 };

/* The space in which neighbouring colour points blend. */
typedef enum vxm_color_space {
    VXM_COLOR_RGB,
    VXM_COLOR_LAB,
    VXM_COLOR_HSV,
    VXM_COLOR_DIVERGING,
    VXM_COLOR_STEP,
    VXM_COLOR_HSV_WRAP, /* the shorter way round the hues, even through red */
} vxm_color_space;

typedef struct vxm_color_point {
    double x;
    double rgb[3]; /* 0 to 1 */
} vxm_color_point;

typedef struct vxm_opacity_point {
    double x;
    double opacity;   /* 0 to 1, over a path of the transfer function's opacity_unit */
    double midpoint;  /* how far toward the next point the opacity is half way there; usually 0.5 */
    double sharpness; /* from 0, a straight line to the next point, to 1, a step */
} vxm_opacity_point;

/* Colour and opacity by value. Each list is in rising x, and an empty list is chosen from the
 * volume's histogram. The span of x over both lists is stretched over the scene's `range`. */
typedef struct vxm_transfer {
    int color_count, opacity_count;
    vxm_color_space color_space;
    bool in_data_units; /* an automatic range leaves x as it is, instead of fitting the data */
    /* An automatic range that fits the data leaves out outliers and padding, as it always does for
     * automatic opacities. If the span of x is centred on 0, so is that range. */
    bool robust;
    vxm_color_point colors[VXM_MAX_COLOR_POINTS];
    vxm_opacity_point opacities[VXM_MAX_OPACITY_POINTS];

    double opacity_unit; /* a length in the world; 0 stands for the smallest voxel spacing */
    /* A factor on the opacity. Here x is the gradient's length, in the data's units per mean voxel
     * spacing, and is never stretched. An empty list is a factor of 1. */
    int gradient_count;
    vxm_opacity_point gradients[VXM_MAX_GRADIENT_POINTS];
} vxm_transfer;

/* The lowest and the highest x of both lists. */
VXM_API void vxm_transfer_span(const vxm_transfer *transfer, double span[2]);

/* Red, green, blue and opacity at `x`. Beyond a list's ends, its end points hold. */
VXM_API void vxm_transfer_evaluate(const vxm_transfer *transfer, double x, double rgba[4]);

/* A built-in transfer function, which the setting "tf" takes by name. The library owns it, and
 * later releases add fields at its end. */
typedef struct vxm_preset {
    const char *name, *description;
} vxm_preset;

/* NULL past the last one. */
VXM_API const vxm_preset *vxm_preset_at(size_t index);

/* ---- Scenes ---------------------------------------------------------------------------------- */

typedef enum vxm_mode {
    VXM_COMPOSITE,
    VXM_MIP,
    VXM_MINIP,
    VXM_AVERAGE,
    VXM_ISO,
    VXM_PATH,
    VXM_SLICE, /* the plane through the target that faces the camera */
} vxm_mode;
typedef enum vxm_shade { VXM_SHADE_NONE, VXM_SHADE_PHONG, VXM_SHADE_SOFT } vxm_shade;
typedef enum vxm_sampling { VXM_SAMPLING_POINT, VXM_SAMPLING_PREINTEGRATED } vxm_sampling;
typedef enum vxm_filter { VXM_FILTER_NEAREST, VXM_FILTER_LINEAR, VXM_FILTER_CUBIC } vxm_filter;
typedef enum vxm_choice { VXM_CHOICE_AUTO, VXM_CHOICE_OFF, VXM_CHOICE_ON } vxm_choice;

typedef enum vxm_axis {
    VXM_AXIS_X,
    VXM_AXIS_Y,
    VXM_AXIS_Z,
    VXM_AXIS_MINUS_X,
    VXM_AXIS_MINUS_Y,
    VXM_AXIS_MINUS_Z,
} vxm_axis;

/* The kind of picture that an automatic transfer function makes. */
typedef enum vxm_look {
    VXM_LOOK_AUTO,
    VXM_LOOK_SURFACE,
    VXM_LOOK_VESSELS,
    VXM_LOOK_CLOUD,
    VXM_LOOK_GLOW,
    VXM_LOOK_DARK,
    VXM_LOOK_BLOCK,
    VXM_LOOK_MASK,
    VXM_LOOK_CINEMATIC, /* resolving turns it into VXM_PATH, its lights, and an automatic look */
} vxm_look;

/* The part to remove of what shows, on the side of the camera. */
typedef enum vxm_cutaway {
    VXM_CUTAWAY_AUTO, /* an octant for VXM_LOOK_BLOCK, and otherwise none */
    VXM_CUTAWAY_NONE,
    VXM_CUTAWAY_HALF,
    VXM_CUTAWAY_WEDGE,
    VXM_CUTAWAY_OCTANT,
} vxm_cutaway;

typedef enum vxm_cut_face {
    VXM_CUT_FACE_LIT,    /* a cut is lit as a flat surface */
    VXM_CUT_FACE_MATTER, /* it has the values in grey, where it meets what shows */
    VXM_CUT_FACE_WHOLE,  /* it has them all over */
} vxm_cut_face;

/* The side of the body that the camera sees. */
typedef enum vxm_view {
    VXM_VIEW_AUTO,
    VXM_VIEW_ANTERIOR,
    VXM_VIEW_POSTERIOR,
    VXM_VIEW_LEFT,
    VXM_VIEW_RIGHT,
    VXM_VIEW_SUPERIOR,
    VXM_VIEW_INFERIOR,
} vxm_view;

enum { VXM_MAX_CLIP_PLANES = 6, VXM_PATH_SIZE = 4096 };

/* Each plane {a, b, c, d} cuts away the points of the world where a x + b y + c z > d. */
typedef struct vxm_clip_planes {
    int count;
    double planes[VXM_MAX_CLIP_PLANES][4];
} vxm_clip_planes;

/* Everything that decides a picture, but for the volume. It holds no pointer: copy it freely.
 * docs/image-model.md defines the fields, and the settings table gives their limits. */
typedef struct vxm_scene {
    size_t struct_size;

    int size[2];          /* width and height in pixels */
    double background[4]; /* red, green, blue and straight alpha */

    vxm_mode mode;
    vxm_sampling sampling;
    vxm_filter filter;
    double step;     /* in smallest voxel spacings */
    int supersample; /* rays along each side of a pixel */
    double iso;      /* the value that VXM_ISO shows, or VXM_AUTO */

    vxm_transfer transfer;
    double range[2]; /* in the data's units, or VXM_AUTO */
    bool log_scale;  /* stretch the transfer function over the logarithm of the range */

    vxm_shade shade;
    double ambient, diffuse, specular, specular_power;
    /* For VXM_SHADE_SOFT and VXM_PATH. The key light stands to the camera's right and above it. */
    double key_azimuth, key_elevation; /* degrees */
    double key_light, sky_light;       /* brightness */

    int samples, bounces, seed; /* for VXM_PATH */
    double exposure;            /* in stops */

    double crop[6]; /* from and to along each index axis, as shares of the box */
    vxm_clip_planes clip;

    bool scale_bar, color_bar, axes; /* drawn over the picture */

    /* With all five of these VXM_AUTO and no `ortho`, the camera frames what is visible. */
    double azimuth, elevation, fov; /* degrees */
    double zoom;
    double target[3]; /* in the world */
    vxm_view view;    /* gives the azimuth and the elevation, where those are VXM_AUTO */
    vxm_axis up;
    bool ortho;
    bool fit; /* choose the zoom and the target that frame what is visible, whatever else is set */

    char unused[6]; /* fills the struct, so that a later field changes its size */

    bool legend; /* draw the names of the layers and the labels that show */
    char also_unused[7];

    double roll;          /* degrees by which the picture turns clockwise */
    double slab;          /* keep only this thickness about the plane of VXM_SLICE; 0 keeps all */
    double cutout[6];     /* a box to remove, given as `crop` is; it is none if it is flat */
    double face_range[2]; /* the values that a cut face shows as black and white, or VXM_AUTO */
    double noise_floor;   /* a change per voxel up to this is lit evenly; or VXM_AUTO */
    vxm_look look;
    vxm_cutaway cutaway; /* resolving turns it into `cutout` */
    vxm_cut_face cut_face;
    vxm_choice flat_faces;  /* light the box's faces as cuts, where matter meets them */
    vxm_choice see_through; /* a projection is clear where it is black */
    bool clip_out;          /* remove only what lies beyond all the planes of `clip` */

    bool timestamp; /* draw the time of the frame */
    char still_unused[2];
    /* Each of these four may be VXM_AUTO. */
    double dpi; /* pixels an inch, which PNG and TIFF files record */
    /* The width in print. Resolving turns it into `dpi`, or if that is given, into `size`. */
    double width_mm;
    double font_size;        /* in points, which are pixels if `dpi` is automatic */
    double scale_bar_length; /* in the world */
    char color_bar_title[64];

    /* The rest is for VXM_PATH. */
    char environment[VXM_PATH_SIZE];   /* a set-up's name, or an .hdr file; empty is automatic */
    double environment_turn;           /* degrees about the up axis */
    double key_size;                   /* the key light's diameter in degrees, or VXM_AUTO */
    double key_color[4], sky_color[4]; /* tints, whose alphas play no part */
    double roughness, gloss;           /* from 0 to 1, or VXM_AUTO */
    double ground_level;               /* its coordinate on the up axis, or VXM_AUTO */
    double aperture; /* the lens's diameter in degrees, as seen from the plane of focus */
    double focus;    /* how far that plane is in front of the target, or VXM_AUTO */
    vxm_choice ground, denoise;
    vxm_choice stratify; /* low-discrepancy sampling; automatic is on, but for classic paths */
    char last_unused[4];
} vxm_scene;

static inline vxm_scene vxm_default_scene(void) {
    vxm_scene scene;
    vxm_fill_defaults(VXM_GROUP_SCENE, &scene, sizeof scene);
    return scene;
}

/* Replaces everything automatic in `scene` with what vxm_render would choose for `volume`. The
 * picture stays the same, and later renders are spared the choosing. */
VXM_API vxm_status vxm_scene_resolve(vxm_scene *scene, const vxm_volume *volume,
                                     vxm_report *report);

/* vxm_scene_resolve for a turntable: if the camera frames what is visible, it does so from every
 * azimuth. */
VXM_API vxm_status vxm_scene_resolve_orbit(vxm_scene *scene, const vxm_volume *volume,
                                           vxm_report *report);

/* A scene's camera, in the world. The point of the image at (u, v), each from -1 to 1 with v
 * upward, shows target + u * half_width * right + v * half_height * up. */
typedef struct vxm_camera {
    double target[3];
    double forward[3], right[3], up[3]; /* of length 1 */
    double half_width, half_height;
    double distance; /* from the eye to the target; infinite if orthographic */
} vxm_camera;

VXM_API vxm_status vxm_scene_camera(const vxm_scene *scene, const vxm_volume *volume,
                                    vxm_camera *camera, vxm_report *report);

/* What a pixel shows. */
typedef struct vxm_hit {
    bool found;         /* false over the background */
    double position[3]; /* in the world */
    int voxel[3];
    double value; /* of that voxel */
} vxm_hit;

/* Finds where a pixel's ray has gathered half of its opacity, or meets its projected value. With a
 * resolved scene it takes under a millisecond. Of a paged volume, pick in a reduced copy. */
VXM_API vxm_status vxm_scene_pick(const vxm_scene *scene, const vxm_volume *volume, int x, int y,
                                  vxm_hit *hit, vxm_report *report);

/* Writes a scene file: where the volume is, how to read it, and every setting of the picture.
 * Resolve the scene first, and the file keeps its picture even if a later release chooses
 * differently. `options` may be NULL. */
VXM_API vxm_status vxm_scene_save(const char *path, const char *volume_path,
                                  const vxm_read_options *options, const vxm_scene *scene,
                                  vxm_report *report);

/* Fails if vxm_scene_save would refuse `path`: a scene replaces only a scene or an empty file. */
VXM_API vxm_status vxm_check_scene_output(const char *path, vxm_report *report);

/* Whether `path` is a scene file, even a damaged or a newer one, or a PNG that carries a scene. */
VXM_API bool vxm_is_scene_file(const char *path);

/* Reads a scene file, or the scene that a PNG carries. `volume_path` gets a path that works from
 * the current folder. `options` and `scene` come from their vxm_default_ functions, and a
 * setting that the file leaves out gets its default; the options that are about the machine, such
 * as `map`, `memory` and `allow_urls`, stay as they are. A failure changes neither. */
VXM_API vxm_status vxm_scene_load(const char *path, char *volume_path, size_t volume_path_size,
                                  vxm_read_options *options, vxm_scene *scene, vxm_report *report);

/* ---- Images ---------------------------------------------------------------------------------- */

typedef struct vxm_image vxm_image;

VXM_API int vxm_image_width(const vxm_image *image);
VXM_API int vxm_image_height(const vxm_image *image);

/* Rows from the top, with no gaps; four bytes a pixel: red, green, blue and straight alpha. */
VXM_API const uint8_t *vxm_image_pixels(const vxm_image *image);

/* The text of the scene that it carries, or NULL; and its pixels an inch, or 0. */
VXM_API const char *vxm_image_scene(const vxm_image *image);
VXM_API double vxm_image_dpi(const vxm_image *image);

/* Makes an image from copies of what those functions gave, as in another process. */
VXM_API vxm_status vxm_image_create(int width, int height, const uint8_t *pixels, const char *scene,
                                    double dpi, vxm_image **image, vxm_report *report);

/* Makes the image's PNG carry its scene, with the volume's name but not its folder. Rendering
 * into the image again drops it. `options` may be NULL. */
VXM_API vxm_status vxm_image_attach_scene(vxm_image *image, const char *volume_path,
                                          const vxm_read_options *options, const vxm_scene *scene,
                                          vxm_report *report);

/* Writes under a temporary name and renames, so a failure leaves an older file as it was. Here, as
 * in every function that writes, a descriptor such as /dev/stdout, a device or a pipe is written in
 * place. */
VXM_API vxm_status vxm_image_write_png(const vxm_image *image, const char *path,
                                       vxm_report *report);

/* The same, but as TIFF if `path` ends with .tif or .tiff. Both kinds of file record the scene's
 * `dpi`. A TIFF carries no scene, and needs a build with libtiff. */
VXM_API vxm_status vxm_image_write(const vxm_image *image, const char *path, vxm_report *report);

VXM_API void vxm_image_destroy(vxm_image *image);

/* Fails if `path` cannot be written, or is a file that `volume` (which may be NULL) came from. */
VXM_API vxm_status vxm_check_output(const char *path, const vxm_volume *volume, vxm_report *report);

/* ---- Renderers ------------------------------------------------------------------------------- */

typedef enum vxm_backend { VXM_BACKEND_AUTO, VXM_BACKEND_CPU, VXM_BACKEND_GPU } vxm_backend;

typedef enum vxm_simd {
    VXM_SIMD_AUTO,
    VXM_SIMD_SCALAR,
    VXM_SIMD_PORTABLE, /* four lanes: SSE2 or NEON */
    VXM_SIMD_AVX2,
    VXM_SIMD_AVX512,
} vxm_simd;

typedef struct vxm_renderer_options {
    size_t struct_size;
    vxm_backend backend; /* only VXM_BACKEND_AUTO falls back, and notes what it took and why */
    vxm_simd simd;
    int threads;    /* 0 is as many as vxm_limit_threads allows */
    bool plain;     /* the textbook march: every sample, one at a time */
    bool ray_cache; /* on the GPU, keep each ray's cold state in shared memory; on by default */
    /* The one picture that the renderer is for, so that VXM_BACKEND_AUTO can take the backend that
     * will finish it sooner. NULL, the default, stands for many pictures. */
    const vxm_scene *only_scene;
    /* Bytes for voxels and skip maps; -1 is what is free. What does not fit is streamed. */
    int64_t gpu_memory;
    int64_t gpu; /* which one, counting round and round; -1 is the thread's current device */
    bool exact;  /* take no shortcut that moves a pixel by more than one level from `plain` */
    char unused[7];
} vxm_renderer_options;

static inline vxm_renderer_options vxm_default_renderer_options(void) {
    vxm_renderer_options options;
    vxm_fill_defaults(VXM_GROUP_RENDERER, &options, sizeof options);
    return options;
}

typedef struct vxm_renderer vxm_renderer;

/* `volume` is the one that vxm_render shows; it is NULL in a renderer for documents alone.
 * `options` may be NULL. */
VXM_API vxm_status vxm_renderer_create(const vxm_volume *volume,
                                       const vxm_renderer_options *options, vxm_renderer **renderer,
                                       vxm_report *report);

VXM_API void vxm_renderer_destroy(vxm_renderer *renderer);

/* VXM_BACKEND_CPU or VXM_BACKEND_GPU. An automatic one moves to the CPU if the GPU's memory runs
 * out. */
VXM_API vxm_backend vxm_renderer_backend(const vxm_renderer *renderer);

/* Such as "NVIDIA H200" or "AVX2, 8 threads". Valid while the renderer lives. */
VXM_API const char *vxm_renderer_device(const vxm_renderer *renderer);

/* Whether the volume is too large to hold at once, so that each picture loads bricks of it. */
VXM_API bool vxm_renderer_streams(const vxm_renderer *renderer);

/* The bytes of voxels that it has loaded so far. */
VXM_API uint64_t vxm_renderer_bytes_loaded(const vxm_renderer *renderer);

/* Renders into `*image`, which is NULL at first and is reused, at any size, by later calls. The
 * caller destroys it, even after a failure, which leaves its pixels undefined. */
VXM_API vxm_status vxm_render(vxm_renderer *renderer, const vxm_scene *scene, vxm_image **image,
                              vxm_report *report);

/* A picture is the mean of this many passes: one, unless it is supersampled or path traced. */
VXM_API int vxm_scene_passes(const vxm_scene *scene);

/* Renders a picture bit by bit. It adds the passes from `first` up to, but not including, `end` to
 * those of the calls before, and gives their mean; a `first` of 0 starts afresh. The last pass
 * gives exactly vxm_render's picture, less its overlay. */
VXM_API vxm_status vxm_refine(vxm_renderer *renderer, const vxm_scene *scene, int first, int end,
                              vxm_image **image, vxm_report *report);

/* The scene's bars, axes, legend and timestamp alone, on a transparent image. */
VXM_API vxm_status vxm_render_overlay(const vxm_volume *volume, const vxm_scene *scene,
                                      vxm_image **image, vxm_report *report);

/* An OpenGL buffer object that a GPU renderer writes into directly. Each function that takes one
 * needs a current OpenGL context that can see the buffer. The library itself links no OpenGL. */
typedef struct vxm_gl_buffer vxm_gl_buffer;

/* Fails with VXM_ERROR_UNAVAILABLE, and the reason, where CUDA and this OpenGL cannot share memory.
 * Destroy it before the buffer object is resized or deleted. */
VXM_API vxm_status vxm_gl_buffer_create(unsigned buffer_object, vxm_gl_buffer **shared,
                                        vxm_report *report);
VXM_API void vxm_gl_buffer_destroy(vxm_gl_buffer *shared);

/* vxm_refine for a GPU renderer, into the start of `shared`, laid out as in vxm_image_pixels. The
 * pixels are complete when it returns. */
VXM_API vxm_status vxm_refine_gl(vxm_renderer *renderer, const vxm_scene *scene, int first, int end,
                                 vxm_gl_buffer *shared, vxm_report *report);

/* Renders `count` scenes, one after the other, without fetching their pixels from the device, and
 * gives the wall-clock time until the last is complete. */
VXM_API vxm_status vxm_time_frames(vxm_renderer *renderer, const vxm_scene *const *scenes,
                                   int count, double *seconds, vxm_report *report);

/* Names the device that `options` (which may be NULL) asks for, or fails with the reason why it is
 * unavailable. For the GPU this creates the CUDA context, which takes a few tenths of a second: to
 * hide that time, call this on another thread while a volume loads. */
VXM_API vxm_status vxm_probe_device(const vxm_renderer_options *options, char *name,
                                    size_t name_size, vxm_report *report);

/* ---- Documents: several layers in one picture ------------------------------------------------ */

enum { VXM_MAX_LAYERS = 16, VXM_LIST_SIZE = 1024 };

/* How one volume looks. docs/layers.md defines the fields. */
typedef struct vxm_layer {
    size_t struct_size;
    vxm_transfer transfer; /* these four are as in vxm_scene */
    double range[2];
    double iso;
    bool log_scale;

    bool visible;
    bool mask_out;     /* show what is outside the mask, instead of what is inside */
    vxm_choice labels; /* whether to read it as a label map */
    vxm_choice lit;    /* whether the view's shading applies, or it only glows */
    double density;    /* a factor on the extinction, or VXM_AUTO */

    /* Empty text is automatic, or none. */
    char name[64];
    char channels[VXM_LIST_SIZE];     /* "all" or "0,2": reading makes a layer of each */
    char color[VXM_LIST_SIZE];        /* of a ramp from black; one for each of those channels */
    char show[VXM_LIST_SIZE];         /* the labels that show, as ids or names: "5,7-9,liver" */
    char label_colors[VXM_PATH_SIZE]; /* a file with a table of names and colours */
    char mask[VXM_PATH_SIZE];         /* a file with a label map */
    char mask_labels[VXM_LIST_SIZE];  /* those of its labels that count */

    double face_range[2]; /* these four are as in vxm_scene */
    double noise_floor;
    char color_bar_title[64];
    vxm_look look;
    char unused[4];

    double roughness, gloss;          /* as in vxm_scene */
    char label_finish[VXM_LIST_SIZE]; /* those two for some labels: "liver,5-7:0.2:1/rib*:0.6:0" */
} vxm_layer;

/* One label of a layer. */
typedef struct vxm_label {
    int64_t id;
    const char *name; /* never NULL; valid until the document next changes */
    double color[3];
    double opacity; /* over one unit of length */
    bool visible;
} vxm_label;

/* Layers and a view: what a scene file holds. It serves one thread at a time. */
typedef struct vxm_document vxm_document;

VXM_API vxm_status vxm_document_create(vxm_document **document, vxm_report *report);
VXM_API void vxm_document_destroy(vxm_document *document);

/* The copy shares the voxels, so it costs only the settings, and may go to another thread. */
VXM_API vxm_status vxm_document_copy(const vxm_document *from, vxm_document **copy,
                                     vxm_report *report);

/* Adds a layer. A file is not opened before vxm_document_read. `options` may be NULL. */
VXM_API vxm_status vxm_document_add_file(vxm_document *document, const char *path,
                                         const vxm_read_options *options, vxm_report *report);
VXM_API vxm_status vxm_document_add_volume(vxm_document *document, const vxm_volume *volume,
                                           const char *name, vxm_report *report);

/* Gives a layer another file, or if `volume` is not NULL, that volume under the name `path`. It
 * keeps the layer's settings. */
VXM_API vxm_status vxm_document_replace(vxm_document *document, int layer, const char *path,
                                        const vxm_volume *volume, vxm_report *report);
VXM_API void vxm_document_remove(vxm_document *document, int layer);
VXM_API int vxm_document_layer_count(const vxm_document *document);

/* Sets a reading, layer or view setting from text. A view setting takes no notice of `layer`. */
VXM_API vxm_status vxm_document_set(vxm_document *document, int layer, const char *name,
                                    const char *text, vxm_report *report);

/* The structs themselves, valid until a layer is added, removed or read. Of the view, the transfer
 * function, `range`, `log_scale` and `iso` play no part. */
VXM_API vxm_scene *vxm_document_view(vxm_document *document);
VXM_API vxm_layer *vxm_document_layer(vxm_document *document, int layer);
VXM_API vxm_read_options *vxm_document_source(vxm_document *document, int layer);
VXM_API const char *vxm_document_path(const vxm_document *document, int layer);

/* The layer's `name`, or else, once it is read, that of its channel or its file. */
VXM_API const char *vxm_document_name(const vxm_document *document, int layer);

/* From here on, reading makes a layer of every channel of a file that is left automatic, and adds
 * its label maps, as the viewer does. */
VXM_API void vxm_document_open_all_channels(vxm_document *document);

/* Reads the volumes, masks and tables that are new or have changed, and no others. */
VXM_API vxm_status vxm_document_read(vxm_document *document, vxm_report *report);

/* NULL until the layer is read. */
VXM_API const vxm_volume *vxm_document_volume(const vxm_document *document, int layer);

/* The labels that occur in a layer that has been read, by rising id. False past the last one. */
VXM_API bool vxm_document_label(const vxm_document *document, int layer, size_t index,
                                vxm_label *label);

/* Changes the label that has this one's id. */
VXM_API vxm_status vxm_document_set_label(vxm_document *document, int layer, const vxm_label *label,
                                          vxm_report *report);

/* As vxm_scene_resolve, or with `orbit` as vxm_scene_resolve_orbit. */
VXM_API vxm_status vxm_document_resolve(vxm_document *document, bool orbit, vxm_report *report);

/* Gives each layer whose `level` is automatic the coarsest level of its pyramid that loses nothing
 * at the view's pixel size, and notes it. The document must be resolved, and stays so. Without this
 * call, each picture takes its own level of a large pyramid. */
VXM_API vxm_status vxm_document_choose_levels(vxm_document *document, vxm_report *report);

/* As vxm_scene_load, vxm_scene_save and vxm_image_attach_scene, for scenes of any version. */
VXM_API vxm_status vxm_document_load(const char *path, vxm_document **document, vxm_report *report);
VXM_API vxm_status vxm_document_save(const vxm_document *document, const char *path,
                                     vxm_report *report);
VXM_API vxm_status vxm_image_attach_document(vxm_image *image, const vxm_document *document,
                                             vxm_report *report);

/* As vxm_check_output, for every volume, mask and table of a document. */
VXM_API vxm_status vxm_document_check_output(const vxm_document *document, const char *path,
                                             vxm_report *report);

/* As vxm_render and vxm_time_frames, for a document that has been read. The renderer keeps the
 * voxels from one call to the next. Each of the timed frames has a view of its own. */
VXM_API vxm_status vxm_render_document(vxm_renderer *renderer, const vxm_document *document,
                                       vxm_image **image, vxm_report *report);
VXM_API vxm_status vxm_time_document(vxm_renderer *renderer, const vxm_document *document,
                                     const vxm_scene *const *views, int count, double *seconds,
                                     vxm_report *report);

/* vxm_render_document for a GPU renderer, into `size` bytes of CUDA memory on its device, laid out
 * as in vxm_image_pixels. It waits for the legacy default stream first, and the pixels are complete
 * when it returns. Only a picture with an overlay, which the host draws, leaves the GPU. */
VXM_API vxm_status vxm_render_document_on_gpu(vxm_renderer *renderer, const vxm_document *document,
                                              void *pixels, size_t size, vxm_report *report);

/* As vxm_scene_pick, with the voxel and the value of one layer. Where that layer does not reach,
 * the value is NaN. For a paged volume, each call first makes a reduced copy to pick in. */
VXM_API vxm_status vxm_document_pick(const vxm_document *document, int layer, int x, int y,
                                     vxm_hit *hit, vxm_report *report);

/* Picks every pixel, on the CPU. Each of `count` depths, in rows from the top, gets the distance
 * along the line of sight from the eye, or if that is infinitely far, from the target; or NaN. */
VXM_API vxm_status vxm_document_depths(const vxm_document *document, float *depths, size_t count,
                                       vxm_report *report);

/* ---- Measurements and annotations ------------------------------------------------------------ */

enum { VXM_MAX_ANNOTATIONS = 256 };

typedef enum vxm_shape {
    VXM_DISTANCE, /* between two points */
    VXM_ANGLE,    /* at the second of three points */
    VXM_SPHERE,   /* round one point */
    VXM_BOX,      /* between two corners, with its edges along the first layer's index axes */
    VXM_TEXT,     /* with a leader to one point */
} vxm_shape;

/* What the points of an annotation count in. Resolving a document turns all into the first. */
typedef enum vxm_coordinates {
    VXM_IN_WORLD,  /* in the unit of the first layer that has one */
    VXM_IN_VOXELS, /* the first layer's indices, at its finest level */
    VXM_IN_BOX,    /* shares of the first layer's box, from 0 to 1 along its index axes */
} vxm_coordinates;

/* A measurement or a text, which a document saves and its pictures show. */
typedef struct vxm_annotation {
    size_t struct_size;
    vxm_shape shape;
    vxm_coordinates coordinates;
    double points[3][3]; /* as many as its shape has */
    double radius;       /* of a sphere; always a length in the world */
    /* From its anchor to the middle of its caption, rightward and downward, as shares of the
     * image's shorter side. With VXM_AUTO, the caption finds a free place. */
    double offset[2];
    double color[3]; /* or VXM_AUTO */
    bool visible;
    char text[255]; /* the text, or a measurement's name; UTF-8, and a newline starts a line */
} vxm_annotation;

static inline vxm_annotation vxm_default_annotation(void) {
    vxm_annotation annotation;
    vxm_fill_defaults(VXM_GROUP_ANNOTATION, &annotation, sizeof annotation);
    return annotation;
}

VXM_API int vxm_document_annotation_count(const vxm_document *document);

/* Into a struct from vxm_default_annotation. False past the last one. */
VXM_API bool vxm_document_annotation(const vxm_document *document, int index,
                                     vxm_annotation *annotation);

/* Replaces one, or adds one if `index` is their count. vxm_document_set adds one from the text of
 * a flag: "distance", "angle", "sphere", "box" or "text". */
VXM_API vxm_status vxm_document_set_annotation(vxm_document *document, int index,
                                               const vxm_annotation *annotation,
                                               vxm_report *report);
VXM_API void vxm_document_remove_annotation(vxm_document *document, int index);

/* What has no meaning for a shape is NaN. The caller sets `struct_size`. */
typedef struct vxm_measurement {
    size_t struct_size;
    char unit[16]; /* of lengths, such as "mm"; empty if unknown */
    double length; /* of a distance */
    double angle;  /* in degrees, from 0 to 180; NaN if an arm has no length */
    double volume; /* of a sphere or a box itself, in that unit cubed */
    /* Of a layer's finite voxels whose centres lie in a sphere or a box. Cuts and masks play no
     * part. The deviation divides by one less than their count. Only a scalar layer has values. */
    double mean, deviation, min, max;
    uint64_t voxels;
    bool is_estimate; /* those are the voxels of a coarse level, or of a reduced copy */
    char unused[7];
} vxm_measurement;

/* Measures an annotation of a document that has been read, on one of its layers. Of a paged volume
 * it reads only the region. Copies of a document share the latest results. */
VXM_API vxm_status vxm_document_measure(const vxm_document *document, int index, int layer,
                                        vxm_measurement *measurement, vxm_report *report);

/* How large one label is. */
typedef struct vxm_label_size {
    uint64_t voxels;
    double volume; /* in the unit of the layer's own file, cubed */
} vxm_label_size;

/* For the first `count` labels that vxm_document_label gives, in one pass over the voxels. */
VXM_API vxm_status vxm_document_measure_labels(const vxm_document *document, int layer,
                                               vxm_label_size *sizes, size_t count,
                                               vxm_report *report);

/* Writes every annotation, and every label of every layer, as CSV. docs/figures.md has
 * the columns. The members of a team all call it, and rank 0 writes. */
VXM_API vxm_status vxm_document_write_measurements(const vxm_document *document, const char *path,
                                                   vxm_report *report);

/* ---- Films ----------------------------------------------------------------------------------- */

/* Adds a keyframe: the view, the looks and the frames that `key` has now. It must show the same
 * files as the document, read in the same way. A scene file keeps a document's keyframes. */
VXM_API vxm_status vxm_document_add_key(vxm_document *document, const vxm_document *key,
                                        vxm_report *report);

/* The same, in place of the keyframe at `index`. */
VXM_API vxm_status vxm_document_replace_key(vxm_document *document, int index,
                                            const vxm_document *key, vxm_report *report);

/* NULL past the last one. Valid until the keyframes change. It names its files without folders. */
VXM_API const vxm_document *vxm_document_key(const vxm_document *document, int index);
VXM_API void vxm_document_clear_keys(vxm_document *document);

/* A copy of the document with the settings of one of its keyframes, but at its own size. */
VXM_API vxm_status vxm_document_copy_at_key(const vxm_document *document, int index,
                                            vxm_document **copy, vxm_report *report);

enum { VXM_MAX_PICTURES = 100000 };

/* What moves in a film; docs/films.md tells how these combine. */
typedef struct vxm_film_options {
    size_t struct_size;
    /* The first and the last frame that time runs through. With a first of -1, time stands still or
     * follows the keyframes. A last of -1 is the end of the series. */
    int frames[2];
    double fps;     /* pictures a second; VXM_AUTO is what the keyframes were saved with, or 30 */
    double seconds; /* or VXM_AUTO */
    int turntable;  /* the count of pictures, over which the camera goes once round; or 0 */
    int keys;       /* 1 to pass through the document's keyframes, or 0 */
} vxm_film_options;

static inline vxm_film_options vxm_default_film_options(void) {
    const vxm_film_options options = {sizeof options, {-1, -1}, VXM_AUTO, VXM_AUTO, 0, 0};
    return options;
}

/* A document in motion. It serves one thread at a time. */
typedef struct vxm_film vxm_film;

/* Copies a document that has been read, and chooses what is automatic, once for the whole film. */
VXM_API vxm_status vxm_film_create(const vxm_document *document, const vxm_film_options *options,
                                   vxm_film **film, vxm_report *report);
VXM_API void vxm_film_destroy(vxm_film *film);

/* The count of its pictures. */
VXM_API int vxm_film_length(const vxm_film *film);

/* The document with what was chosen. Valid while the film lives. */
VXM_API const vxm_document *vxm_film_document(const vxm_film *film);

/* Reads what a picture shows, and gives its document, which is valid until the next call. The
 * frame that comes next is read meanwhile, so pictures are quickest in their order. */
VXM_API vxm_status vxm_film_seek(vxm_film *film, int picture, const vxm_document **document,
                                 vxm_report *report);

/* Renders every picture: through ffmpeg if `path` ends as a video's does, and otherwise as numbered
 * PNGs. A frame that cannot be read leaves an older film as it was. */
VXM_API vxm_status vxm_film_write(vxm_film *film, vxm_renderer *renderer, const char *path,
                                  vxm_report *report);

/* As vxm_document_write_measurements, with the regions and the labels of each frame that shows. */
VXM_API vxm_status vxm_film_write_measurements(vxm_film *film, const char *path,
                                               vxm_report *report);

/* The name of one numbered PNG: out.png becomes out_000.png, and f%04d.png becomes f0000.png. If
 * each picture is one frame, it has that frame's number. `film` may be NULL, for the first name. */
VXM_API void vxm_film_picture_path(const vxm_film *film, const char *path, int picture,
                                   char numbered[VXM_PATH_SIZE]);

/* Whether `path` ends with .mp4, .mov, .mkv, .webm or .gif. */
VXM_API bool vxm_is_video_path(const char *path);

/* Fails unless ffmpeg can encode such a video. */
VXM_API vxm_status vxm_check_video(const char *path, vxm_report *report);

/* ---- The settings table ---------------------------------------------------------------------- */

/* The C type of a setting's field. */
typedef enum vxm_kind {
    VXM_KIND_SWITCH,   /* bool */
    VXM_KIND_CHOICE,   /* an enum, whose values index `choices` */
    VXM_KIND_INTEGER,  /* int[count]; automatic is 0 */
    VXM_KIND_NUMBER,   /* double[count]; automatic is VXM_AUTO */
    VXM_KIND_BYTES,    /* int64_t, a count of bytes or of anything else; automatic is -1 */
    VXM_KIND_COLOR,    /* double[4] */
    VXM_KIND_TRANSFER, /* vxm_transfer */
    VXM_KIND_PLANES,   /* vxm_clip_planes */
    VXM_KIND_TEXT,     /* char[count], with its terminator; automatic is empty */
    VXM_KIND_SHAPE,    /* a whole vxm_annotation */
} vxm_kind;

/* A field of a parameter struct, described for flags, help texts, files and controls. The library
 * owns it, and later releases add fields at its end. */
typedef struct vxm_setting {
    const char *name;    /* the flag, less its dashes */
    const char *section; /* a heading that neighbouring settings share */
    const char *hint;    /* the form of a value, such as "WxH"; NULL for a switch or a choice */
    const char *help;
    const char *default_text; /* a setting can be automatic if this is "auto" */
    vxm_group group;
    vxm_kind kind;
    size_t offset; /* in the group's struct */
    int count;
    double min, max;
    const char *const *choices; /* ends with NULL; of a text, the names that it takes, if any */
} vxm_setting;

/* NULL past the last one. */
VXM_API const vxm_setting *vxm_setting_at(size_t index);

/* NULL if there is none of that name. */
VXM_API const vxm_setting *vxm_setting_find(const char *name);

/* The settings of VXM_GROUP_LAYER, which those two never give. */
VXM_API const vxm_setting *vxm_layer_setting_at(size_t index);
VXM_API const vxm_setting *vxm_layer_setting_find(const char *name);

/* The flags that each add an annotation, and so may be given again and again. */
VXM_API const vxm_setting *vxm_annotation_setting_at(size_t index);
VXM_API const vxm_setting *vxm_annotation_setting_find(const char *name);

/* Sets the field in `parameters`, a struct of the setting's group, from text as a person types it.
 * The locale plays no part. A failure changes nothing. A Slicer file given to "tf" also sets the
 * scene's filter, shading and lighting. */
VXM_API vxm_status vxm_setting_parse(const vxm_setting *setting, void *parameters, const char *text,
                                     vxm_report *report);

/* Writes the field as text that parses back to exactly the same value. Like snprintf, it returns
 * the length of the whole text, and `text` may be NULL if `size` is 0. */
VXM_API size_t vxm_setting_format(const vxm_setting *setting, const void *parameters, char *text,
                                  size_t size);

#ifdef __cplusplus
}
#endif

#endif
