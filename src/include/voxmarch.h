/* voxmarch: volume rendering on NVIDIA GPUs and on CPUs.
 *
 *     file -> vxm_dataset -> vxm_volume -> vxm_renderer + vxm_scene -> vxm_image -> PNG
 *
 * Errors.   A function that can fail returns a vxm_status and explains itself in its vxm_report.
 *           It then leaves nothing to free. The library never prints, exits or handles a signal.
 * Threads.  A volume never changes, so any number of threads may share it. A renderer or an image
 *           serves one thread at a time. Outside its handles the library keeps only one pool of
 *           worker threads, which all calls share: see vxm_limit_threads.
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

/* `options` may be NULL. Its channel and frame are the ones that are described. */
VXM_API vxm_status vxm_dataset_open(const char *path, const vxm_read_options *options,
                                    vxm_dataset **dataset, vxm_report *report);

/* All but min, max and mean, which are NaN. Valid while the dataset lives. */
VXM_API const vxm_volume_info *vxm_dataset_describe(const vxm_dataset *dataset);

/* NULL past the last one. Valid while the dataset lives. */
VXM_API const vxm_channel *vxm_dataset_channel(const vxm_dataset *dataset, int channel);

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

/* Writes a file's chosen channel and frame as NRRD or raw, by the ending of `output`. */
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
} vxm_mode;
typedef enum vxm_shade { VXM_SHADE_NONE, VXM_SHADE_PHONG, VXM_SHADE_SOFT } vxm_shade;
typedef enum vxm_sampling { VXM_SAMPLING_POINT, VXM_SAMPLING_PREINTEGRATED } vxm_sampling;
typedef enum vxm_filter { VXM_FILTER_NEAREST, VXM_FILTER_LINEAR, VXM_FILTER_CUBIC } vxm_filter;
typedef enum vxm_axis { VXM_AXIS_X, VXM_AXIS_Y, VXM_AXIS_Z } vxm_axis;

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

enum { VXM_MAX_CLIP_PLANES = 6 };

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
 * setting that the file leaves out gets its default; `map`, `memory` and `team` stay as they are. A
 * failure changes neither. */
VXM_API vxm_status vxm_scene_load(const char *path, char *volume_path, size_t volume_path_size,
                                  vxm_read_options *options, vxm_scene *scene, vxm_report *report);

/* ---- Images ---------------------------------------------------------------------------------- */

typedef struct vxm_image vxm_image;

VXM_API int vxm_image_width(const vxm_image *image);
VXM_API int vxm_image_height(const vxm_image *image);

/* Rows from the top, with no gaps; four bytes a pixel: red, green, blue and straight alpha. */
VXM_API const uint8_t *vxm_image_pixels(const vxm_image *image);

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

/* The scene's scale bar, colour bar and axes alone, on a transparent image. */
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

enum { VXM_MAX_LAYERS = 16, VXM_PATH_SIZE = 4096, VXM_LIST_SIZE = 1024 };

typedef enum vxm_choice { VXM_CHOICE_AUTO, VXM_CHOICE_OFF, VXM_CHOICE_ON } vxm_choice;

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
    const char *const *choices; /* ends with NULL */
} vxm_setting;

/* NULL past the last one. */
VXM_API const vxm_setting *vxm_setting_at(size_t index);

/* NULL if there is none of that name. */
VXM_API const vxm_setting *vxm_setting_find(const char *name);

/* The settings of VXM_GROUP_LAYER, which those two never give. */
VXM_API const vxm_setting *vxm_layer_setting_at(size_t index);
VXM_API const vxm_setting *vxm_layer_setting_find(const char *name);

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
