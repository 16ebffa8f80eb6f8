#include "describe.h"

static const escape QUOTED[] = {{'\'', "\\'"}, {'\\', "\\\\"}, {0}};

static void end_with_help(const char *help) {
    fputs(" -d '", stdout);
    print_escaped(help, QUOTED);
    puts("'");
}

static void print_first_word(const char *word, const char *help) {
    printf("complete -c voxmarch -n __fish_is_first_arg -a %s", word);
    end_with_help(help);
}

static void print_flag(const command_flag *shown) {
    printf("complete -c voxmarch -l %s%s", shown->on_by_default ? "no-" : "", shown->name);
    if (shown->letter)
        printf(" -s %c", shown->letter);
    if (*shown->form) {
        printf(" -r %s -a '", shown->takes_file ? "-F" : "-f");
        print_values(shown);
        putchar('\'');
    }
    end_with_help(shown->help);
}

void describe_for_fish(void) {
    print_first_word("demo", ABOUT_DEMO);
    for (const command_form *form = COMMANDS; form->word; form++)
        if (*form->word)
            print_first_word(form->word, form->help);
    command_flag each;
    for (size_t i = 0; flag_at(i, &each); i++)
        print_flag(&each);
}
