#include "viewer/interruption.h"

#include <GLFW/glfw3.h>
#include <signal.h>
#include <stdatomic.h>

#include "cli/signals.h"
#include "viewer/base/thread.h"

static pthread_t watcher;
static atomic_bool came, stopping;

/* A handler may not call GLFW, so this thread takes the signals, and all others block them. */
static void *watch(void *unused) {
    const sigset_t signals = signals_to_stop();
    for (int number; sigwait(&signals, &number) == 0 && !stopping;) {
        pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
        raise(number); /* for the programs' handler, which decides the exit status */
        pthread_sigmask(SIG_BLOCK, &signals, NULL);
        came = true;
        glfwPostEmptyEvent();
    }
    return unused;
}

vxm_status interruption_watch(vxm_report *report) {
    const sigset_t signals = signals_to_stop();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    return start_thread(&watcher, watch, NULL, report);
}

void interruption_stop_watching(void) {
    const sigset_t signals = signals_to_stop();
    stopping = true;
    pthread_kill(watcher, SIGINT);
    pthread_join(watcher, NULL);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

bool interruption_came(void) {
    return came;
}
