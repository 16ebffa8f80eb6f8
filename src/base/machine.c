#include "base/machine.h"

#include <limits.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"

enum { LINE_SIZE = 2 * PATH_MAX };

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static FILE *open_in(const char *folder, const char *name) {
    char path[LINE_SIZE];
    text_builder text = text_begin(path, sizeof path);
    text_append(&text, "%s/%s", folder, name);
    return fopen(path, "re");
}

/* The number in `column` after `key` at the start of a line of a kernel's file. It is `otherwise`
 * where there is none, or where the kernel says "no limit", with "max" or -1. */
static double kernel_figure(const char *folder, const char *name, const char *key, int column,
                            double otherwise) {
    FILE *file = open_in(folder, name);
    if (!file)
        return otherwise;
    char line[256];
    double figure = -1;
    while (figure < 0 && fgets(line, sizeof line, file)) {
        const char *cursor = line + strlen(key);
        for (int i = 0; i <= column && strncmp(line, key, strlen(key)) == 0; i++)
            if (!text_read_number(&cursor, &figure))
                figure = -1;
    }
    fclose(file);
    return figure < 0 ? otherwise : figure;
}

/* Whether a list such as "cpu,cpuacct" has `word`. */
static bool list_has(const char *list, const char *word) {
    const size_t length = strlen(word);
    for (const char *at = list; (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ',') && (at[length] == '\0' || at[length] == ','))
            return true;
    return false;
}

/* The process's group for a controller, from lines of "ID:CONTROLLERS:GROUP". Returns the version
 * of cgroups that it belongs to, or 0. On a machine with both, a controller of version 1 rules. */
static int find_group(const char *root, const char *controller, char group[PATH_MAX]) {
    FILE *file = open_in(root, "proc/self/cgroup");
    char line[LINE_SIZE], controllers[256];
    int version = 0;
    while (file && version != 1 && fgets(line, sizeof line, file)) {
        if (sscanf(line, "0::%4095[^\n]", group) == 1)
            version = 2;
        else if (sscanf(line, "%*d:%255[^:]", controllers) == 1 &&
                 list_has(controllers, controller))
            version = sscanf(line, "%*d:%*[^:]:%4095[^\n]", group) == 1;
    }
    if (file)
        fclose(file);
    return version;
}

/* The folder of that group. Returns the length of its mount point, or 0 if none shows it. A mount
 * may show only a subtree, as in a container with no cgroup namespace. */
static size_t find_folder(const char *root, const char *controller, char folder[LINE_SIZE]) {
    char group[PATH_MAX], line[LINE_SIZE], subtree[PATH_MAX], mount[PATH_MAX], type[16],
        options[256];
    const int version = find_group(root, controller, group);
    FILE *file = version ? open_in(root, "proc/self/mountinfo") : NULL;
    size_t mount_length = 0;
    while (file && fgets(line, sizeof line, file)) {
        const char *tail = strstr(line, " - ");
        if (!tail || sscanf(tail, " - %15s %*s %255s", type, options) != 2 ||
            strcmp(type, version == 1 ? "cgroup" : "cgroup2") != 0 ||
            (version == 1 && !list_has(options, controller)) ||
            sscanf(line, "%*s %*s %*s %4095s %4095s", subtree, mount) != 2)
            continue;
        const size_t shown = strcmp(subtree, "/") == 0 ? 0 : strlen(subtree);
        if (strncmp(group, subtree, shown) != 0 || (group[shown] != '/' && group[shown] != '\0'))
            continue;
        text_builder text = text_begin(folder, LINE_SIZE);
        text_append(&text, "%s%s", root, mount);
        mount_length = text.length;
        text_append(&text, "%s", group + shown);
    }
    if (file)
        fclose(file);
    return mount_length;
}

/* Slurm limits the job and runs the process in a task below it, so every ancestor counts. */
static double tightest_limit(const char *root, const char *controller,
                             double (*limit_of)(const char *folder)) {
    char folder[LINE_SIZE];
    const size_t mount_length = find_folder(root, controller, folder);
    double limit = INFINITY;
    while (mount_length > 0 && strlen(folder) >= mount_length) {
        limit = fmin(limit, limit_of(folder));
        *strrchr(folder, '/') = '\0';
    }
    return limit;
}

/* Here and below, version 2's files come first, then version 1's. */
static double cores_of(const char *folder) {
    return fmin(kernel_figure(folder, "cpu.max", "", 0, INFINITY) /
                    kernel_figure(folder, "cpu.max", "", 1, 1),
                kernel_figure(folder, "cpu.cfs_quota_us", "", 0, INFINITY) /
                    kernel_figure(folder, "cpu.cfs_period_us", "", 0, 1));
}

/* Cached files count as free, since the kernel drops them first. Past "high", it throttles. */
static double free_memory_of(const char *folder) {
    const double limit = fmin(fmin(kernel_figure(folder, "memory.max", "", 0, INFINITY),
                                   kernel_figure(folder, "memory.high", "", 0, INFINITY)),
                              kernel_figure(folder, "memory.limit_in_bytes", "", 0, INFINITY));
    if (limit > 0x1p62) /* version 1's "no limit" */
        return INFINITY;
    const double used = kernel_figure(folder, "memory.stat", "anon ", 0, 0) +
                        kernel_figure(folder, "memory.stat", "total_rss ", 0, 0) +
                        fmax(kernel_figure(folder, "memory.stat", "shmem ", 0, 0),
                             kernel_figure(folder, "memory.stat", "total_shmem ", 0, 0));
    return fmax(limit - used, 0);
}

double cgroup_cores(const char *root) {
    return tightest_limit(root, "cpu", cores_of);
}

double cgroup_free_memory(const char *root) {
    return tightest_limit(root, "memory", free_memory_of);
}

int machine_core_count(void) {
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (int)online : 1;
}

int usable_core_count(void) {
    static atomic_int quota; /* read once, as every frame asks */
    if (quota == 0)
        quota = (int)fmax(1, fmin(ceil(cgroup_cores("")), INT_MAX));
    cpu_set_t allowed;
    const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    return (int)fmin(known ? CPU_COUNT(&allowed) : machine_core_count(), quota);
}

double memory_available(void) {
    const double machine = 1024 * (kernel_figure("/proc", "meminfo", "MemAvailable:", 0, INFINITY) +
                                   kernel_figure("/proc", "meminfo", "SwapFree:", 0, 0));
    return fmin(machine, cgroup_free_memory(""));
}

double address_space_available(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return INFINITY;
    return fmax(
        (double)limit.rlim_cur - 1024 * kernel_figure("/proc/self", "status", "VmSize:", 0, 0), 0);
}
