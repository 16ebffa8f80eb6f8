#include "formats/format.h"
const volume_format DICOM_FORMAT = {.name = "dicom"};
