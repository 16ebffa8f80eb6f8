#pragma once /* BRIDGE */
#include <stdlib.h>

#include "transfer/transfer.h"

static inline void transfer_to_json(const vxm_transfer *transfer, text_builder *text) {
    char *written = json_write(transfer_json(transfer), true);
    text_append(text, "%s", written ? written : "null");
    free(written);
}
