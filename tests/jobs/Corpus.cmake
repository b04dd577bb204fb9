# The real programs of the tests and of bench/compile.
include_guard(GLOBAL)

set(KILN_PIGLIT_DIR "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/piglit" CACHE PATH "Where piglit is installed")
set(KILN_HASHCAT_DIR "/usr/share/hashcat/OpenCL" CACHE PATH "Where hashcat's kernels are")

add_library(test_corpus STATIC "${CMAKE_CURRENT_LIST_DIR}/corpus.c" "${CMAKE_CURRENT_LIST_DIR}/processes.c")
target_link_libraries(test_corpus PUBLIC kiln_compiler)
target_compile_definitions(test_corpus PRIVATE CORPUS_PIGLIT="${KILN_PIGLIT_DIR}" CORPUS_HASHCAT="${KILN_HASHCAT_DIR}"
                                               CORPUS_SOURCE_DIR="${CMAKE_CURRENT_LIST_DIR}")
