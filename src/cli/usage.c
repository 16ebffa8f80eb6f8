#include "cli/usage.h"

#include <stdio.h>
#include <string.h>

const char PURPOSE[] = "renders a 3D scan or simulation, on an NVIDIA GPU or on the CPU";

const char ABOUT_FILE[] =
    "FILE is NRRD, NIfTI, DICOM, MetaImage, TIFF, MRC, VTK, NumPy or raw, a folder of DICOM files\n"
    "or of slices, or the word demo.";

const char ABOUT_EXIT_STATUS[] = "0 done, 1 bad input or a failure, 2 wrong usage.";

const command_form COMMANDS[] = {
    {COMMAND_RENDER, "", "FILE [options]", "open the viewer"},
    {COMMAND_RENDER, "", "FILE -o OUT.png [options]", "render with no display"},
    {COMMAND_INFO, "info", "info FILE [--json]", "what the file holds"},
    {COMMAND_CONVERT, "convert", "convert FILE OUT", "write it as OUT.nrrd or OUT.raw"},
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
    "scan.raw --dims 512x512x300 --type int16 --spacing 0.5,0.5,1.25 -o scan.png",
    "demo --mode mip --azimuth 90 --elevation 0 --ortho -o side.png",
    "demo --tf '20000:#aa3300:0,50000:#ffeecc:0.8' --background white -o rope.png",
    "--scene rope.png --size 3840x2160 -o poster.png",
    "demo --turntable 360 -o spin.mp4",
    "convert dicom/ scan.nrrd",
    NULL,
};

static const command_flag PROGRAM_FLAGS[FLAG_SETTING] = {
    [FLAG_OUTPUT] = {"output", "OUT.png", "render to this file, with no display", .letter = 'o',
                     .takes_file = true},
    [FLAG_SCENE] = {"scene", "SCENE",
                    "take the volume and the settings from a scene file, or from a PNG that "
                    "voxmarch wrote; FILE and other flags override it",
                    .takes_file = true},
    [FLAG_SAVE_SCENE] = {"save-scene", "OUT.json",
                         "write a scene file, which reproduces the picture exactly",
                         .takes_file = true},
    [FLAG_TURNTABLE] = {"turntable", "N",
                        .help = "render N frames of a full turn: numbered PNGs, or with ffmpeg a "
                                "video if -o ends with .mp4, .mov, .mkv, .webm or .gif"},
    [FLAG_JSON] = {"json", .help = "info, bench: print JSON"},
    [FLAG_QUICK] = {"quick", .help = "bench: leave out the comparison with --plain"},
    [FLAG_QUIET] = {"quiet", .help = "print no notes and no progress"},
    [FLAG_HELP] = {"help", .help = "print the help", .letter = 'h'},
    [FLAG_VERSION] = {"version", .help = "print the version"},
};

static command_flag flag_of(const vxm_setting *setting) {
    const bool is_switch = setting->kind == VXM_KIND_SWITCH;
    const bool on = is_switch && strcmp(setting->default_text, "on") == 0;
    command_flag made = {.name = setting->name,
                         .help = setting->help,
                         .takes_file = setting->kind == VXM_KIND_TRANSFER,
                         .takes_preset = setting->kind == VXM_KIND_TRANSFER,
                         .on_by_default = on,
                         .section = setting->section,
                         .default_text = on || !is_switch ? setting->default_text : NULL,
                         .choices = setting->choices,
                         .role = FLAG_SETTING,
                         .setting = setting};
    snprintf(made.form, sizeof made.form, "%s", setting->hint ? setting->hint : "");
    for (const char *const *choice = setting->choices; choice && *choice; choice++) {
        const size_t length = strlen(made.form);
        snprintf(made.form + length, sizeof made.form - length, "%s%s", length ? "|" : "", *choice);
    }
    return made;
}

bool flag_at(size_t index, command_flag *found) {
    size_t settings = 0;
    while (vxm_setting_at(settings))
        settings++;
    if (index < settings) {
        *found = flag_of(vxm_setting_at(index));
    } else if (index < settings + FLAG_SETTING) {
        *found = PROGRAM_FLAGS[index - settings];
        found->role = (flag_role)(index - settings);
        found->section = "Program";
    }
    return index < settings + FLAG_SETTING;
}
