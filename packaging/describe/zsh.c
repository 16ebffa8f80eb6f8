#include "describe.h"

/* Within single quotes, and within a specification of _arguments. */
static const escape QUOTED[] = {{'\'', "'\\''"}, {':', "\\:"}, {'[', "\\["}, {']', "\\]"}, {0}};

static void print_flag(const command_flag *shown, const char *dashes, const char *name,
                       const char *glue) {
    printf("    '%s%s%s[", dashes, name, *shown->form ? glue : "");
    print_escaped(shown->help, QUOTED);
    putchar(']');
    if (*shown->form)
        printf(":%s:", shown->choices ? shown->name : shown->form);
    if (shown->choices || shown->takes_preset) {
        fputs(shown->takes_file ? "{_files; compadd" : "(", stdout);
        print_values(shown);
        putchar(shown->takes_file ? '}' : ')');
    } else if (*shown->form) {
        fputs(shown->takes_file ? "_files" : " ", stdout);
    }
    puts("' \\");
}

void describe_for_zsh(void) {
    printf("#compdef voxmarch\n\nlocal -a forms=(\n    'demo:%s'\n", ABOUT_DEMO);
    for (const command_form *form = COMMANDS; form->word; form++) {
        if (*form->word) {
            printf("    '%s:", form->word);
            print_escaped(form->help, QUOTED);
            puts("'");
        }
    }
    puts(")\n_arguments -S \\");
    command_flag each;
    for (size_t i = 0; flag_at(i, &each); i++) {
        print_flag(&each, each.on_by_default ? "--no-" : "--", each.name, "=");
        if (each.letter)
            print_flag(&each, "-", (char[]){each.letter, '\0'}, "");
    }
    puts("    '1: :{_describe command forms; _files}' \\\n    '*:file:_files'");
}
