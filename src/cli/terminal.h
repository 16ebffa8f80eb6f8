/* How a program talks to its user: notes, a progress bar, errors, signals and the exit status. */
#pragma once

#include <signal.h>

#include "base/report.h"

/* Call it first. It keeps any closed standard stream's number from going to a file, and catches
 * signals. The report prints to standard error, and cancels the work if a signal asks. */
vxm_report terminal_begin(void);
vxm_report terminal_report(void);
void signals_catch(void);

/* Ctrl-C, SIGTERM and, unless under nohup, SIGHUP. */
sigset_t signals_to_stop(void);

/* Call it before printing a result. */
void terminal_erase_progress(void);

/* Stops notes and progress from being printed. */
void terminal_silence(void);

/* Sets the report's message and returns `status`. */
vxm_status fail(vxm_report *report, vxm_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
vxm_status fail_out_of_memory(vxm_report *report);

/* Prints a failure's message, and returns the exit status: 0 done, 1 failed, 2 wrong usage. */
int terminal_finish(vxm_status status, const vxm_report *report);
