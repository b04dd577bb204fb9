# Libraries that several parts use. One that a single part needs is looked for in that part's folder.
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

find_path(KILN_OPENCL_INCLUDE_DIR CL/cl_icd.h REQUIRED DOC "The folder that holds Khronos' CL/ headers")
include_directories(SYSTEM "${KILN_OPENCL_INCLUDE_DIR}")

# Tests compare Kiln's loader with this one, and link it in a build that has none of its own.
find_library(KILN_SYSTEM_LOADER NAMES libOpenCL.so.1 OpenCL DOC "The system's OpenCL loader")

if(BUILD_TESTING)
    pkg_check_modules(check QUIET IMPORTED_TARGET GLOBAL check)
endif()

# scripts/setup may have fetched newer device libraries than the system's. An installation then carries a copy, in a
# folder of Kiln's own that compiler/toolchain/search_libs.c knows, and the build tree has a link in the same place.
set(KILN_FETCHED_DEVICE_LIBS "${PROJECT_SOURCE_DIR}/.deps/device-libs/lib/amdgcn/bitcode")
if(EXISTS "${KILN_FETCHED_DEVICE_LIBS}")
    set(own_libs share/kiln/device-libs)
    file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/kiln")
    file(CREATE_LINK "${KILN_FETCHED_DEVICE_LIBS}" "${PROJECT_BINARY_DIR}/${own_libs}" SYMBOLIC)
    install(DIRECTORY "${KILN_FETCHED_DEVICE_LIBS}/" DESTINATION "${own_libs}" COMPONENT platform
            FILES_MATCHING PATTERN "oc*.bc" PATTERN opencl.bc)
    install(FILES "${PROJECT_SOURCE_DIR}/.deps/device-libs/share/doc/ROCm-Device-Libs/LICENSE.TXT"
            DESTINATION "${KILN_LICENCE_DIR}" RENAME rocm-device-libs.txt COMPONENT platform)
endif()
