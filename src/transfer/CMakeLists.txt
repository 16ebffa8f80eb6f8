target_sources(voxmarch_objects PRIVATE color.c notation.c presets.c slicer.c transfer.c)

include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
file(GLOB presets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/assets/presets/*.txt)
foreach(preset ${presets})
    get_filename_component(name ${preset} NAME_WE)
    string(MAKE_C_IDENTIFIER preset_${name} name)
    embed_file(voxmarch_objects ${name} ${preset})
endforeach()
