#include "formats/data/text_header.h" /* BRIDGE */
