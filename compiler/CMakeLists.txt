add_library(kiln_compiler STATIC features.c)
target_link_libraries(kiln_compiler PUBLIC kiln_amdgpu kiln_base)

foreach(part jobs worker)
    if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt")
        add_subdirectory(${part})
    endif()
endforeach()
