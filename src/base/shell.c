#include "base/shell.h"

#include <stdlib.h>
#include <string.h>

/* No shell gives these a meaning of its own. */
#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/"

/* The command line would take a name in backquotes for a setting's, and rewrite it. */
static bool survives_a_message(const char *word) {
    char *shown = strdup(word);
    if (shown)
        vxm_make_printable(shown);
    const bool same = shown && strcmp(shown, word) == 0;
    free(shown);
    return same && !strpbrk(word, "\n`");
}

/* A backslash stands outside the quotes, since fish gives it a meaning within them. */
static void append_quoted(text_builder *text, const char *word) {
    text_append(text, "'");
    for (; *word; word++)
        text_append(text, *word == '\'' || *word == '\\' ? "'\\%c'" : "%c", *word);
    text_append(text, "'");
}

/* Unlike $'\351', this works in dash and fish too. */
static void append_through_printf(text_builder *text, const char *word) {
    size_t end = strlen(word);
    while (end > 0 && word[end - 1] == '\n') /* $(...) would drop these */
        end--;
    text_append(text, "\"$(printf '");
    for (size_t i = 0; i < end; i++) {
        const bool plain = strchr(PLAIN, word[i]) && (i > 0 || word[i] != '-');
        text_append(text, plain ? "%c" : "\\%03o", (unsigned char)word[i]);
    }
    text_append(text, "')\"");
    if (word[end])
        append_quoted(text, word + end);
}

void shell_append_word(text_builder *text, const char *word) {
    if (*word && !word[strspn(word, PLAIN)])
        text_append(text, "%s", word);
    else if (survives_a_message(word))
        append_quoted(text, word);
    else
        append_through_printf(text, word);
}

shell_word shell_path(const char *path) {
    shell_word word;
    text_builder text = text_begin(word.chars, sizeof word.chars);
    text_append(&text, "%s", *path == '-' ? "./" : "");
    shell_append_word(&text, path);
    return word;
}
