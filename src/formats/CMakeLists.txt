target_sources(voxmarch_objects PRIVATE
    budget.c
    companions.c
    convert.c
    detect.c
    formats.c
    geometry.c
    header.c
    metaimage.c
    mrc.c
    nifti.c
    npy.c
    nrrd.c
    preview.c
    raw_name.c
    data/array.c
    data/decode.c
    data/decompress.c
    data/element.c
    data/source.c
    data/stream.c
    raw/dat.c
    raw/guess_dims.c
    raw/guess_type.c
    raw/raw.c
    vtk/blocks.c
    vtk/image.c
    vtk/legacy.c
    vtk/vti.c)

# Defines VOXMARCH_<NAME> if the library is there. The option of that name leaves it out.
function(use_optional_library name library header package)
    option(VOXMARCH_${name} "Use ${package} if it is found" ON)
    find_library(${name}_LIBRARY ${library})
    find_path(${name}_INCLUDE_DIR ${header})
    if(VOXMARCH_${name} AND ${name}_LIBRARY AND ${name}_INCLUDE_DIR)
        target_compile_definitions(voxmarch_objects PRIVATE VOXMARCH_${name})
        target_include_directories(voxmarch_objects SYSTEM PRIVATE ${${name}_INCLUDE_DIR})
        target_link_libraries(voxmarch_objects PUBLIC ${${name}_LIBRARY})
    else()
        message(STATUS "voxmarch: building without ${package}")
    endif()
endfunction()

use_optional_library(BZIP2 bz2 bzlib.h libbz2-dev)
use_optional_library(EXPAT expat expat.h libexpat1-dev)
use_optional_library(LZ4 lz4 lz4.h liblz4-dev)
use_optional_library(LZMA lzma lzma.h liblzma-dev)

if(VOXMARCH_EXPAT AND EXPAT_LIBRARY AND EXPAT_INCLUDE_DIR)
    target_sources(voxmarch_objects PRIVATE images/ome_xml.c)
else()
    target_sources(voxmarch_objects PRIVATE images/ome_absent.c)
endif()
