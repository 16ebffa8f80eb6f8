# What both the library and the programs need. It knows nothing of volumes, and keeps no state.
add_library(voxmarch_common STATIC whole_file.c)
target_include_directories(voxmarch_common PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(voxmarch_objects PUBLIC voxmarch_common)
