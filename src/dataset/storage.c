/* Where a volume's voxels are kept: in memory, in their own file, or in a temporary one. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/machine.h"
#include "base/numbers.h"
#include "base/output.h"
#include "base/pool.h"
#include "base/report.h"
#include "dataset/source.h"

memory_budget storage_budget(const vxm_dataset *volume, const vxm_read_options *options) {
    const double bytes = (double)dataset_volume_bytes(volume);
    const int members = options->team ? max_int(1, options->team->size) : 1;
    double memory = (double)options->memory;
    if (options->memory < 0) /* asking takes time, which a small volume need not spend */
        memory = bytes > 64 << 20 ? 0.8 * memory_available() / members : INFINITY;
    size_t strides[3];
    const bool transposed = dataset_is_transposed(volume, volume->info.dims, strides);
    const double needed = bytes * (transposed ? 2 : WITH_SKIP_MAPS);
    /* Doubles become floats in a second block, which costs addresses though hardly any memory. */
    const double addresses = needed + (volume->info.type == VXM_FLOAT64 ? bytes / 2 : 0);
    return (memory_budget){memory,
                           needed <= memory && addresses <= 0.8 * address_space_available()};
}

/* ---- In memory ------------------------------------------------------------------------------- */

typedef struct {
    const vxm_dataset *volume;
    box_bands bands;
    uint8_t *voxels;
} parallel_load;

static vxm_status load_band(void *context, void *scratch, size_t index, vxm_report *report) {
    (void)scratch;
    const parallel_load *load = context;
    const voxel_box band = band_at(&load->bands, index);
    const size_t offset =
        box_offset(load->bands.box, band) * vxm_type_size(load->volume->info.type);
    return dataset_read_box(load->volume, band, load->voxels + offset, report);
}

vxm_status storage_load(const vxm_dataset *volume, double memory, buffer *voxels,
                        vxm_report *report) {
    const voxel_box whole = whole_box(volume->info.dims);
    const array_box in_file = dataset_array_box(volume, whole);
    const size_t size = vxm_type_size(volume->info.type);
    const bool swaps = volume->swapped && size > 1, random = dataset_has_random_access(volume);
    size_t strides[3];
    TRY(report_progress(report, "reading", 0));
    /* A mapping cannot be swapped in place. */
    if (!(swaps && random) && !dataset_is_transposed(volume, whole.size, strides))
        TRY(source_take(volume, &in_file, memory, voxels, report));
    if (voxels->bytes && swaps)
        swap_samples(voxels->bytes, size, voxel_count(whole.size));
    if (voxels->bytes)
        return VXM_OK;
    TRY(buffer_allocate(voxels, dataset_volume_bytes(volume), "the voxels", report));
    if (!random)
        return dataset_read_box(volume, whole, voxels->bytes, report);
    parallel_load load = {volume, bands_of(whole, (4 << 20) / size), voxels->bytes};
    return jobs_run(&(job_list){"reading", load.bands.count, &load, .run = load_band}, report);
}

/* ---- In a temporary file --------------------------------------------------------------------- */

/* The source of a volume whose slab has been decoded. Other slices come from the original. */
typedef struct {
    vxm_dataset original, copy;
    voxel_box slab;
} decoded_slab;

static vxm_status read_decoded(void *state, const vxm_dataset *volume, const array_box *box,
                               void *voxels, vxm_report *report) {
    const decoded_slab *decoded = state;
    const int first = decoded->slab.first[2], end = first + decoded->slab.size[2];
    const int last = (int)(box->first[2] + box->size[2]);
    voxel_box part = {{(int)box->first[0], (int)box->first[1]},
                      {(int)box->size[0], (int)box->size[1]}};
    uint8_t *target = voxels;
    for (int z = (int)box->first[2]; z < last; z += part.size[2]) {
        const bool inside = z >= first && z < end;
        part.first[2] = inside ? z - first : z;
        part.size[2] = min_int(last, inside ? end : z < first ? first : last) - z;
        TRY(dataset_read_box(inside ? &decoded->copy : &decoded->original, part, target, report));
        target += voxel_count(part.size) * vxm_type_size(volume->info.type);
    }
    return VXM_OK;
}

