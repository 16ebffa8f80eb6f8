# Enables CUDA if a toolkit is there, and sets VOXMARCH_HAS_CUDA. A miss is never cached, so the
# next configuration picks up a toolkit that was installed in between.
set(VOXMARCH_HAS_CUDA OFF)
if(NOT VOXMARCH_CUDA)
    message(STATUS "voxmarch: CPU backend only (VOXMARCH_CUDA is off)")
    return()
endif()

set(nvcc ${CMAKE_CUDA_COMPILER})
if(NOT nvcc)
    unset(nvcc)
    find_program(nvcc nvcc NO_CACHE NO_DEFAULT_PATH
        PATHS ENV PATH $ENV{CUDA_HOME}/bin /usr/local/cuda/bin /opt/cuda/bin)
endif()
set(reason "nvcc was not found")
set(nvcc_major 0)
if(nvcc)
    execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE nvcc_banner ERROR_QUIET)
    set(reason "${nvcc} is not from CUDA 12 or later")
    if(nvcc_banner MATCHES "release ([0-9]+)")
        set(nvcc_major ${CMAKE_MATCH_1})
    endif()
endif()
if(nvcc_major LESS 12)
    message(STATUS "voxmarch: CPU backend only (${reason})")
    find_program(nvidia_smi nvidia-smi NO_CACHE)
    if(nvidia_smi OR EXISTS /proc/driver/nvidia/version)
        message(STATUS "voxmarch: this machine has an NVIDIA driver. For the GPU backend, install "
            "CUDA 12 or 13 (https://developer.nvidia.com/cuda-downloads) and build again")
    endif()
    return()
endif()

# PTX for all cards from sm_75 on, and machine code for the chosen ones that this nvcc knows. That
# is made from the same PTX, as making PTX is what takes minutes.
set(VOXMARCH_CUDA_CODE)
if(NOT CMAKE_CUDA_ARCHITECTURES)
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
        OUTPUT_VARIABLE capability ERROR_QUIET)
    execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE known_cards ERROR_QUIET)
    set(cards 90)
    if(VOXMARCH_ALL_GPUS)
        set(cards 75 80 90 100 120) # each also serves the later cards of its major version
        execute_process(COMMAND ${nvcc} --help OUTPUT_VARIABLE nvcc_help ERROR_QUIET)
        if(nvcc_help MATCHES "--compress-mode") # from CUDA 12.8 on
            list(APPEND VOXMARCH_CUDA_CODE --compress-mode=size)
        endif()
    elseif(capability MATCHES "^([0-9]+)\\.([0-9])")
        set(cards ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
    endif()
    foreach(card ${cards})
        if(card GREATER_EQUAL 75 AND known_cards MATCHES "sm_${card}\n")
            list(APPEND VOXMARCH_CUDA_CODE -gencode=arch=compute_75,code=sm_${card})
        endif()
    endforeach()
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual)
endif()

set(CMAKE_CUDA_COMPILER ${nvcc} CACHE FILEPATH "The CUDA compiler" FORCE)
set(CMAKE_CUDA_STANDARD 17)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
set(VOXMARCH_HAS_CUDA ON)
message(STATUS "voxmarch: CPU and GPU backends (CUDA ${CUDAToolkit_VERSION})")
