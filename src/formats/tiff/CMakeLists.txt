target_sources(voxmarch_objects PRIVATE
    layout.c
    ome.c
    ome_planes.c
    ome_xml.c
    stack.c
    tiff.c)

# libtiff is not linked, but loaded by this name when a TIFF file is met.
option(VOXMARCH_TIFF "Read TIFF if libtiff is found" ON)
if(VOXMARCH_TIFF)
    find_package(TIFF 4.1 QUIET)
endif()
if(VOXMARCH_TIFF AND TIFF_FOUND)
    list(GET TIFF_LIBRARIES -1 tiff_library)
    file(REAL_PATH ${tiff_library} tiff_library)
    string(REGEX MATCH "libtiff\\.so\\.[0-9]+" tiff_soname ${tiff_library})
endif()
if(tiff_soname)
    target_sources(voxmarch_objects PRIVATE libtiff/index.c libtiff/library.c libtiff/page.c)
    target_include_directories(voxmarch_objects SYSTEM PRIVATE ${TIFF_INCLUDE_DIRS})
    target_compile_definitions(voxmarch_objects PRIVATE TIFF_SONAME="${tiff_soname}")
    target_link_libraries(voxmarch_objects PUBLIC ${CMAKE_DL_LIBS})
else()
    message(STATUS "voxmarch: no TIFF: libtiff-dev is missing")
    target_sources(voxmarch_objects PRIVATE libtiff_absent.c)
endif()
