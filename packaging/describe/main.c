/* voxmarch_describe man|bash|zsh|fish */
#include <string.h>

#include "describe.h"

static const struct {
    const char *name;
    void (*describe)(void);
} KINDS[] = {{"man", describe_for_man},
             {"bash", describe_for_bash},
             {"zsh", describe_for_zsh},
             {"fish", describe_for_fish}};

int main(int count, char **words) {
    for (size_t i = 0; count == 2 && i < sizeof KINDS / sizeof *KINDS; i++) {
        if (strcmp(words[1], KINDS[i].name) == 0) {
            KINDS[i].describe();
            return fflush(stdout) == 0 ? 0 : 1;
        }
    }
    fputs("usage: voxmarch_describe man|bash|zsh|fish\n", stderr);
    return 2;
}
