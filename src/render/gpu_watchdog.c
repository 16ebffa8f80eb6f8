#include "render/gpu_watchdog.h"

#include "base/machine.h"
#include "base/numbers.h"

/* A multiprocessor takes a quarter of a second for these if every fetch misses its caches. */
static const double FETCHES_PER_MULTIPROCESSOR = 64e6;
/* One thread's fetches wait for each other, so no smaller launch would end sooner. */
static const double MOST_FETCHES_PER_THREAD = 2e6, THREADS_PER_MULTIPROCESSOR = 128;
static const double LAUNCH_SECONDS = 0.1;

vxm_status watchdog_find(gpu_watchdog *watchdog, int device, vxm_report *report) {
    TRY_CUDA(cudaDeviceGetAttribute(&watchdog->is_watched, cudaDevAttrKernelExecTimeout, device));
    TRY_CUDA(
        cudaDeviceGetAttribute(&watchdog->multiprocessors, cudaDevAttrMultiProcessorCount, device));
    return VXM_OK;
}

/* Parts are sized for the worst case. Measured time only shrinks them, since a quick part, such as
 * a band of background, says nothing of the next. */
vxm_status watchdog_launch(const gpu_watchdog *watchdog, const divisible_work *work,
                           cudaStream_t stream, vxm_report *report) {
    if (watchdog->is_watched && work->fetches > MOST_FETCHES_PER_THREAD)
        return FAIL(
            report, VXM_ERROR_UNAVAILABLE,
            "the GPU drives a display, and one ray could outlast its watchdog; raise `step`, "
            "lower `bounces`, or use `backend=cpu`");
    const double items_per_thread = watchdog->multiprocessors / work->threads;
    const double fewest = fmax(1, THREADS_PER_MULTIPROCESSOR * items_per_thread);
    double most = watchdog->is_watched
                      ? FETCHES_PER_MULTIPROCESSOR / work->fetches * items_per_thread
                      : INFINITY;
    for (int first = 0, count; first < work->items; first += count) {
        count = (int)fmin(fmax(most, fewest), work->items - first);
        const double start = seconds_now();
        TRY(gpu_check(work->launch(work->job, first, &count, stream), "a launch", report));
        if (count == work->items)
            break;
        TRY_CUDA(cudaStreamSynchronize(stream));
        most *= fmin(1, LAUNCH_SECONDS / (seconds_now() - start));
        TRY(report_progress(report, work->stage, (double)(first + count) / work->items));
    }
    return VXM_OK;
}
