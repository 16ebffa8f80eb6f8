add_executable(time_frames time_frames.c)
target_link_libraries(time_frames PRIVATE voxmarch_program)

if(VOXMARCH_HAS_CUDA)
    add_executable(gpu_limits gpu_limits.cu)
    if(VOXMARCH_WERROR)
        target_compile_options(gpu_limits PRIVATE -Werror=all-warnings)
    endif()
endif()
