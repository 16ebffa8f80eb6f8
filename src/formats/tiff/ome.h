/* OME-TIFF: XML that says which page of which file holds each plane of each image. */
#pragma once

#include "formats/format.h"
#include "formats/tiff/ome_xml.h"

/* The path of a file that the XML in `path` names; NULL if memory is short. The caller frees it. */
char *ome_path_beside(const char *path, const char *name);

/* Parses the description of the TIFF file at `path`, or the companion that it names. The result
 * has at least one image. The caller frees it, even after a failure. */
vxm_status ome_read(const tiff_library *library, const char *path, const tiff_index *index,
                    ome_document *document, stored_volume *stored, vxm_report *report);

/* Picks the image that the options ask for, or else the first that has planes in this file. */
vxm_status ome_choose_image(const read_request *request, const ome_document *document,
                            ome_image **image);
