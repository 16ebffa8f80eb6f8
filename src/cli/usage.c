#include "cli/usage.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/numbers.h"

const char PURPOSE[] = "renders a 3D scan or simulation, on an NVIDIA GPU or on the CPU";

const char ABOUT_FILE[] =
    "FILE is NRRD, NIfTI, DICOM, TIFF, Zarr, N5, HDF5, Imaris, NetCDF, FITS, MetaImage, MRC, MGZ,\n"
    "VTK, NumPy or raw; a folder or a quoted pattern of slices or of numbered volumes; a .pvd; "
    "the\n"
    "URL of a Zarr store; a scene file or a PNG that voxmarch wrote; or the word demo.";

const char ABOUT_LAYERS[] =
    "Each FILE is a layer. The flags under Reading, Transfer function, Layers and Labels, and "
    "--iso,\n"
    "apply to the last FILE before them, or else to the first. Other flags may stand anywhere.";

const char ABOUT_EXIT_STATUS[] = "0 done, 1 bad input or a failure, 2 wrong usage.";

const command_form COMMANDS[] = {
    {COMMAND_RENDER, "", "FILE... [options]", "open the viewer"},
    {COMMAND_RENDER, "", "FILE... -o OUT.png [options]", "render with no display"},
    {COMMAND_SERVE, "serve", "serve FILE... [options]",
     "explore from a browser, with no display here"},
    {COMMAND_INFO, "info", "info FILE [--json]", "what the file holds"},
    {COMMAND_CONVERT, "convert", "convert FILE OUT",
     "write OUT.nrrd, .raw or .ome.zarr; - is standard output"},
    {COMMAND_PRESETS, "presets", "presets", "the built-in transfer functions"},
    {COMMAND_BENCH, "bench", "bench FILE [--json]", "time the benchmark's scenes"},
    {COMMAND_DEVICES, "devices", "devices", "what can render here, and why anything cannot"},
    {COMMAND_HELP, "help", "help", "every option, with examples"},
    {0},
};

const char *const EXAMPLES[] = {
    "demo",
    "head.nii.gz -o head.png",
    "dicom/ --tf ct-bone --shade soft --scale-bar --axes -o skull.png",
    "ct.nii.gz seg.nii.gz --show 5,7-9 --legend -o organs.png",
    "ct.nii.gz --tf ct-bone --layer pet.nii.gz --tf inferno -o fused.png",
    "cells.ome.tif --channels all --mode mip -o cells.png",
    "scan.raw --dims 512x512x300 --type int16 --spacing 0.5,0.5,1.25 -o scan.png",
    "demo --mode mip --azimuth 90 --elevation 0 --ortho -o side.png",
    "demo --tf '20000:#aa3300:0,50000:#ffeecc:0.8' --background white -o rope.png",
    "rope.png --size 3840x2160 -o poster.png",
    "ct.nii.gz --cutaway wedge --text '50%,50%,50%:Lesion' --width-mm 85 --dpi 300 -o fig.tif",
    "ct.nii.gz seg.nii.gz --sphere v120,96,40/5:ROI --measurements sizes.csv",
    "demo --turntable 360 -o spin.mp4",
    "heart.nii.gz --frames all --fps 20 --timestamp -o beat.mp4",
    "--keys far.json,near.png --seconds 5 -o flight.mp4",
    "serve ct.nii.gz seg.nii.gz --port 8765",
    "convert dicom/ scan.nrrd",
    "convert huge.tif huge.ome.zarr --memory 2G",
    NULL,
};

static const command_flag PROGRAM_FLAGS[FLAG_SETTING] = {
    [FLAG_FRAMES] = {"frames", "all|A-B",
                     .help = "render these time points, from 0: numbered PNGs, or with ffmpeg a "
                             "video if -o ends with .mp4, .mov, .mkv, .webm or .gif"},
    [FLAG_TURNTABLE] = {"turntable", "N",
                        .help = "render N pictures of a full turn, likewise; with --frames, time "
                                "runs meanwhile"},
    [FLAG_KEYS] = {"keys", "SCENES",
                   "render a film through saved scenes, as in a.json,b.png; flags and FILEs "
                   "override each",
                   .takes_file = true},
    [FLAG_SECONDS] = {"seconds", "S",
                      .help = "the film's length; unless given, 2 from each key to "
                              "the next, or one picture for each frame"},
    [FLAG_FPS] = {"fps", "N", "pictures a second", .default_text = "30"},
    [FLAG_PORT] = {"port", "N", "the port to serve on; 0 takes a free one", .default_text = "0"},
    [FLAG_LISTEN] = {"listen", "ADDRESS",
                     "the address to serve on; any other lets other machines connect, unencrypted",
                     .default_text = "127.0.0.1"},
    [FLAG_ROOT] = {"root", "FOLDER", "let the page open the files under this folder",
                   .takes_file = true},
    [FLAG_STDIO] = {"stdio",
                    .help = "serve on standard input and output instead, as for a notebook"},
    [FLAG_OUTPUT] = {"output", "OUT.png",
                     "render to this PNG or TIFF file, with no display; - is standard output",
                     .letter = 'o', .takes_file = true},
    [FLAG_LAYER] = {"layer", "FILE", "add a layer, as a further FILE does", .takes_file = true},
    [FLAG_SCENE] = {"scene", "SCENE",
                    "take the volumes and the settings from a scene file, or from a PNG that "
                    "voxmarch wrote; flags override it, and FILEs stand in for its own, in order",
                    .takes_file = true},
    [FLAG_SAVE_SCENE] =
        {"save-scene", "OUT.json",
         "write a scene file, which reproduces the picture exactly; - is standard output",
         .takes_file = true},
    [FLAG_MEASUREMENTS] = {"measurements", "OUT.csv",
                           "write the measurements, and the size of each label; with --frames, for "
                           "each frame; - is standard output",
                           .takes_file = true},
    [FLAG_JSON] = {"json", .help = "info, bench: print JSON"},
    [FLAG_QUICK] = {"quick", .help = "bench: leave out the comparison with --plain"},
    [FLAG_QUIET] = {"quiet", .help = "print no notes and no progress"},
    [FLAG_HELP] = {"help", .help = "print the help", .letter = 'h'},
    [FLAG_VERSION] = {"version", .help = "print the version"},
};

