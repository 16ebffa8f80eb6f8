#include "cli/arguments.h"

void *parameters_of(arguments *parsed, const vxm_setting *setting) {
    return setting->group == VXM_GROUP_READ    ? (void *)&parsed->read
           : setting->group == VXM_GROUP_SCENE ? (void *)&parsed->scene
                                               : (void *)&parsed->renderer;
}
