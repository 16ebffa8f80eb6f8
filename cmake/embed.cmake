# embed_file(TARGET NAME FILE) compiles the bytes of FILE into TARGET. Declare them as
#
#     extern const unsigned char NAME[]; /* followed by a 0, so that text is a C string */
#     extern const size_t NAME_size;     /* without that 0 */
#
# TARGET may come from another folder. This file is also the script that writes the C source.
if(CMAKE_SCRIPT_MODE_FILE)
    file(READ ${file} digits HEX)
    string(LENGTH "${digits}" digit_count)
    math(EXPR size "${digit_count} / 2")
    string(REGEX REPLACE ".." "\\\\x\\0" escapes "${digits}")
    file(WRITE ${source} "#include <stddef.h>\n"
        "const size_t ${name}_size = ${size};\n"
        "const unsigned char ${name}[] = \"${escapes}\";\n")
    return()
endif()

include_guard(GLOBAL)

function(embed_file target name file)
    get_filename_component(file ${file} ABSOLUTE)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.c)
    add_custom_command(OUTPUT ${source}
        COMMAND ${CMAKE_COMMAND} -Dname=${name} -Dfile=${file} -Dsource=${source}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        DEPENDS ${file} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        COMMENT "Embedding ${file}" VERBATIM)
    # Only a target of this folder sees the rule above, so a target from elsewhere waits for one.
    add_custom_target(voxmarch_embed_${name} DEPENDS ${source})
    add_dependencies(${target} voxmarch_embed_${name})
    target_sources(${target} PRIVATE ${source})
endfunction()
