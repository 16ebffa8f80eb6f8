/* The limits of the process's own cgroup, in the layouts that real machines have. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/machine.h"
#include "support.h"

#define V2_MOUNT "30 23 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"

/* Writes a file, and the folders on the way to it. */
static void put(const char *root, const char *name, const char *text) {
    char path[512];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void systemd_limits_a_unit_and_its_slice(void **unused) {
    (void)unused;
    const char *root = "systemd";
    put(root, "proc/self/cgroup", "0::/user.slice/run r1.scope\n");
    put(root, "proc/self/mountinfo", "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n" V2_MOUNT);
    put(root, "sys/fs/cgroup/user.slice/cpu.max", "150000 100000\n");
    put(root, "sys/fs/cgroup/user.slice/memory.max", "max\n");
    put(root, "sys/fs/cgroup/user.slice/run r1.scope/cpu.max", "max 100000\n");
    put(root, "sys/fs/cgroup/user.slice/run r1.scope/memory.max", "9000\n");
    put(root, "sys/fs/cgroup/user.slice/run r1.scope/memory.high", "8000\n");
    put(root, "sys/fs/cgroup/user.slice/run r1.scope/memory.stat",
        "anon 1000\nfile 5000\nshmem 200\nanon_thp 7\n");
    assert_near(cgroup_cores(root), 1.5, 0);
    assert_near(cgroup_free_memory(root), 6800, 0);
}

static void slurm_limits_the_job_above_the_task(void **unused) {
    (void)unused;
    const char *root = "slurm";
    put(root, "proc/self/cgroup",
        "9:cpuset:/other\n5:memory:/slurm/job_7/task_0\n3:cpu,cpuacct:/slurm/job_7\n0::/init\n");
    put(root, "proc/self/mountinfo",
        "31 30 0:27 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
        "32 30 0:28 / /cg/cpu rw shared:9 - cgroup cgroup rw,cpu,cpuacct\n"
        "33 30 0:29 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n"
        "34 30 0:30 / /cg/memory rw - cgroup cgroup rw,memory\n");
    put(root, "cg/memory/slurm/job_7/task_0/memory.limit_in_bytes", "9223372036854771712\n");
    put(root, "cg/memory/slurm/job_7/memory.limit_in_bytes", "4000\n");
    put(root, "cg/memory/slurm/job_7/memory.stat", "rss 1\ntotal_cache 900\ntotal_rss 500\n");
    put(root, "cg/cpu/cpu.cfs_quota_us", "-1\n");
    put(root, "cg/cpu/cpu.cfs_period_us", "100000\n");
    put(root, "cg/cpu/slurm/job_7/cpu.cfs_quota_us", "200000\n");
    put(root, "cg/cpu/slurm/job_7/cpu.cfs_period_us", "50000\n");
    assert_near(cgroup_cores(root), 4, 0);
    assert_near(cgroup_free_memory(root), 3500, 0);
}

static void a_container_sees_only_its_own_group(void **unused) {
    (void)unused;
    put("subtree", "proc/self/cgroup", "4:memory:/docker/abc\n");
    put("subtree", "proc/self/mountinfo",
        "40 30 0:30 /docker/abc /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n"
        "41 30 0:30 /docker/ab /elsewhere ro - cgroup cgroup rw,memory\n");
    put("subtree", "sys/fs/cgroup/memory/memory.limit_in_bytes", "700\n");
    assert_near(cgroup_free_memory("subtree"), 700, 0);

    put("namespace", "proc/self/cgroup", "0::/\n");
    put("namespace", "proc/self/mountinfo", V2_MOUNT);
    put("namespace", "sys/fs/cgroup/memory.max", "600\n");
    assert_near(cgroup_free_memory("namespace"), 600, 0);
    assert_true(isinf(cgroup_cores("namespace")));
}

static void no_cgroup_is_no_limit(void **unused) {
    (void)unused;
    assert_true(isinf(cgroup_cores("nowhere")) && isinf(cgroup_free_memory("nowhere")));
}

int main(void) {
    enter_scratch_folder();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(systemd_limits_a_unit_and_its_slice),
        cmocka_unit_test(slurm_limits_the_job_above_the_task),
        cmocka_unit_test(a_container_sees_only_its_own_group),
        cmocka_unit_test(no_cgroup_is_no_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
