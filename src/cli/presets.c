/* voxmarch presets */
#include <stdio.h>

#include "cli/commands.h"

void print_presets(void) {
    for (size_t i = 0; vxm_preset_at(i); i++)
        printf("%-22s%s\n", vxm_preset_at(i)->name, vxm_preset_at(i)->description);
}
