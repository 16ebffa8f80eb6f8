#include "cli/terminal.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t caught_signal;

static struct {
    bool silent, shown;
    double next_drawing;
} bar;

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void terminal_erase_progress(void) {
    if (bar.shown)
        fputs("\r\033[K", stderr);
    bar.shown = false;
}

static bool show_progress(void *user, const char *stage, double fraction) {
    (void)user;
    static const char full[] = "##############################";
    const int width = sizeof full - 1;
    if (!bar.silent && seconds_now() >= bar.next_drawing && isatty(STDERR_FILENO)) {
        fprintf(stderr, "\r%-14s [%-*.*s] %3.0f%%\033[K", stage, width, (int)(fraction * width),
                full, 100 * fraction);
        bar.shown = true;
        bar.next_drawing = seconds_now() + 0.1;
    }
    return !caught_signal;
}

static void show_note(void *user, const char *text) {
    (void)user;
    terminal_erase_progress();
    if (!bar.silent)
        fprintf(stderr, "voxmarch: %s\n", text);
}

vxm_report terminal_report(void) {
    bar.next_drawing = seconds_now() + 0.4; /* quick work needs no bar */
    return (vxm_report){.progress = show_progress, .note = show_note};
}

void terminal_silence(void) {
    bar.silent = true;
}

static void note_signal(int number) {
    caught_signal = number;
}

static void explain_bus_error(int number) {
    (void)number;
    static const char message[] = "voxmarch: the input file shrank or became unreadable while in "
                                  "use; try again once it is complete\n";
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(1);
}

void terminal_catch_signals(void) {
    /* A second Ctrl-C kills at once. */
    const struct sigaction cancel = {.sa_handler = note_signal, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGINT, &cancel, NULL);
    sigaction(SIGTERM, &cancel, NULL);
    signal(SIGBUS, explain_bus_error);
    signal(SIGXFSZ, SIG_IGN); /* the write then fails, with a message */
}

vxm_status fail(vxm_report *report, vxm_status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(report->message, sizeof report->message, format, values);
    va_end(values);
    vxm_make_printable(report->message);
    return status;
}

int terminal_finish(vxm_status status, const vxm_report *report) {
    terminal_erase_progress();
    if (status != VXM_OK)
        fprintf(stderr, "voxmarch: %s\n", report->message);
    if (caught_signal)
        raise(caught_signal); /* so that a calling script stops too */
    if (fflush(stdout) != 0) {
        fprintf(stderr, "voxmarch: cannot write to standard output: %s\n", strerror(errno));
        return 1;
    }
    return status == VXM_OK ? 0 : status == VXM_ERROR_ARGUMENT ? 2 : 1;
}
