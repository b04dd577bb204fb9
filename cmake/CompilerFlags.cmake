if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, Debug or Sanitize" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_C_FLAGS_SANITIZE "-O1 -g1")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include_directories("${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include")
add_compile_definitions(_GNU_SOURCE CL_TARGET_OPENCL_VERSION=300 KILN_VERSION="${PROJECT_VERSION}")
foreach(version 1_0 1_1 1_2 2_0 2_1 2_2)
    add_compile_definitions(CL_USE_DEPRECATED_OPENCL_${version}_APIS)
endforeach()

add_compile_options(-Wall -Wextra -Wconversion -Wshadow $<$<BOOL:${KILN_WERROR}>:-Werror>)
# MinGW would store each zeroed array in the file.
add_compile_options(-ffunction-sections $<$<NOT:$<BOOL:${WIN32}>>:-fdata-sections>)
add_link_options(LINKER:--gc-sections)

if(KILN_SANITIZE)
    add_compile_options(-fsanitize=${KILN_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${KILN_SANITIZE})
endif()
if(KILN_BUILD_FUZZERS)
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()
