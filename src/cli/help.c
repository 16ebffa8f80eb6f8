/* voxmarch --help */
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"

enum { INDENT = 28, LINE_WIDTH = 96 };

/* Goes on from `column`, and breaks lines between words. */
static int print_wrapped(int column, const char *text) {
    while (*text) {
        const int length = (int)strcspn(text, " ");
        if (column + 1 + length > LINE_WIDTH)
            column = printf("\n%*s", INDENT - 1, "") - 1;
        column += printf(" %.*s", length, text);
        text += length + (text[length] == ' ');
    }
    return column;
}

static void print_flag(const command_flag *shown) {
    const int column =
        printf("  --%s%s %s", shown->on_by_default ? "[no-]" : "", shown->name, shown->form);
    if (column >= INDENT)
        printf("\n%*s", INDENT - 1, "");
    else
        printf("%*s", INDENT - 1 - column, "");
    char remark[128] = "";
    if (shown->letter)
        snprintf(remark, sizeof remark, "(also -%c)", shown->letter);
    if (shown->default_text)
        snprintf(remark, sizeof remark, "[%s]", shown->default_text);
    print_wrapped(print_wrapped(INDENT - 1, shown->help), remark);
    putchar('\n');
}

void print_help(void) {
    printf("voxmarch %s.\n\nUsage\n", PURPOSE);
    for (const command_form *form = COMMANDS; form->word; form++)
        printf("  voxmarch %-28s%s\n", form->synopsis, form->help);
    printf("\n%s\n\nExamples\n", ABOUT_FILE);
    for (const char *const *example = EXAMPLES; *example; example++)
        printf("  voxmarch %s\n", *example);
    const char *section = "";
    command_flag each;
    for (size_t i = 0; flag_at(i, &each); i++) {
        if (strcmp(section, each.section) != 0)
            printf("\n%s\n", section = each.section);
        print_flag(&each);
    }
    printf("\nDefaults are in brackets. Exit status: %s\n", ABOUT_EXIT_STATUS);
}
