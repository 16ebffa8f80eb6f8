# The viewer is a program of its own, so that voxmarch itself links no OpenGL or X library.
option(VOXMARCH_VIEWER "Build the viewer if its libraries are found" ON)
if(NOT VOXMARCH_VIEWER)
    return()
endif()

set(missing "")
foreach(pair glfw3:libglfw3-dev glew:libglew-dev imgui:libimgui-dev)
    string(REPLACE ":" ";" pair ${pair})
    list(POP_FRONT pair module package)
    pkg_check_modules(${module} QUIET IMPORTED_TARGET ${module})
    if(NOT ${module}_FOUND)
        list(APPEND missing ${package})
    endif()
endforeach()
find_path(VIEWER_FONT_FOLDER DejaVuSans-Bold.ttf PATHS /usr/share/fonts /usr/local/share/fonts
    PATH_SUFFIXES truetype/dejavu dejavu dejavu-sans-fonts TTF truetype)
if(NOT VIEWER_FONT_FOLDER)
    list(APPEND missing fonts-dejavu-core)
endif()
if(missing)
    list(JOIN missing ", " missing)
    message(STATUS "voxmarch: no viewer (it needs ${missing})")
    return()
endif()

enable_language(CXX)
add_executable(voxmarch_viewer
    handles.c
    loop.c
    main.c
    screen.c
    view.c
    viewer.c
    panels/bars.c
    panels/controls.c
    panels/curves.c
    panels/slices.c
    panels/transfer_editor.c
    dialogs/dialogs.c
    dialogs/files.c
    dialogs/raw_shape.c
    ui/imgui_frame.cpp
    ui/imgui_widgets.cpp
    ui/trace.c
    ui/widgets.c
    ui/window.c)
target_link_libraries(voxmarch_viewer
    PRIVATE voxmarch_program PkgConfig::imgui PkgConfig::glfw3 PkgConfig::glew ${CMAKE_DL_LIBS})
target_compile_definitions(voxmarch_viewer PRIVATE GLEW_NO_GLU GLFW_INCLUDE_NONE)
set_target_properties(voxmarch_viewer PROPERTIES OUTPUT_NAME voxmarch-viewer CXX_STANDARD 17)
add_dependencies(programs voxmarch_viewer)

include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
embed_file(voxmarch_viewer viewer_font ${VIEWER_FONT_FOLDER}/DejaVuSans.ttf)
embed_file(voxmarch_viewer viewer_bold_font ${VIEWER_FONT_FOLDER}/DejaVuSans-Bold.ttf)
embed_file(voxmarch_viewer viewer_icon ${PROJECT_SOURCE_DIR}/assets/icon.png)
embed_file(voxmarch_viewer picture_vertex_shader ${PROJECT_SOURCE_DIR}/shaders/picture.vert)
embed_file(voxmarch_viewer picture_fragment_shader ${PROJECT_SOURCE_DIR}/shaders/picture.frag)
