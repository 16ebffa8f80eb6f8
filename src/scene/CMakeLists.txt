target_sources(voxmarch_objects PRIVATE
    auto_range.c
    auto_transfer.c
    camera.c
    clip.c
    color.c
    color_space.c
    framing.c
    histogram.c
    looks.c
    paraview.c
    presets.c
    scene.c
    settings.c
    slicer.c
    transfer.c
    transfer_json.c
    transfer_source.c
    transfer_text.c
    values.c)

include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
file(GLOB presets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/assets/presets/*.txt)
foreach(preset ${presets})
    get_filename_component(name ${preset} NAME_WE)
    string(MAKE_C_IDENTIFIER preset_${name} name)
    embed_file(voxmarch_objects ${name} ${preset})
endforeach()
