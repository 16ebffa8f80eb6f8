/* GDCM's JPEG, JPEG-LS and JPEG 2000 decoders, for C. */
#pragma once

#include "formats/dicom/helper/protocol.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Corrupt data may also abort the process. */
decode_result gdcm_decode(const decode_request *request, const char *packed, char *decoded);

#ifdef __cplusplus
}
#endif
