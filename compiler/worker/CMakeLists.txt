if(NOT KILN_BUILD_WORKER OR NOT KILN_OS STREQUAL posix OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
    return()
endif()

option(KILN_WORKER_STATIC "Link LLVM into the worker where its archives are found: a larger file, but quicker" ON)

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
add_executable(kiln-worker all.cpp heap.c shortcuts.cpp warm_up.c ${supervisor_sources} ../../base/reason.c
                           ../../base/record.c ../../base/strings.c ../../base/text.c)
target_compile_features(kiln-worker PRIVATE cxx_std_17)
target_compile_options(kiln-worker PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O1;-fno-rtti;-fno-exceptions>")
set_source_files_properties(shortcuts.cpp PROPERTIES COMPILE_OPTIONS -O2)
set_source_files_properties(heap.c PROPERTIES COMPILE_OPTIONS -fno-builtin)
target_compile_definitions(kiln-worker PRIVATE NDEBUG)
target_include_directories(kiln-worker SYSTEM PRIVATE "${llvm_include_dir}")
set_target_properties(kiln-worker PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
kiln_add_helper(kiln-worker)

# Whatever the dynamic loader leaves for later, every forked child would do again.
target_link_options(kiln-worker PRIVATE -no-pie LINKER:-z,now $<$<CONFIG:Release>:-s>)
# Lets Linux map the code with huge pages, which a child sets up and tears down in a fraction of the time.
target_link_options(kiln-worker PRIVATE LINKER:-z,max-page-size=0x200000)
target_link_libraries(kiln-worker PRIVATE -Wl,--start-group ${llvm_libraries} -Wl,--end-group ${llvm_system_libraries})
# Loading the C++ library would take a twentieth of a short process's life.
if(llvm_is_static AND NOT EXISTS "${llvm_library_dir}/libstdc++.so.6")
    target_link_options(kiln-worker PRIVATE -static-libstdc++ -static-libgcc)
endif()
if(EXISTS "${llvm_program_dir}/ld.lld")
    target_link_options(kiln-worker PRIVATE -fuse-ld=lld "-B${llvm_program_dir}")
    # See scripts/order-worker.
    set(order "${CMAKE_CURRENT_SOURCE_DIR}/function_order.txt")
    target_link_options(kiln-worker PRIVATE "SHELL:-Xlinker \"--symbol-ordering-file=${order}\""
                        LINKER:--no-warn-symbol-ordering)
    set_property(TARGET kiln-worker PROPERTY LINK_DEPENDS "${order}")
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS shortcuts.cpp)
file(STRINGS shortcuts.cpp wrapped REGEX "^WRAP")
list(TRANSFORM wrapped REPLACE "^WRAP..([^\"]+).*" "LINKER:--wrap=\\1")
target_link_options(kiln-worker PRIVATE ${wrapped})

list(REMOVE_ITEM llvm_targets AMDGPU)
foreach(target IN LISTS llvm_targets)
    foreach(part TargetInfo Target TargetMC AsmPrinter AsmParser)
        target_link_options(kiln-worker PRIVATE LINKER:--defsym=LLVMInitialize${target}${part}=kiln_skip_target)
    endforeach()
endforeach()

target_compile_definitions(kiln_jobs PRIVATE KILN_LLVM_MAJOR=${llvm_major}
                           KILN_LLVM_RESOURCE_DIR="${llvm_resource_dir}" KILN_LLVM_PROGRAM_DIR="${llvm_program_dir}")
