#include "formats/files.h"
