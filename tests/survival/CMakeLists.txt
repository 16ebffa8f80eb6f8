# These tests link a copy of the library whose calls can be made to fail; see faults.h.
add_library(faults STATIC faults.c faulty_host.c)
target_link_libraries(faults PUBLIC test_support PRIVATE PkgConfig::VOXMARCH_JSON)
if(VOXMARCH_HAS_CUDA)
    target_sources(faults PRIVATE faulty_cuda.c)
    target_compile_definitions(faults PUBLIC HAS_CUDA)
    target_link_libraries(faults PUBLIC CUDA::cudart_static stdc++)
endif()

set(copy ${CMAKE_CURRENT_BINARY_DIR}/libvoxmarch_faulty.a)
add_custom_command(OUTPUT ${copy} DEPENDS faults voxmarch_static redirect.sh VERBATIM
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/redirect.sh
        $<TARGET_FILE:faults> $<TARGET_FILE:voxmarch_static> ${copy})
add_custom_target(faulty_copy DEPENDS ${copy})

add_library(voxmarch_faulty INTERFACE)
add_dependencies(voxmarch_faulty faulty_copy)
target_link_libraries(voxmarch_faulty INTERFACE
    -Wl,--start-group ${copy} $<TARGET_FILE:faults> $<TARGET_FILE:test_support> -Wl,--end-group
    faults voxmarch_objects)

add_library_tests(voxmarch_faulty test_*.c backend_*.c)

# test_reader_failures.py makes its inputs, and runs it. It lies beside voxmarch-dicom, to find that.
add_executable(reader_failures reader_failures.c)
target_link_libraries(reader_failures PRIVATE test_support voxmarch_faulty)
