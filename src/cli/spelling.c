#include "cli/spelling.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

enum { LONGEST = 32 };

static int least(int a, int b) {
    return a < b ? a : b;
}

/* Insertions, deletions, changes and swaps of neighbours. */
static int edit_distance(const char *typed, const char *known) {
    const int rows = (int)strnlen(typed, LONGEST), columns = (int)strnlen(known, LONGEST);
    int cost[LONGEST + 1][LONGEST + 1] = {{0}};
    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= columns; j++) {
            cost[i][j] = i + j;
            if (i == 0 || j == 0)
                continue;
            const int differs = tolower((unsigned char)typed[i - 1]) != known[j - 1];
            cost[i][j] =
                least(least(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differs);
            if (i > 1 && j > 1 && typed[i - 1] == known[j - 2] && typed[i - 2] == known[j - 1])
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

spelling_search spelling_begin(const char *typed) {
    return (spelling_search){typed, "", INT_MAX};
}

void spelling_consider(spelling_search *search, const char *known) {
    const size_t shared = (size_t)least((int)strlen(search->typed), (int)strlen(known));
    const int shortened = shared >= 2 && strncmp(search->typed, known, shared) == 0;
    const int distance =
        least(edit_distance(search->typed, known), shortened ? SPELLING_SLIP : INT_MAX);
    if (distance < search->distance) {
        search->distance = distance;
        search->nearest = known;
    }
}
