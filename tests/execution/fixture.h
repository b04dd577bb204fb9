/* Every test starts with a context and an in-order queue, and must leave nothing that keeps that context alive. */
#pragma once

#include <CL/cl.h>

#include "amdgpu/target.h"
#include "base/macros.h"
#include "tests/support/support.h"

extern cl_device_id device, second_device; /* the second is in the context only for cases tagged `two-devices` */
extern cl_context context;
extern cl_command_queue queue;

/* What the context's callback was last told. */
extern char last_reason[1024];

#define EXPECT(code, call) ck_assert_int_eq((call), (code))
#define OK(call) EXPECT(CL_SUCCESS, call)
/* For a function that returns a handle or a pointer, and takes `errcode_ret` last. */
#define REFUSES(code, function, ...)                                                                                   \
    do {                                                                                                               \
        cl_int errcode = CL_SUCCESS;                                                                                   \
        ck_assert_ptr_null(function(__VA_ARGS__, &errcode));                                                           \
        ck_assert_int_eq(errcode, (code));                                                                             \
    } while (0)
/* One answer of a clGet*Info function. */
#define INFO(type, function, object, name)                                                                             \
    ({                                                                                                                 \
        type answer;                                                                                                   \
        OK(function((object), (name), sizeof(type), &answer, NULL));                                                   \
        answer;                                                                                                        \
    })

#define NO_EVENTS 0, NULL, NULL
#define XYZ(...) ((const size_t[3]){__VA_ARGS__})
#define SET_ARGUMENT(kernel, index, type, ...) OK(clSetKernelArg((kernel), (index), sizeof(type), &(type){__VA_ARGS__}))

/* Asserts that the object was made, and has it released when the test ends. */
void *keep(void *object, cl_int (*release)(void *object));
void release_kept(void);
#define KEEP(kind, object) ((__typeof__(object))keep((object), release_##kind))
cl_int release_mem(void *mem), release_queue(void *queue), release_event(void *event);
cl_int release_sampler(void *sampler), release_kernel(void *kernel), release_device_queue(void *queue);

/* These keep what they make. The kernel is the one named `k`. */
cl_command_queue make_queue(cl_device_id on, cl_command_queue_properties flags);
cl_mem make_buffer(cl_mem_flags flags, size_t size, void *host);
cl_mem make_sub_buffer(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size);
cl_event make_user_event(void);
cl_kernel make_kernel(const char *source, const char *options);
/* Fails unless the program is built in that many parts or more. */
cl_kernel make_divided_kernel(const char *source, const char *options, unsigned long fewest_parts);
cl_kernel make_sibling(cl_kernel kernel, const char *name);
cl_kernel kernel_from(const char *binary_path, const char *name);
/* Compiles two units and links them. The kernel comes from a copy of the binary, and must be its only one. */
cl_kernel link_and_store(const char *sources[2], const char *options[2]);

struct kiln_target_id device_id(void);

/* A kernel that makes each of a buffer's numbers n into 3n + argument 1, so that the order of launches shows. */
cl_kernel make_step_kernel(cl_mem buffer);
void launch(cl_command_queue on, cl_kernel kernel, size_t size, cl_event *out_event);
void read_buffer(cl_mem buffer, void *out_bytes, size_t size);
cl_int status_of(cl_event event);
/* Gives clFinish's result, once it has seen that the event's status is the same. */
cl_int finish_and_see(cl_event event);
/* Sends standard output, and so what kernels print, to the file whose path it gives. */
const char *capture_output(void);
void fill_randomly(void *bytes, size_t size, uint64_t *seed);

/* The fixture, for a test that has to choose its device first. */
void set_up_one_device(void), tear_down(void);
/* Adds a case with the fixture to the suite. `tags` may be NULL. */
TCase *add_case(Suite *suite, const char *name, const char *tags);

void add_binary_tests(Suite *suite);
void add_buffer_tests(Suite *suite);
void add_children_tests(Suite *suite);
void add_cxx_tests(Suite *suite);
void add_damage_tests(Suite *suite);
void add_device_tests(Suite *suite);
void add_fault_tests(Suite *suite);
void add_host_memory_tests(Suite *suite);
void add_image_tests(Suite *suite);
void add_launch_tests(Suite *suite);
void add_pipe_tests(Suite *suite);
void add_printing_tests(Suite *suite);
void add_queue_tests(Suite *suite);
void add_svm_tests(Suite *suite);
void add_wave_tests(Suite *suite);
