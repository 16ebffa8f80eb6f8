#include "transfer/transfer.h" /* BRIDGE */
