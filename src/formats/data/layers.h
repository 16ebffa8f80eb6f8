#include "formats/data/stream.h" /* BRIDGE */
