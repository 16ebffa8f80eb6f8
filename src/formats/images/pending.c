#include "formats/format.h"
const volume_format TIFF_FORMAT = {.name = "tiff"}, SLICES_FORMAT = {.name = "slices"};
