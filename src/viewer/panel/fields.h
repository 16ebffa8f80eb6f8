/* The widget that suits a setting's kind and limits. */
#pragma once

#include "viewer/state/viewer.h"

enum { FIELD_TEXT_SIZE = 256 };

/* Returns whether it was edited. Then `text` is the new value, as if typed after its flag. */
bool field_edit(const viewer *app, const vxm_setting *setting, double width,
                char text[FIELD_TEXT_SIZE]);
