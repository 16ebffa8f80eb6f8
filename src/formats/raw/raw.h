/* Bare voxels, in one file or in a folder of slices. */
#pragma once

#include "formats/files.h"
#include "formats/format.h"

/* Opens files that each hold one slice, or as many as the others. They come with z fastest, then
 * the channel, then the frame. */
vxm_status raw_open_slices(const read_request *request, const file_list *files, int channels,
                           int frames, vxm_dataset *dataset);

/* ---- For trying shapes by eye; `path` is a file or a folder ---- */

typedef struct {
    uint64_t file_bytes; /* of one file; 0 if it is compressed */
    size_t file_count;
} raw_extent;

vxm_status raw_measure(const char *path, raw_extent *extent, vxm_report *report);

/* The bytes of slice `z` under a shape that need not fit. Those past the end stay as they are. */
vxm_status raw_peek_slice(const char *path, const vxm_raw_shape *shape, int z, void *bytes,
                          vxm_report *report);

/* ---- What names say, as in "skull_256x256x128_uint16.raw" ---- */

/* Zero or automatic where the name is silent. */
typedef struct {
    int64_t dims[3];
    vxm_type type;
    vxm_endian endian;
} raw_shape;

raw_shape raw_shape_from_name(const char *path);

/* The folder's name comes before the slice's, which gives two sizes as in "slice7_512x512.raw". */
raw_shape raw_shape_from_slice_name(const char *folder, const char *slice);

/* The header beside a raw file that describes it; `found` is empty if there is none. With
 * `any_name`, every header in the folder is asked. */
vxm_status find_sidecar(const char *path, bool any_name, char found[PATH_MAX], vxm_report *report);

/* ---- What is not raw. Each fails with the format's name and a way to convert it ---- */

/* Enough of a file's start for every signature. */
enum { FOREIGN_HEAD_SIZE = 36 << 10 };

/* By a signature in `head`, the file's first `size` bytes once decompressed. */
vxm_status foreign_refuse_signature(const uint8_t *head, size_t size, vxm_report *report);

/* The same, but also by the name's ending, and if it is text. */
vxm_status foreign_refuse_file(const char *path, const uint8_t *head, size_t size,
                               vxm_report *report);

/* A store of chunks, by its metadata. The folder is not listed. */
vxm_status foreign_refuse_folder(const char *path, vxm_report *report);

/* ---- Guessing a shape from the bytes ---- */

/* Words of 8 bytes from the middle of a file, counted from its end, as a header may be of any size.
 * Of a folder, the same piece of several files in a row. */
typedef struct {
    buffer bytes;
    size_t piece_size;
    uint64_t file_length;
    bool is_slice; /* the file is one of many, so it may well have a depth of 1 */
} raw_sample;

/* Fills in what `shape` leaves automatic of its type and byte order. */
void guess_type(const raw_sample *sample, vxm_raw_shape *shape);

enum { MAX_GUESSES = 16, LONGEST_HEADER = 1 << 16 };

typedef struct {
    int count;
    bool clear; /* the first is much likelier than any other */
    vxm_raw_shape shapes[MAX_GUESSES];
} raw_guesses;

/* Every guess keeps what `known` gives; its offset is -1 if it gives none. The sample is left in
 * this machine's byte order. */
vxm_status guess_shapes(raw_sample *sample, vxm_raw_shape known, raw_guesses *guesses,
                        vxm_report *report);

/* Spreads the numbers 0, 1, 2 and so on evenly, but with no period, over those below `count`. */
static inline size_t scattered(size_t number, size_t count) {
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return (size_t)((double)(number * golden_ratio >> 11) * 0x1p-53 * (double)count);
}
