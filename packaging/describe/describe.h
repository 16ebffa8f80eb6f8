/* The command line, described on standard output for man and for each shell. */
#pragma once

#include <stdio.h>

#include "cli/usage.h"

#define ABOUT_DEMO "a volume to try it on"

void describe_for_man(void);
void describe_for_bash(void);
void describe_for_zsh(void);
void describe_for_fish(void);

/* Pairs of a character and what stands for it end with a zero character. */
typedef struct {
    char character;
    const char *replacement;
} escape;

static inline void print_escaped(const char *text, const escape *escapes) {
    for (; *text; text++) {
        const escape *match = escapes;
        while (match->character && match->character != *text)
            match++;
        if (match->character)
            fputs(match->replacement, stdout);
        else
            putchar(*text);
    }
}

/* The words that a flag's value may be, each after a space. */
static inline void print_values(const command_flag *shown) {
    for (const char *const *choice = shown->choices; choice && *choice; choice++)
        printf(" %s", *choice);
    for (size_t i = 0; shown->takes_preset && vxm_preset_at(i); i++)
        printf(" %s", vxm_preset_at(i)->name);
}
