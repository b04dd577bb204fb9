kiln_add_suite(amdgpu SOURCES main.c exercise.c plain_clang.c test_bundle.c test_code_object.c test_drivers.c
                              test_occupancy.c test_targets.c
               LIBRARIES kiln_amdgpu unzstd inflate
               ENVIRONMENT ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=256)
kiln_add_fuzzer(code_object SOURCES fuzz_code_object.c exercise.c LIBRARIES kiln_amdgpu)
kiln_add_fuzzer(metadata SOURCES fuzz_metadata.c LIBRARIES kiln_amdgpu)
