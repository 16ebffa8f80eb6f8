/* libtiff's functions, and a file that is open in it. */
#pragma once

#include <tiffio.h>

#include "formats/tiff/pages.h"

/* Before version 4.5, libtiff has only handlers for the whole process. */
#define TIFF_HAS_FILE_HANDLERS (TIFFLIB_VERSION >= 20221213)

#if TIFF_HAS_FILE_HANDLERS
#define TIFF_OPENING_FUNCTIONS(X)                                                                  \
    X(FdOpenExt)                                                                                   \
    X(OpenOptionsAlloc)                                                                            \
    X(OpenOptionsFree)                                                                             \
    X(OpenOptionsSetErrorHandlerExtR)                                                              \
    X(OpenOptionsSetWarningHandlerExtR)
#else
#define TIFF_OPENING_FUNCTIONS(X) X(FdOpen) X(SetErrorHandler) X(SetWarningHandler)
#endif

#define TIFF_FUNCTIONS(X)                                                                          \
    TIFF_OPENING_FUNCTIONS(X)                                                                      \
    X(Cleanup)                                                                                     \
    X(ComputeStrip)                                                                                \
    X(ComputeTile)                                                                                 \
    X(CurrentDirOffset)                                                                            \
    X(GetField)                                                                                    \
    X(GetFieldDefaulted)                                                                           \
    X(GetStrileByteCount)                                                                          \
    X(GetStrileOffset)                                                                             \
    X(IsBigEndian)                                                                                 \
    X(IsCODECConfigured)                                                                           \
    X(IsTiled)                                                                                     \
    X(LastDirectory)                                                                               \
    X(NumberOfStrips)                                                                              \
    X(NumberOfTiles)                                                                               \
    X(ReadDirectory)                                                                               \
    X(ReadEncodedStrip)                                                                            \
    X(ReadEncodedTile)                                                                             \
    X(SetField)                                                                                    \
    X(SetSubDirectory)

#define TIFF_POINTER(name) __typeof__(TIFF##name) *(name);

struct tiff_library {
    void *handle;
    TIFF_FUNCTIONS(TIFF_POINTER)
};

typedef struct {
    const tiff_library *library;
    input_file file;
    TIFF *tiff;
    bool damaged;        /* libtiff went on past something that loses data */
    char complaint[256]; /* its first error, or that damage */
} tiff_handle;

/* `mode` is libtiff's. The handle must stay where it is until it is closed. */
vxm_status tiff_open(tiff_handle *handle, const tiff_library *library, const char *path,
                     const char *mode, vxm_report *report);
void tiff_close(tiff_handle *handle);

/* Fails with the handle's complaint. */
vxm_status tiff_fail(const tiff_handle *handle, vxm_report *report);

/* A 16-bit field of the present page, its default, or else 0. */
int tiff_short(const tiff_handle *handle, uint32_t tag);

/* The same for a 32-bit field. */
uint32_t tiff_long(const tiff_handle *handle, uint32_t tag);
