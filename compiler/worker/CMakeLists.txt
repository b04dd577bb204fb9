if(NOT KILN_BUILD_WORKER OR NOT KILN_OS STREQUAL posix)
    return()
endif()

include(FindWorkerLLVM.cmake)
if(NOT llvm_found)
    message(STATUS "The headers and libraries of LLVM, clang and lld ${llvm_majors} were not found, so kiln-worker is "
                   "left out and builds will spawn clang")
    return()
endif()
message(STATUS "kiln-worker uses LLVM ${llvm_version} in ${llvm_prefix}")
enable_language(CXX)

# A sanitizer cannot share a process with a limit on memory, nor see into LLVM.
foreach(property COMPILE_OPTIONS LINK_OPTIONS)
    get_directory_property(options ${property})
    list(FILTER options EXCLUDE REGEX "^-f(no-)?sanitize")
    set_directory_properties(PROPERTIES ${property} "${options}")
endforeach()

get_directory_property(supervisor_sources DIRECTORY ../jobs DEFINITION supervisor_sources)
add_executable(kiln-worker main.cpp device_libraries.cpp ${supervisor_sources} ../../base/reason.c ../../base/strings.c
                           ../../base/text.c)
target_compile_features(kiln-worker PRIVATE cxx_std_17)
target_compile_options(kiln-worker PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O1;-fno-rtti;-fno-exceptions>")
target_compile_definitions(kiln-worker PRIVATE NDEBUG)
target_include_directories(kiln-worker SYSTEM PRIVATE "${llvm_include_dir}")
target_link_libraries(kiln-worker PRIVATE ${llvm_libraries})
set_target_properties(kiln-worker PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
kiln_add_helper(kiln-worker)

target_compile_definitions(kiln_jobs PRIVATE KILN_LLVM_MAJOR=${llvm_major} KILN_LLVM_VERSION="${llvm_version}"
                           KILN_LLVM_RESOURCE_DIR="${llvm_resource_dir}" KILN_LLVM_PROGRAM_DIR="${llvm_program_dir}")
