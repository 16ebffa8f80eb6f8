#include "volume/chunks.h"

#include "base/pool.h"

typedef struct {
    size_t voxels;
    chunk_job *job;
    void *context;
} chunk_pass;

static void run_chunk(void *context, size_t index) {
    const chunk_pass *pass = context;
    const size_t first = index * CHUNK_VOXELS;
    pass->job(pass->context,
              (voxel_chunk){index, first, min_size(CHUNK_VOXELS, pass->voxels - first)});
}

vxm_status for_each_chunk(size_t voxels, chunk_job *job, void *context, const char *stage,
                          vxm_report *report) {
    chunk_pass pass = {voxels, job, context};
    return pool_run(chunk_count(voxels), run_chunk, &pass, stage, report);
}
