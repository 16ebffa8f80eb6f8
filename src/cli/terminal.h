/* How a program talks to its user: notes, a progress bar, errors, signals and the exit status. */
#pragma once

#include "voxmarch.h"

/* A report that prints to standard error, and that cancels the work on Ctrl-C. */
vxm_report terminal_report(void);

/* Call it before printing a result. */
void terminal_erase_progress(void);

/* Stops notes and progress from being printed. */
void terminal_silence(void);

/* Ctrl-C and SIGTERM then cancel instead of killing, and a mapped file that shrinks gets a message.
 */
void terminal_catch_signals(void);

/* Sets the report's message and returns `status`. */
vxm_status fail(vxm_report *report, vxm_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Prints a failure's message, and returns the exit status: 0 done, 1 failed, 2 wrong usage. */
int terminal_finish(vxm_status status, const vxm_report *report);

/* Returns from the calling function unless `call` succeeds. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const vxm_status tried = (call);                                                           \
        if (tried != VXM_OK)                                                                       \
            return tried;                                                                          \
    } while (0)
