/* The layers that decode a stream. Each goes on top of `*top`. */
#pragma once

#include "base/report.h"
#include "formats/common/element.h"
#include "formats/data/stream.h"

/* The most that deflate can shrink its input. */
enum { DEFLATE_BEST_RATIO = 1032 };

/* gzip or zlib, in one member or several. */
vxm_status layer_inflate(stream **top);
vxm_status layer_bunzip(stream **top);

/* Adds one of those two if the next bytes are gzip's or bzip2's signature. */
vxm_status layer_unwrap(stream **top);

/* Ends at a '<'. Padding may come in the middle. */
vxm_status layer_base64(stream **top);
vxm_status layer_hex(stream **top);

/* Gives a byte for each bit, the highest first. */
vxm_status layer_bits(stream **top);

typedef enum {
    TEXT_PLAIN,      /* commas may part the numbers */
    TEXT_VTK,        /* they may not; and a signed byte may be written as its unsigned twin */
    TEXT_VTK_COLORS, /* bytes, written from 0 to 1 */
} text_dialect;

/* These two give numbers in this machine's byte order. */
vxm_status layer_text(stream **top, vxm_type type, text_dialect dialect);
vxm_status layer_widen(stream **top, element_type element, vxm_endian endian);
