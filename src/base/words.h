/* Words and numbers as people type them, read the same way in every locale. */
#pragma once

#include <strings.h>

#include "voxmarch.h"

#define DIGITS "0123456789"

static inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static inline int lower_case(char character) {
    return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : (unsigned char)character;
}

/* Whether `word` is one of `choices`, as in "gzip|gz". Case, blanks, '_' and '-' are ignored. */
bool word_is_among(const char *word, const char *choices);

/* Copies the next word, or quoted phrase, and moves past it. False if there is none. */
bool next_word(const char **cursor, char *word, size_t size);

/* Exactly `count` numbers. Where blanks alone separate that many, a comma is a decimal point. */
bool parse_numbers(const char *text, int count, double *numbers);

/* Exactly `count` whole numbers, at most 16, with blanks, commas or an x between. */
bool parse_integers(const char *text, int count, int64_t *integers);

/* The value of an attribute, whose name may be in any letter case, in expat's list of them. */
static inline const char *xml_attribute(const char **attributes, const char *name,
                                        const char *otherwise) {
    for (; *attributes; attributes += 2)
        if (strcasecmp(*attributes, name) == 0)
            return attributes[1];
    return otherwise;
}
