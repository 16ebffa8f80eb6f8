target_sources(voxmarch_objects PRIVATE
    decoder.c dicom.c elements.c frames.c header.c pixels.c series.c stack.c values.c)

# GDCM lives in a program of its own, which the library starts for JPEG-compressed slices.
option(VOXMARCH_GDCM "Decode JPEG-compressed DICOM if GDCM is found" ON)
include(CheckLanguage)
if(VOXMARCH_GDCM)
    check_language(CXX)
    find_path(GDCM_INCLUDE_DIR gdcmJPEGCodec.h PATH_SUFFIXES gdcm-3.2 gdcm-3.1 gdcm-3.0 gdcm)
    foreach(part MSFF DSED Common)
        find_library(GDCM_${part}_LIBRARY gdcm${part})
        list(APPEND gdcm_libraries ${GDCM_${part}_LIBRARY})
    endforeach()
endif()

set(helper_folder ${CMAKE_INSTALL_FULL_LIBEXECDIR}/voxmarch)
file(RELATIVE_PATH from_programs ${CMAKE_INSTALL_FULL_BINDIR} ${helper_folder})
file(RELATIVE_PATH from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${helper_folder})
set(definitions HELPER_FROM_PROGRAMS="${from_programs}" HELPER_FROM_LIBRARIES="${from_libraries}"
    HELPER_INSTALLED="${helper_folder}")

if(VOXMARCH_GDCM AND CMAKE_CXX_COMPILER AND GDCM_INCLUDE_DIR AND GDCM_MSFF_LIBRARY)
    enable_language(CXX)
    add_executable(voxmarch_dicom helper/gdcm_adapter.cpp helper/main.c)
    target_include_directories(voxmarch_dicom PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_include_directories(voxmarch_dicom SYSTEM PRIVATE ${GDCM_INCLUDE_DIR})
    target_link_libraries(voxmarch_dicom PRIVATE ${gdcm_libraries})
    set_target_properties(voxmarch_dicom PROPERTIES OUTPUT_NAME voxmarch-dicom CXX_STANDARD 17)
    list(APPEND definitions HAVE_GDCM=1)
else()
    message(STATUS "voxmarch: no JPEG-compressed DICOM: libgdcm-dev or a C++ compiler is missing")
    list(APPEND definitions HAVE_GDCM=0)
endif()
target_compile_definitions(voxmarch_objects PRIVATE ${definitions})
