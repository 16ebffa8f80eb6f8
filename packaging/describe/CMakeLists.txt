# The man page and the completions are printed by a program, from the tables that the parser uses.
add_executable(voxmarch_describe bash.c fish.c main.c man.c zsh.c)
target_link_libraries(voxmarch_describe PRIVATE voxmarch_program)
set_target_properties(voxmarch_describe PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

function(install_description kind name folder)
    add_custom_command(TARGET voxmarch_describe POST_BUILD
        COMMAND voxmarch_describe ${kind} > ${name} VERBATIM)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${folder})
endfunction()

install_description(man voxmarch.1 ${CMAKE_INSTALL_MANDIR}/man1)
install_description(bash voxmarch ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install_description(zsh _voxmarch ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install_description(fish voxmarch.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
