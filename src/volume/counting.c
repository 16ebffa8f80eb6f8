/* The histogram of all of a volume's voxels. */
#include <string.h>

#include "base/report.h"
#include "volume/chunks.h"
#include "volume/paging.h"

enum { MOST_BINS = 4096 };

typedef struct {
    const vxm_volume *volume;
    double scale, bias; /* bin = level * scale + bias */
    int bins;
    uint64_t *counts;
} counting;

static void count_chunk(void *context, voxel_chunk chunk) {
    const counting *work = context;
    uint32_t counts[MOST_BINS] = {0};
    for (size_t done = 0; done < chunk.count; done += RUN_VOXELS) {
        const size_t run = min_size(RUN_VOXELS, chunk.count - done);
        double levels[RUN_VOXELS];
        volume_read_numbers(work->volume, chunk.first + done, run, levels);
        for (size_t i = 0, same; i < run; i += same) { /* backgrounds come in long stretches */
            for (same = 1; i + same < run && levels[i + same] == levels[i];)
                same++;
            const double bin = levels[i] * work->scale + work->bias;
            if (bin > -1e-3 && bin < work->bins + 1e-3)
                counts[min_int((int)bin, work->bins - 1)] += (uint32_t)same;
        }
    }
    volume_release(work->volume, chunk.first, chunk.count);
    for (int bin = 0; bin < work->bins; bin++)
        __atomic_fetch_add(&work->counts[bin], counts[bin], __ATOMIC_RELAXED);
}

vxm_status vxm_volume_histogram(const vxm_volume *volume, const double range[2], int bins,
                                uint64_t *counts, vxm_report *report) {
    if (bins < 1 || bins > MOST_BINS || !(range[0] < range[1]))
        return FAIL(report, VXM_ERROR_ARGUMENT, "a histogram needs a rising range and 1 to %d bins",
                    MOST_BINS);
    memset(counts, 0, (size_t)bins * sizeof *counts);
    const double per_value = bins / (range[1] - range[0]);
    counting work = {volume, volume->slope * per_value, (volume->intercept - range[0]) * per_value,
                     bins, counts};
    return for_each_chunk(voxel_count(volume->info.dims), count_chunk, &work, "counting", report);
}
