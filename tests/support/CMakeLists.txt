add_library(test_support STATIC main.c scratch.c run.c)
target_link_libraries(test_support PUBLIC kiln_base PkgConfig::check m)
target_compile_definitions(test_support PUBLIC TEST_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                               TEST_BUILD_DIR="${PROJECT_BINARY_DIR}")
