# What a build for Windows needs besides. Debian has no MinGW package of most libraries that Kiln uses.

# With this version the headers declare nothing that Windows 7 lacks.
add_compile_definitions(_WIN32_WINNT=0x0601 __USE_MINGW_ANSI_STDIO=1)
add_link_options(-static $<$<CONFIG:Release>:-s> LINKER:--no-insert-timestamp)

# Headers that suit any system are reached through links, which keeps the rest of /usr/include out of sight.
set(linked_headers "${PROJECT_BINARY_DIR}/linked-headers")
file(MAKE_DIRECTORY "${linked_headers}")
foreach(name CL xxhash.h)
    find_file(KILN_HOST_${name} ${name} PATHS /usr/include /usr/local/include NO_CMAKE_FIND_ROOT_PATH REQUIRED)
    file(CREATE_LINK "${KILN_HOST_${name}}" "${linked_headers}/${name}" SYMBOLIC)
endforeach()
set(KILN_OPENCL_INCLUDE_DIR "${linked_headers}" CACHE PATH "The folder that holds Khronos' CL/ headers")
set(KILN_XXHASH_INCLUDE_DIR "${linked_headers}" CACHE PATH "The folder that holds xxhash.h")

set(KILN_SOURCES_DIR "${PROJECT_SOURCE_DIR}/.deps/sources" CACHE PATH "The folder that holds the libraries' sources")
foreach(package msgpack-c cjson libzstd zlib)
    if(NOT EXISTS "${KILN_SOURCES_DIR}/${package}")
        message(FATAL_ERROR "${package} is not in ${KILN_SOURCES_DIR}; scripts/fetch-windows-sources gets it")
    endif()
endforeach()
set(msgpack_dir "${KILN_SOURCES_DIR}/msgpack-c")
set(cjson_dir "${KILN_SOURCES_DIR}/cjson")
set(zstd_dir "${KILN_SOURCES_DIR}/libzstd")
set(zlib_dir "${KILN_SOURCES_DIR}/zlib")

set(MSGPACK_ENDIAN_BIG_BYTE 0)
set(MSGPACK_ENDIAN_LITTLE_BYTE 1)
foreach(header sysdep.h pack_template.h)
    configure_file("${msgpack_dir}/cmake/${header}.in" "${linked_headers}/msgpack/${header}" @ONLY)
endforeach()
add_library(msgpack STATIC "${msgpack_dir}/src/objectc.c" "${msgpack_dir}/src/unpack.c" "${msgpack_dir}/src/zone.c")
target_include_directories(msgpack SYSTEM PUBLIC "${msgpack_dir}/include" "${msgpack_dir}/include/msgpack"
                                                 "${linked_headers}" "${linked_headers}/msgpack")
target_compile_definitions(msgpack PUBLIC MSGPACK_DLLEXPORT=)

file(CREATE_LINK "${cjson_dir}" "${linked_headers}/cjson" SYMBOLIC)
add_library(cjson STATIC "${cjson_dir}/cJSON.c")
target_include_directories(cjson SYSTEM PUBLIC "${cjson_dir}")
target_compile_definitions(cjson PUBLIC CJSON_HIDE_SYMBOLS)

set(sources common/entropy_common.c common/error_private.c common/fse_decompress.c common/xxhash.c common/zstd_common.c
            decompress/huf_decompress.c decompress/zstd_ddict.c decompress/zstd_decompress.c
            decompress/zstd_decompress_block.c)
list(TRANSFORM sources PREPEND "${zstd_dir}/lib/")
add_library(unzstd STATIC ${sources})
target_include_directories(unzstd SYSTEM PUBLIC "${zstd_dir}/lib")
target_compile_definitions(unzstd PRIVATE ZSTD_DISABLE_ASM)

set(sources adler32.c crc32.c inffast.c inflate.c inftrees.c uncompr.c zutil.c)
list(TRANSFORM sources PREPEND "${zlib_dir}/")
add_library(inflate STATIC ${sources})
target_include_directories(inflate SYSTEM PUBLIC "${zlib_dir}")

foreach(library msgpack cjson unzstd inflate)
    target_compile_options(${library} PRIVATE -w)
endforeach()

# Their code is inside Kiln's files, so their licences go along. xxHash's is at the top of its header.
install(FILES "${msgpack_dir}/LICENSE_1_0.txt" DESTINATION "${KILN_LICENCE_DIR}" RENAME msgpack-c.txt
        COMPONENT platform)
install(FILES "${cjson_dir}/LICENSE" DESTINATION "${KILN_LICENCE_DIR}" RENAME cJSON.txt COMPONENT platform)
install(FILES "${zstd_dir}/LICENSE" DESTINATION "${KILN_LICENCE_DIR}" RENAME zstd.txt COMPONENT platform)
install(FILES "${zlib_dir}/LICENSE" DESTINATION "${KILN_LICENCE_DIR}" RENAME zlib.txt COMPONENT platform)
file(READ "${KILN_HOST_xxhash.h}" notice LIMIT 4096)
string(FIND "${notice}" "*/" end)
string(SUBSTRING "${notice}" 0 ${end} notice)
file(WRITE "${PROJECT_BINARY_DIR}/xxHash.txt" "${notice}*/\n")
install(FILES "${PROJECT_BINARY_DIR}/xxHash.txt" DESTINATION "${KILN_LICENCE_DIR}" COMPONENT platform)
