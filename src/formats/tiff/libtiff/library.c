#include "formats/tiff/libtiff/library.h"

#include <dlfcn.h>
#include <string.h>

#include "base/report.h"

static bool find_functions(tiff_library *library) {
    bool found = true;
#define FIND(name) found &= (library->name = dlsym(library->handle, "TIFF" #name)) != NULL;
    TIFF_FUNCTIONS(FIND)
    return found;
}

vxm_status tiff_library_load(tiff_library **library, vxm_report *report) {
    *library = calloc(1, sizeof **library);
    if (!*library)
        return FAIL_OUT_OF_MEMORY(report);
    /* It stays loaded for the next file. */
    (*library)->handle = dlopen(TIFF_SONAME, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    if (!(*library)->handle || !find_functions(*library)) {
        const char *cause = dlerror();
        report_message(report,
                       "TIFF needs libtiff, which does not load (%s); install the package "
                       "libtiff%s",
                       cause ? cause : "it is too old", strrchr(TIFF_SONAME, '.') + 1);
        tiff_library_free(*library);
        *library = NULL;
        return VXM_ERROR_UNAVAILABLE;
    }
#if !TIFF_HAS_FILE_HANDLERS
    (*library)->SetErrorHandler(NULL);
    (*library)->SetWarningHandler(NULL);
#endif
    return VXM_OK;
}

void tiff_library_free(tiff_library *library) {
    if (library && library->handle)
        dlclose(library->handle);
    free(library);
}

#if TIFF_HAS_FILE_HANDLERS
static int on_error(TIFF *tiff, void *user, const char *module, const char *format,
                    va_list values) {
    (void)tiff, (void)module;
    tiff_handle *handle = user;
    if (!*handle->complaint)
        c_vsnprintf(handle->complaint, sizeof handle->complaint, format, values);
    return 1;
}

/* Most warnings are about private tags. These few mean that a tag or some pixels were lost. */
static int on_warning(TIFF *tiff, void *user, const char *module, const char *format,
                      va_list values) {
    (void)tiff, (void)module;
    tiff_handle *handle = user;
    char warning[sizeof handle->complaint];
    c_vsnprintf(warning, sizeof warning, format, values);
    if (strstr(warning, "IO error") || strstr(warning, "Premature") ||
        strstr(warning, "premature end") || strstr(warning, "IFD looping")) {
        handle->damaged = true;
        memcpy(handle->complaint, warning, strlen(warning) + 1);
    }
    return 1;
}

static TIFF *open_quietly(tiff_handle *handle, const char *mode) {
    const tiff_library *library = handle->library;
    TIFFOpenOptions *options = library->OpenOptionsAlloc();
    if (!options)
        return NULL;
    library->OpenOptionsSetErrorHandlerExtR(options, on_error, handle);
    library->OpenOptionsSetWarningHandlerExtR(options, on_warning, handle);
    TIFF *tiff = library->FdOpenExt(handle->file.descriptor, "TIFF", mode, options);
    library->OpenOptionsFree(options);
    return tiff;
}
#else
static TIFF *open_quietly(tiff_handle *handle, const char *mode) {
    return handle->library->FdOpen(handle->file.descriptor, "TIFF", mode);
}
#endif

vxm_status tiff_open(tiff_handle *handle, const tiff_library *library, const char *path,
                     const char *mode, vxm_report *report) {
    *handle = (tiff_handle){.library = library};
    TRY(input_open(&handle->file, path, report));
    handle->tiff = open_quietly(handle, mode);
    if (handle->tiff)
        return VXM_OK;
    input_close(&handle->file);
    return tiff_fail(handle, report);
}

void tiff_close(tiff_handle *handle) {
    handle->library->Cleanup(handle->tiff);
    input_close(&handle->file);
}

vxm_status tiff_fail(const tiff_handle *handle, vxm_report *report) {
    return FAIL(report, VXM_ERROR_FORMAT,
                "the file is cut short or corrupt (libtiff: %s); copy or export it again",
                *handle->complaint ? handle->complaint : "cannot read it");
}

int tiff_short(const tiff_handle *handle, uint32_t tag) {
    uint16_t value = 0;
    handle->library->GetFieldDefaulted(handle->tiff, tag, &value);
    return value;
}

uint32_t tiff_long(const tiff_handle *handle, uint32_t tag) {
    uint32_t value = 0;
    handle->library->GetFieldDefaulted(handle->tiff, tag, &value);
    return value;
}