const vxm_setting *find_setting(const char *name) {
    const vxm_setting *setting = vxm_setting_find(name);
    setting = setting ? setting : vxm_layer_setting_find(name);
    return setting ? setting : vxm_annotation_setting_find(name);
}

bool is_switch(const vxm_setting *setting) {
    return setting->kind == VXM_KIND_SWITCH ||
           (setting->choices && strcmp(setting->choices[VXM_CHOICE_OFF], "off") == 0);
}

bool is_panorama(const char *environment) {
    for (const char *const *name = vxm_setting_find("environment")->choices; *name; name++)
        if (strcasecmp(*name, environment) == 0)
            return false;
    return *environment;
}

static command_flag flag_of(const vxm_setting *setting, bool negated) {
    const bool bare = is_switch(setting), on = bare && strcmp(setting->default_text, "on") == 0;
    const bool names_file = setting->hint && strstr(setting->hint, "FILE");
    command_flag made = {
        .help = negated ? "the opposite; with neither, it is automatic" : setting->help,
        .takes_file = setting->kind == VXM_KIND_TRANSFER || names_file,
        .takes_preset = setting->kind == VXM_KIND_TRANSFER,
        .on_by_default = on,
        .section = setting->section,
        .default_text =
            on || (!bare && setting->group != VXM_GROUP_ANNOTATION) ? setting->default_text : NULL,
        .choices = bare ? NULL : setting->choices,
        .role = FLAG_SETTING,
        .setting = setting};
    snprintf(made.name, sizeof made.name, "%s%s", negated ? "no-" : "", setting->name);
    snprintf(made.form, sizeof made.form, "%s", setting->hint ? setting->hint : "");
    for (const char *const *choice = made.choices; !setting->hint && choice && *choice; choice++) {
        const size_t length = strlen(made.form);
        snprintf(made.form + length, sizeof made.form - length, "%s%s", length ? "|" : "", *choice);
    }
    return made;
}

bool flag_at(size_t index, command_flag *found) {
    const vxm_setting *(*const tables[])(size_t) = {vxm_setting_at, vxm_layer_setting_at,
                                                    vxm_annotation_setting_at};
    for (size_t table = 0; table < COUNT_OF(tables); table++) {
        const vxm_setting *setting;
        for (size_t i = 0; (setting = tables[table](i)); i++) {
            if (setting != find_setting(setting->name))
                continue; /* a layer shares it with a scene */
            const size_t forms = 1 + (is_switch(setting) && setting->choices);
            if (index < forms) {
                *found = flag_of(setting, index == 1);
                return true;
            }
            index -= forms;
        }
    }
    if (index >= FLAG_SETTING)
        return false;
    *found = PROGRAM_FLAGS[index];
    found->role = (flag_role)index;
    found->section = index < FLAG_PORT ? "Films" : index < FLAG_OUTPUT ? "Serving" : "Program";
    return true;
}

bool find_flag_named(const char *name, command_flag *found) {
    for (size_t i = 0; flag_at(i, found); i++)
        if (strcmp(found->name, name) == 0)
            return true;
    return false;
}

/* ---- --help ---------------------------------------------------------------------------------- */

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
        printf("  voxmarch %-30s%s\n", form->synopsis, form->help);
    printf("\n%s\n\n%s\n\nExamples\n", ABOUT_FILE, ABOUT_LAYERS);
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

/* ---- Did you mean ---------------------------------------------------------------------------- */

/* Up to this distance passes for a slip of the fingers, or for a shortened word. */
enum { SLIP = 2, LONGEST = 32 };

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
                min_int(min_int(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differs);
            if (i > 1 && j > 1 && typed[i - 1] == known[j - 2] && typed[i - 2] == known[j - 1])
                cost[i][j] = min_int(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

static int spelling_distance(const char *typed, const char *known) {
    const size_t shared = min_size(strlen(typed), strlen(known));
    const bool shortened = shared >= 2 && strncmp(typed, known, shared) == 0;
    return min_int(edit_distance(typed, known), shortened ? SLIP : INT_MAX);
}

command_flag nearest_flag(const char *typed) {
    command_flag nearest = {0}, each;
    for (size_t i = 0; flag_at(i, &each); i++)
        if (i == 0 || spelling_distance(typed, each.name) < spelling_distance(typed, nearest.name))
            nearest = each;
    return nearest;
}

const char *mistyped_command(const char *typed) {
    for (int distance = 0; distance <= SLIP; distance++)
        for (const command_form *form = COMMANDS; form->word; form++)
            if (*form->word && spelling_distance(typed, form->word) == distance)
                return form->word;
    return NULL;
}
