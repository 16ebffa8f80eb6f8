/* Finds the known word nearest to a mistyped one. */
#pragma once

/* The greatest distance that passes for a slip of the fingers, or for a shortened word. */
enum { SPELLING_SLIP = 2 };

typedef struct {
    const char *typed, *nearest;
    int distance;
} spelling_search;

spelling_search spelling_begin(const char *typed);
void spelling_consider(spelling_search *search, const char *known);