static void close_decoded(void *state) {
    decoded_slab *decoded = state;
    dataset_release(&decoded->original);
    dataset_release(&decoded->copy);
    free(decoded);
}

typedef struct {
    input_file file;
    char folder[PATH_MAX];
} temporary_file;

static vxm_status fail_to_write(const temporary_file *temporary, int cause, vxm_report *report) {
    return FAIL(report, VXM_ERROR_FILE,
                "it does not fit in memory, and a temporary file of %s cannot be made in %s: %s; "
                "raise `memory`, free some space, or name another folder in TMPDIR",
                text_of_bytes((double)temporary->file.size).chars, temporary->folder,
                strerror(cause));
}

/* It has no name, so it goes with the process. /tmp is often held in memory; /var/tmp is not. */
static vxm_status open_temporary(temporary_file *temporary, const char *beside,
                                 vxm_report *report) {
    text_builder folder = text_begin(temporary->folder, sizeof temporary->folder);
    const char *usual = getenv("TMPDIR");
    if (beside)
        text_append(&folder, "%.*s.", (int)(text_file_name(beside) - beside), beside);
    else
        text_append(&folder, "%s",
                    usual && *usual            ? usual
                    : access("/var/tmp", W_OK) ? "/tmp"
                                               : "/var/tmp");
    struct statvfs disk;
    if (statvfs(temporary->folder, &disk) == 0 && disk.f_blocks > 0 &&
        (double)disk.f_bavail * (double)disk.f_frsize < (double)temporary->file.size)
        return fail_to_write(temporary, ENOSPC, report);
    char path[PATH_MAX + 32];
    text_builder name = text_begin(path, sizeof path);
    text_append(&name, "%s/.voxmarch-XXXXXX", temporary->folder);
    temporary->file.descriptor = move_off_stdio(mkostemp(path, O_CLOEXEC));
    if (temporary->file.descriptor < 0)
        return fail_to_write(temporary, errno, report);
    unlink(path);
    return VXM_OK;
}

/* Pieces are cut across the file's slowest axis where that can be, so a stream is read once. Where
 * z is its fastest, they are rows of all slices, which are long runs in both files. */
static box_bands pieces_of(const vxm_dataset *volume, voxel_box slab, double memory) {
    const size_t size = vxm_type_size(volume->info.type);
    const size_t slice = (size_t)slab.size[0] * slab.size[1];
    size_t strides[3];
    const bool transposed = dataset_is_transposed(volume, slab.size, strides);
    const bool by_planes = volume->source->reader.ops->read_plane;
    const double wanted = transposed  ? INFINITY
                          : by_planes ? 4.0 * pool_threads(0) * (double)(slice * size)
                                      : 0;
    const size_t voxels = (size_t)clamp(fmin(wanted, memory / 4), 4 << 20, 1 << 30) / size;
    if (!transposed || strides[2] != 1)
        return bands_of(slab, (by_planes || transposed) && voxels < slice ? slice : voxels);
    const int rows = max_int(1, (int)min_size(voxels / slab.size[0] / slab.size[2], slab.size[1]));
    return (box_bands){slab, rows, slab.size[2], divide_up(slab.size[1], rows)};
}

static vxm_status write_piece(const temporary_file *temporary, voxel_box slab, voxel_box piece,
                              size_t voxel_size, const uint8_t *voxels, vxm_report *report) {
    const int runs = piece.size[1] == slab.size[1] ? 1 : piece.size[2];
    const size_t bytes = voxel_count(piece.size) / runs * voxel_size;
    for (int run = 0; run < runs; run++, piece.first[2]++, voxels += bytes) {
        const size_t start = box_offset(slab, piece) * voxel_size;
        for (ssize_t done = 0, written; (size_t)done < bytes; done += written)
            if ((written = pwrite(temporary->file.descriptor, voxels + done, bytes - done,
                                  (off_t)start + done)) < 0)
                return fail_to_write(temporary, errno, report);
    }
    return VXM_OK;
}

