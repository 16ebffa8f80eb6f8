#include "formats/samples.h"
