#include "base/words.h"

#include <string.h>

#include "base/numbers.h"
#include "base/report.h"

enum { LONGEST_NUMBER = 64 };

static bool word_is_first(const char *word, const char *choices) {
    for (;; word++, choices++) {
        word += strspn(word, " \t_-");
        choices += strspn(choices, " _-");
        if (*choices == '|' || *choices == '\0')
            return *word == '\0' || *word == '#';
        if (lower_case(*word) != lower_case(*choices))
            return false;
    }
}

bool word_is_among(const char *word, const char *choices) {
    while (!word_is_first(word, choices)) {
        choices = strchr(choices, '|');
        if (!choices)
            return false;
        choices++;
    }
    return true;
}

bool next_word(const char **cursor, char *word, size_t size) {
    const char *start = *cursor + strspn(*cursor, " \t");
    const bool quoted = *start == '"';
    start += quoted;
    const size_t length = strcspn(start, quoted ? "\"" : " \t");
    word[0] = '\0';
    strncat(word, start, min_size(length, size - 1));
    *cursor = start + length + (quoted && start[length]);
    return quoted || length > 0;
}

static bool parse_separated(const char *text, const char *separators, int count, double *numbers) {
    for (int i = 0; i < count; i++) {
        text += strspn(text, separators);
        size_t length = strcspn(text, separators);
        char word[LONGEST_NUMBER] = "";
        if (length >= sizeof word)
            return false;
        strncat(word, text, length);
        text += length;
        char *comma = strchr(word, ',');
        if (comma && comma > word)
            *comma = comma[1] ? '.' : '\0';
        const char *cursor = word;
        if (!text_read_number(&cursor, &numbers[i]) || *cursor)
            return false;
    }
    text += strspn(text, separators);
    return *text == '\0' || *text == '#';
}

bool parse_numbers(const char *text, int count, double *numbers) {
    return parse_separated(text, " \t\r\n;", count, numbers) ||
           parse_separated(text, " \t\r\n,", count, numbers);
}

bool parse_integers(const char *text, int count, int64_t *integers) {
    double numbers[16];
    bool whole = count <= (int)COUNT_OF(numbers) && parse_separated(text, " \t,xX", count, numbers);
    for (int i = 0; i < count && whole; i++) {
        whole = fabs(numbers[i]) < 0x1p53 && numbers[i] == floor(numbers[i]);
        integers[i] = whole ? (int64_t)numbers[i] : 0;
    }
    return whole;
}
