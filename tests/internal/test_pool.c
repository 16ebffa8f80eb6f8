/* The one pool of threads. */
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/pool.h"
#include "support.h"

enum { JOBS = 24 };

typedef struct {
    atomic_int runs[JOBS], at_work, crowded;
    int limit; /* of the jobs at work at once */
} tally;

static void count_job(void *context, size_t index) {
    tally *counts = context;
    counts->crowded += ++counts->at_work > counts->limit;
    usleep(200);
    counts->runs[index]++;
    counts->at_work--;
}

static bool each_ran(const tally *counts, int times) {
    for (int i = 0; i < JOBS; i++)
        if (counts->runs[i] != times)
            return false;
    return counts->crowded == 0;
}

static void the_limit_bounds_every_run(void **unused) {
    (void)unused;
    tally wide = {.limit = 6}, narrow = {.limit = 2}, alone = {.limit = 1};
    assert_int_equal(pool_run_on(6, JOBS, count_job, &wide, "", NULL), VXM_OK);
    vxm_limit_threads(2);
    assert_int_equal(pool_run_on(6, JOBS, count_job, &narrow, "", NULL), VXM_OK);
    vxm_limit_threads(1);
    assert_int_equal(pool_run(JOBS, count_job, &alone, "", NULL), VXM_OK);
    vxm_limit_threads(0);
    assert_true(each_ran(&wide, 1) && each_ran(&narrow, 1) && each_ran(&alone, 1));
}

static void run_all(void *counts, size_t index) {
    (void)index;
    pool_run_on(4, JOBS, count_job, counts, "", NULL);
}

static void *run_nested(void *counts) {
    pool_run_on(4, 5, run_all, counts, "", NULL);
    return NULL;
}

static void jobs_and_other_threads_may_run_jobs(void **unused) {
    (void)unused;
    tally counts = {.limit = JOBS};
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, run_nested, &counts), 0);
    pool_task *task = pool_start(run_all, &counts);
    run_nested(&counts);
    pool_finish(task);
    pthread_join(other, NULL);
    assert_true(each_ran(&counts, 11));
}

static void a_forked_child_gets_workers_of_its_own(void **unused) {
    (void)unused;
#ifdef __SANITIZE_THREAD__
    skip(); /* it allows no new thread after such a fork */
#endif
    tally counts = {.limit = 4};
    run_all(&counts, 0);
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        run_all(&counts, 0);
        _exit(!each_ran(&counts, 2));
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_limit_bounds_every_run),
        cmocka_unit_test(jobs_and_other_threads_may_run_jobs),
        cmocka_unit_test(a_forked_child_gets_workers_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
