/* voxmarch presets */
#include <stdio.h>

#include "cli/commands.h"

vxm_status run_presets(const arguments *given, vxm_report *report) {
    (void)given, (void)report;
    for (size_t i = 0; vxm_preset_at(i); i++)
        printf("%-22s%s\n", vxm_preset_at(i)->name, vxm_preset_at(i)->description);
    return VXM_OK;
}
