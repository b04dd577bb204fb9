# A project of its own: cmake -S examples/embed -B build-embed -DCMAKE_PREFIX_PATH=WHERE-KILN-IS-INSTALLED
cmake_minimum_required(VERSION 3.21)
project(EmbeddedSaxpy LANGUAGES C)

find_package(Kiln REQUIRED)
find_package(OpenCL REQUIRED)

kiln_add_kernels(saxpy_kernels SOURCES ../saxpy.cl TARGETS gfx900 "Radeon VII" rdna2 OPTIONS -Werror EMBED)

add_executable(embedded-saxpy main.c ../saxpy.c)
target_include_directories(embedded-saxpy PRIVATE ..)
target_compile_definitions(embedded-saxpy PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(embedded-saxpy PRIVATE saxpy_kernels OpenCL::OpenCL)
