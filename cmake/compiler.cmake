# Language standard, warnings and sanitizers, for every target.
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)

set(host_options -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wformat=2 -Wno-format-nonliteral -Wvla
    -fopenmp-simd -fno-math-errno -fno-trapping-math)
if(CMAKE_C_COMPILER_ID MATCHES "Clang" AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 14)
    list(APPEND host_options -Wno-bitwise-instead-of-logical) # masks combine with & in any width
    list(APPEND host_options -Wno-pass-failed) # a sanitizer keeps an "omp simd" loop scalar
endif()
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    list(APPEND host_options -O2) # in a project that chose no kind of build
endif()
if(VOXMARCH_WERROR)
    list(APPEND host_options -Werror)
endif()
if(VOXMARCH_SANITIZE)
    list(APPEND host_options -fsanitize=${VOXMARCH_SANITIZE} -fno-sanitize-recover=all
        -fno-omit-frame-pointer)
    add_compile_definitions(VOXMARCH_SANITIZED)
    add_link_options(-fsanitize=${VOXMARCH_SANITIZE})
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${host_options}>"
    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes;-D_GNU_SOURCE>")
