/* The programs handle signals, since the library never does. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* From then on, a signal to stop only asks the work to end, and kills if it comes again. A mapped
 * input that shrinks gets a message, and a write past the limit on a file's size just fails. */
void signals_catch(void);

/* Ctrl-C, SIGTERM and, unless under nohup, SIGHUP. */
sigset_t signals_to_stop(void);

bool signals_ask_to_stop(void);

/* If a signal was deferred, dies of it, so that a calling script stops too. */
void signals_stop_if_asked(void);