static vxm_status decode_into(const temporary_file *temporary, const vxm_dataset *volume,
                              voxel_box slab, double memory, vxm_report *report) {
    const box_bands pieces = pieces_of(volume, slab, memory);
    const size_t size = vxm_type_size(volume->info.type), count = pieces.count;
    buffer voxels = {0};
    vxm_status status =
        buffer_allocate(&voxels, voxel_count(band_at(&pieces, 0).size) * size, "decoding", report);
    for (size_t i = 0; i < count && status == VXM_OK; i++) {
        const voxel_box piece =
            band_at(&pieces, volume->source->reader.backward ? count - 1 - i : i);
        report_part part;
        vxm_report *inner = report_part_begin(&part, report, "decoding", (double)i / (double)count,
                                              (double)(i + 1) / (double)count);
        status = report_progress(inner, "", 0);
        if (status == VXM_OK)
            status = dataset_read_box(volume, piece, voxels.bytes, inner);
        if (report_part_end(&part, status) == VXM_OK)
            status = write_piece(temporary, slab, piece, size, voxels.bytes, report);
    }
    buffer_free(&voxels);
    return status;
}

/* Makes `plain` an array of x, y and z with a source of its own, like `volume` in all else. */
static vxm_status begin_plain(vxm_dataset *plain, const vxm_dataset *volume, const int dims[3],
                              vxm_report *report) {
    *plain = dataset_blank("");
    TRY(source_create(plain, volume->source->path, &volume->source->options, report));
    plain->slope = volume->slope;
    plain->intercept = volume->intercept;
    TRY(dataset_set_axes(plain, volume->info.type, "xyz", (int64_t[]){dims[0], dims[1], dims[2]},
                         report));
    plain->info = volume->info;
    return VXM_OK;
}

static vxm_status decode_slab(decoded_slab *decoded, double memory, const char *beside,
                              vxm_report *report) {
    const vxm_dataset *original = &decoded->original;
    TRY(begin_plain(&decoded->copy, original, decoded->slab.size, report));
    temporary_file temporary = {
        {-1, .size = voxel_count(decoded->slab.size) * vxm_type_size(original->info.type)},
        "memory"};
    /* A team's slab may well fit twice, here and in the renderer, and a node may have no disk. */
    if ((1 + WITH_SKIP_MAPS) * (double)temporary.file.size <= memory)
        temporary.file.descriptor = move_off_stdio(memfd_create("voxmarch", MFD_CLOEXEC));
    if (temporary.file.descriptor < 0)
        TRY(open_temporary(&temporary, beside, report));
    vxm_status status = decode_into(&temporary, original, decoded->slab, memory, report);
    if (status == VXM_OK)
        status = dataset_set_file(&decoded->copy, &temporary.file, 0, false, report);
    input_close(&temporary.file);
    return status;
}

vxm_status storage_page(vxm_dataset *volume, voxel_box slab, double memory, const char *beside,
                        vxm_report *report) {
    static const source_ops ops = {read_decoded, .random_access = true, .close = close_decoded};
    if (dataset_has_random_access(volume) || slab.size[2] == 0)
        return VXM_OK;
    decoded_slab *decoded = malloc(sizeof *decoded);
    if (!decoded)
        return FAIL_OUT_OF_MEMORY(report);
    /* Bricks reach past the slab by their margin, or by twice that if they are moved inward at the
     * volume's faces. Going back for more would restart a stream. */
    const int halo = volume->source->reader.ops->read_plane ? 4 : 16, slices = volume->info.dims[2];
    slab.size[2] = min_int(slab.size[2] + 2 * halo, slices);
    slab.first[2] = clamp_int(slab.first[2] - halo, 0, slices - slab.size[2]);
    *decoded = (decoded_slab){*volume, .slab = slab};
    const vxm_status status =
        begin_plain(volume, &decoded->original, decoded->original.info.dims, report);
    if (status != VXM_OK) {
        close_decoded(decoded);
        return status;
    }
    dataset_set_source(volume, (source_setup){&ops, .state = decoded});
    TRY(decode_slab(decoded, memory, beside, report));
    if (slab.size[2] == slices)
        dataset_release(&decoded->original);
    return VXM_OK;
}
