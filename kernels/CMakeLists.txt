set(cpu_sources cpu/scalar.c cpu/portable.c cpu/skip_map.c)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND cpu_sources cpu/avx2.c cpu/avx512.c)
endif()
target_sources(voxmarch_objects PRIVATE ${cpu_sources})
set_source_files_properties(cpu/avx2.c TARGET_DIRECTORY voxmarch_objects PROPERTIES
    COMPILE_OPTIONS "-mavx2;-mfma;-ffp-contract=fast")
set_source_files_properties(cpu/avx512.c TARGET_DIRECTORY voxmarch_objects PROPERTIES
    COMPILE_OPTIONS "-mavx512f;-mavx512dq;-mavx512bw;-mavx512vl;-mfma;-ffp-contract=fast")

if(VOXMARCH_HAS_CUDA)
    target_sources(voxmarch_objects PRIVATE cuda/march.cu cuda/skip_map.cu)
    set(cuda_options --prec-div=false --prec-sqrt=false --ftz=true -lineinfo --threads=2)
    if(VOXMARCH_WERROR)
        list(APPEND cuda_options -Werror=all-warnings)
    endif()
    target_compile_options(voxmarch_objects PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options}>")
    # The static runtime loads the driver on first use, so the programs start without one.
    target_link_libraries(voxmarch_objects PUBLIC CUDA::cudart_static)
endif()
