/* How a program talks to its user: notes, a progress bar, errors, signals and the exit status. */
#pragma once

#include <signal.h>

#include "base/report.h"

/* Call it first. It keeps any closed standard stream's number from going to a file, and catches
 * signals. The report prints to standard error, and cancels the work if a signal asks. */
vxm_report terminal_begin(void);

/* Ctrl-C, SIGTERM and, unless under nohup, SIGHUP. */
sigset_t signals_to_stop(void);

/* Call it before printing a result. */
void terminal_erase_progress(void);

/* Stops notes and progress from being printed. */
void terminal_silence(void);

/* Prints a failure's message, and returns the exit status: 0 done, 1 failed, 2 wrong usage. */
int terminal_finish(vxm_status status, const vxm_report *report);
