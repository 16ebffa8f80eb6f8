cmake_minimum_required(VERSION 3.22)
project(voxmarch VERSION 0.1.0 LANGUAGES C)

option(VOXMARCH_CUDA "Build the GPU backend if nvcc is found" ON)
option(VOXMARCH_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(VOXMARCH_WERROR "Treat warnings as errors" OFF)
set(VOXMARCH_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/compiler.cmake)
include(cmake/cuda.cmake)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(JSON REQUIRED IMPORTED_TARGET json-c)
find_library(DEFLATE_LIBRARY deflate REQUIRED)
find_path(STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)

# The library is compiled once. Each folder adds its own sources.
add_library(voxmarch_objects OBJECT)
target_include_directories(voxmarch_objects PUBLIC src/include PRIVATE src kernels)
target_include_directories(voxmarch_objects SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_compile_definitions(voxmarch_objects PRIVATE VOXMARCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(voxmarch_objects
    PUBLIC PkgConfig::ZLIB PkgConfig::JSON ${DEFLATE_LIBRARY} Threads::Threads m)
foreach(folder kernels src/base src/volume src/formats
        src/transfer src/settings src/image src/scene src/figure src/render)
    add_subdirectory(${folder})
endforeach()

add_library(voxmarch SHARED)
target_link_libraries(voxmarch PRIVATE voxmarch_objects)
target_include_directories(voxmarch INTERFACE src/include)
set_target_properties(voxmarch PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# The programs link it statically, so that each is one file that starts quickly.
add_library(voxmarch_static STATIC)
target_link_libraries(voxmarch_static PUBLIC voxmarch_objects)

add_custom_target(programs)
add_subdirectory(src/cli)
add_subdirectory(src/viewer)
add_subdirectory(src/cluster)

if(VOXMARCH_TESTS)
    enable_testing()
    add_subdirectory(tests)
    add_subdirectory(tests/bench)
    add_subdirectory(tests/fuzz)
endif()
