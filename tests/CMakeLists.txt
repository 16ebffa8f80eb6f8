# Exit status 77 is a skip: something that the test needs is not on this machine.
function(add_skippable_test name)
    add_test(NAME ${name} COMMAND ${ARGN})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 ENVIRONMENT
        "VOXMARCH=$<TARGET_FILE:voxmarch_cli>;VOXMARCH_SANITIZE=${VOXMARCH_SANITIZE}")
    # LeakSanitizer misreads the thread-local storage of a loaded library, such as libjpeg, and crashes.
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=intercept_tls_get_addr=0)
endfunction()

function(add_skipped_test name reason)
    message(STATUS "voxmarch: the ${name} tests are skipped: ${reason}")
    add_skippable_test(${name} sh -c "exit 77")
endfunction()

# A program for each file that matches. It runs once; or, as marcher_*, on every instruction set and
# the GPU; or, as backend_*, on the best instruction set and the GPU.
function(add_library_tests library)
    file(GLOB programs CONFIGURE_DEPENDS ${ARGN})
    foreach(source ${programs})
        get_filename_component(name ${source} NAME_WE)
        add_executable(${name} ${source})
        target_link_libraries(${name} PRIVATE test_support ${library})
        set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
        if(name MATCHES "^marcher_")
            foreach(device scalar portable avx2 avx512 gpu)
                add_skippable_test(${name}_${device} ${name} ${device})
            endforeach()
        elseif(name MATCHES "^backend_")
            add_skippable_test(${name}_cpu ${name})
            add_skippable_test(${name}_gpu ${name} gpu)
        else()
            add_skippable_test(${name} ${name})
        endif()
    endforeach()
endfunction()

pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(CMOCKA_FOUND)
    add_library(test_support STATIC library/support.c library/scratch.c)
    target_include_directories(test_support PUBLIC library ${PROJECT_SOURCE_DIR}/src/include)
    target_link_libraries(test_support PUBLIC PkgConfig::CMOCKA Threads::Threads m)
    # These see the library as a user does: through its header and the shared object.
    add_library_tests(voxmarch library/test_*.c library/marcher_*.c library/backend_*.c promises/test_*.c)
    target_compile_definitions(test_support PUBLIC PROMISES="${CMAKE_CURRENT_SOURCE_DIR}/promises")
    # These reach what the header does not show, such as the session.
    add_library(voxmarch_internal INTERFACE)
    target_include_directories(voxmarch_internal INTERFACE
        ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/kernels)
    target_link_libraries(voxmarch_internal INTERFACE voxmarch_static)
    add_library_tests(voxmarch_internal internal/*.c session/test_*.c session/backend_*.c)
    add_subdirectory(survival)
else()
    add_skipped_test(library "cmocka is missing")
endif()

# Each Python file drives the programs as a user would.
unset(test_python)
foreach(python /usr/bin/python3 python3)
    if(NOT test_python)
        execute_process(COMMAND ${python} -c "import importlib.util as u
assert all(map(u.find_spec, 'numpy PIL pytest nibabel pydicom scipy tifffile'.split()))"
            RESULT_VARIABLE failed ERROR_QUIET)
        if(NOT failed)
            set(test_python ${python})
        endif()
    endif()
endforeach()
if(test_python)
    file(GLOB scripts CONFIGURE_DEPENDS */test_*.py)
    foreach(script ${scripts})
        get_filename_component(name ${script} NAME_WE)
        add_skippable_test(${name} ${test_python} -B -m pytest ${script})
    endforeach()
else()
    add_skipped_test(program "a Python package of packages.txt is missing")
endif()
