#include <string.h>

#include "describe.h"

static const char DESCRIPTION[] =
    ".PP\n"
    "With no options, voxmarch chooses the colours and the view from the data.\n"
    "Results go to standard output; notes, progress and errors go to standard error.\n"
    "An output appears whole or not at all, and an input is never overwritten.\n"
    "After Ctrl\\-C, a kill or a full disk, an older output is as it was;\n"
    "of numbered frames, that holds for each.\n"
    "Only on a file system without nameless files, such as NFS, does a killed program leave\n"
    "a hidden\n.I .voxmarch\\-*.tmp\nbeside it.\n"
    ".PP\n"
    "The window is a program of its own,\n.BR voxmarch\\-viewer ,\n"
    "in which F1 lists the controls.\n"
    ".B voxmarch\\-mpi\ntakes the same options under\n.BR mpirun (1),\n"
    "and shares one volume among its ranks.\n";

static const char SEE_ALSO[] = ".SH SEE ALSO\n"
                               ".BR ffmpeg (1),\n.BR mpirun (1)\n"
                               ".PP\n"
                               "The full manual is in\n.I share/doc/voxmarch\n"
                               "under the installation's prefix, such as\n.IR /usr .\n";

/* Left as they are, these would be typeset as characters that a shell does not know. */
static const escape ROFF[] = {{'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}, {0}};

static void print_line(const char *before, const char *text, const char *after) {
    fputs(before, stdout);
    print_escaped(text, ROFF);
    puts(after);
}

static void print_flag(const command_flag *shown) {
    puts(".TP");
    if (shown->letter)
        printf("\\fB\\-%c\\fR, ", shown->letter);
    printf("\\fB\\-\\-%s", shown->on_by_default ? "\\fR[\\fBno\\-\\fR]\\fB" : "");
    print_escaped(shown->name, ROFF);
    print_line(*shown->form ? " \\fI" : "", shown->form, "\\fR");
    print_line("\\&", shown->help, "");
    if (shown->default_text)
        print_line("(default: ", shown->default_text, ")");
}

void describe_for_man(void) {
    puts(".\\\" -*- coding: UTF-8 -*-");
    printf(".TH VOXMARCH 1 \"\" \"voxmarch %s\"\n.nh\n.ad l\n", vxm_version());
    print_line(".SH NAME\nvoxmarch \\- ", PURPOSE, "\n.SH SYNOPSIS");
    for (const command_form *form = COMMANDS; form->word; form++) {
        print_line(".TP\n\\fBvoxmarch\\fR ", form->synopsis, "");
        print_line("", form->help, "");
    }
    print_line(".SH DESCRIPTION\n", ABOUT_FILE, "");
    print_line(".PP\n", ABOUT_LAYERS, "");
    printf("%s.SH OPTIONS\n", DESCRIPTION);
    const char *section = "";
    command_flag each;
    for (size_t i = 0; flag_at(i, &each); i++) {
        if (strcmp(section, each.section) != 0)
            print_line(".SS ", section = each.section, "");
        print_flag(&each);
    }
    puts(".SH PRESETS");
    for (size_t i = 0; vxm_preset_at(i); i++) {
        print_line(".TP\n.B ", vxm_preset_at(i)->name, "");
        print_line("\\&", vxm_preset_at(i)->description, "");
    }
    print_line(".SH EXIT STATUS\n", ABOUT_EXIT_STATUS, "\n.SH EXAMPLES\n.EX");
    for (const char *const *example = EXAMPLES; *example; example++)
        print_line("voxmarch ", *example, "");
    printf(".EE\n%s", SEE_ALSO);
}
