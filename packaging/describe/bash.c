#include "describe.h"

/* Bash makes a word of the = in --flag=value. */
static const char OPENING[] =
    "_voxmarch() {\n"
    "    local typed=$2 flag=${COMP_WORDS[COMP_CWORD - 1]} words='' files=''\n"
    "    [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}\n"
    "    case $flag in\n";

static const char CLOSING[] =
    "        ;;\n"
    "    esac\n"
    "    mapfile -t COMPREPLY < <(compgen ${files:+-f} -W \"$words\" -- \"$typed\")\n"
    "    [[ -z $files ]] || compopt -o filenames 2>/dev/null\n"
    "}\n"
    "complete -F _voxmarch voxmarch\n";

static void print_case(const command_flag *shown) {
    printf("    --%s", shown->name);
    if (shown->letter)
        printf(" | -%c", shown->letter);
    printf(") files=%s words='", shown->takes_file ? "yes" : "''");
    print_values(shown);
    puts("' ;;");
}

void describe_for_bash(void) {
    fputs(OPENING, stdout);
    command_flag each;
    for (size_t i = 0; flag_at(i, &each); i++)
        if (*each.form)
            print_case(&each);
    fputs("    *)\n        files=yes\n        ((COMP_CWORD == 1)) && words='demo", stdout);
    for (const command_form *form = COMMANDS; form->word; form++)
        if (*form->word)
            printf(" %s", form->word);
    fputs("'\n        [[ $typed == -* ]] && files='' words='", stdout);
    for (size_t i = 0; flag_at(i, &each); i++)
        printf(" --%s%s", each.on_by_default ? "no-" : "", each.name);
    printf("'\n%s", CLOSING);
}
