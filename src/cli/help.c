/* voxmarch --help, from the settings table. */
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"

enum { INDENT = 28, LINE_WIDTH = 96 };

static const char USAGE[] =
    "voxmarch renders a 3D scan or simulation, on an NVIDIA GPU or on the CPU.\n"
    "\n"
    "Usage\n"
    "  voxmarch FILE [options]              open the viewer\n"
    "  voxmarch FILE -o OUT.png [options]   render with no display\n"
    "  voxmarch info FILE [--json]          what the file holds\n"
    "  voxmarch convert FILE OUT            write it as OUT.nrrd or OUT.raw\n"
    "  voxmarch presets                     the built-in transfer functions\n"
    "  voxmarch bench FILE [--json]         time the benchmark's scenes\n"
    "  voxmarch devices                     what can render here, and why anything cannot\n"
    "\n"
    "FILE is NRRD, NIfTI, DICOM, MetaImage, TIFF, MRC, VTK, NumPy or raw, a folder of DICOM files\n"
    "or of slices, or the word demo.\n"
    "\n"
    "Examples\n"
    "  voxmarch demo\n"
    "  voxmarch head.nii.gz -o head.png\n"
    "  voxmarch dicom/ --tf ct-bone --shade soft --scale-bar --axes -o skull.png\n"
    "  voxmarch scan.raw --dims 512x512x300 --type int16 --spacing 0.5,0.5,1.25 -o scan.png\n"
    "  voxmarch demo --mode mip --azimuth 90 --elevation 0 --ortho -o side.png\n"
    "  voxmarch demo --tf '20000:#aa3300:0,50000:#ffeecc:0.8' --background white -o rope.png\n"
    "  voxmarch --scene rope.png --size 3840x2160 -o poster.png\n"
    "  voxmarch demo --turntable 360 -o spin.mp4\n"
    "  voxmarch convert dicom/ scan.nrrd\n";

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

static int print_flag(const char *prefix, const char *name, const char *hint, const char *help) {
    const int column = printf("  --%s%s %s", prefix, name, hint ? hint : "");
    if (column >= INDENT)
        printf("\n%*s", INDENT - 1, "");
    else
        printf("%*s", INDENT - 1 - column, "");
    return print_wrapped(INDENT - 1, help);
}

static void print_setting(const vxm_setting *setting) {
    char text[256] = "";
    for (size_t i = 0; setting->choices && setting->choices[i]; i++) {
        const size_t length = strlen(text);
        snprintf(text + length, sizeof text - length, "%s%s", i ? "|" : "", setting->choices[i]);
    }
    const bool is_switch = setting->kind == VXM_KIND_SWITCH;
    const bool on = is_switch && strcmp(setting->default_text, "on") == 0;
    const int column = print_flag(on ? "[no-]" : "", setting->name,
                                  setting->choices ? text : setting->hint, setting->help);
    snprintf(text, sizeof text, "[%s]", setting->default_text);
    if (on || !is_switch)
        print_wrapped(column, text);
    putchar('\n');
}

vxm_status run_help(const arguments *given, vxm_report *report) {
    (void)given, (void)report;
    fputs(USAGE, stdout);
    const char *section = "";
    for (size_t i = 0; vxm_setting_at(i); i++) {
        const vxm_setting *setting = vxm_setting_at(i);
        if (strcmp(section, setting->section) != 0)
            printf("\n%s\n", section = setting->section);
        print_setting(setting);
    }
    puts("\nProgram");
    for (const program_flag *flag = PROGRAM_FLAGS; flag->name; flag++) {
        print_flag("", flag->name, flag->hint, flag->help);
        putchar('\n');
    }
    puts("\nDefaults are in brackets. Exit status: 0 done, 1 bad input or a failure, 2 wrong "
         "usage.");
    return VXM_OK;
}
