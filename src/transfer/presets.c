#include "transfer/presets.h"

#include <strings.h>

#include "base/numbers.h"
#include "voxmarch.h"

extern const unsigned char preset_ct_bone[], preset_ct_soft_tissue[], preset_ct_skin[],
    preset_ct_vessels[], preset_ct_lung[], preset_mri[], preset_fluorescence[],
    preset_fluorescence_magenta[], preset_field[], preset_field_signed[], preset_field_shells[],
    preset_viridis[], preset_inferno[], preset_magma[], preset_plasma[], preset_cividis[],
    preset_turbo[], preset_cool_warm[], preset_gray[];

#define SMITH_AND_VAN_DER_WALT "by Nathaniel J. Smith and Stefan van der Walt"

static const struct {
    vxm_preset shown;
    const unsigned char *points;
} PRESETS[] = {
    {{"ct-bone", "CT in Hounsfield units: the skeleton"}, preset_ct_bone},
    {{"ct-soft-tissue", "CT: muscle and organs under the fat, with bone"}, preset_ct_soft_tissue},
    {{"ct-skin", "CT: the body's surface"}, preset_ct_skin},
    {{"ct-vessels", "CT with contrast: vessels in red, with bone"}, preset_ct_vessels},
    {{"ct-lung", "CT: the lungs and their vessels, without the chest"}, preset_ct_lung},
    {{"mri", "MRI: the surface of bright tissue"}, preset_mri},
    {{"fluorescence", "microscopy: a green glow"}, preset_fluorescence},
    {{"fluorescence-magenta", "microscopy: a magenta glow"}, preset_fluorescence_magenta},
    {{"field", "simulation: a haze that thickens into a bright core"}, preset_field},
    {{"field-signed", "simulation: blue below zero, orange above, clear between"},
     preset_field_signed},
    {{"field-shells", "simulation: four nested level surfaces"}, preset_field_shells},
    {{"viridis", "colour map by Eric Firing"}, preset_viridis},
    {{"inferno", "colour map " SMITH_AND_VAN_DER_WALT}, preset_inferno},
    {{"magma", "colour map " SMITH_AND_VAN_DER_WALT}, preset_magma},
    {{"plasma", "colour map " SMITH_AND_VAN_DER_WALT}, preset_plasma},
    {{"cividis", "colour map by Jamie R. Nuñez, Christopher R. Anderton and Ryan S. Renslow"},
     preset_cividis},
    {{"turbo", "colour map by Anton Mikhailov"}, preset_turbo},
    {{"cool-warm", "diverging colour map by Kenneth Moreland"}, preset_cool_warm},
    {{"gray", "colour map from black to white"}, preset_gray},
};

const vxm_preset *vxm_preset_at(size_t index) {
    return index < COUNT_OF(PRESETS) ? &PRESETS[index].shown : NULL;
}

const char *preset_points(const char *name) {
    for (size_t i = 0; i < COUNT_OF(PRESETS); i++)
        if (strcasecmp(PRESETS[i].shown.name, name) == 0)
            return (const char *)PRESETS[i].points;
    return NULL;
}
