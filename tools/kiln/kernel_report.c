#include "tools/kiln/kernel_report.h"

#include <stdio.h>
#include <string.h>

#include "amdgpu/object/occupancy.h"
#include "tools/kiln/style.h"

static const char *const space_names[] = {"private", "global", "constant", "local"};
static const char *const access_names[] = {"none", "read_only", "write_only", "read_write"};

static void print_argument(const struct kiln_argument_info *argument)
{
    if (argument->access)
        printf("%s ", access_names[argument->access]);
    else if (argument->space)
        printf("%s ", space_names[argument->space]);
    if (argument->is_const && argument->space != KILN_SPACE_CONSTANT)
        printf("const ");
    printf("%s%s%s", *argument->type_name ? argument->type_name : argument->kind_name, *argument->name ? " " : "",
           argument->name);
}

static void print_signature(const struct kiln_kernel_info *kernel)
{
    printf("  %s(", kernel->name);
    for (uint32_t i = 0; i < kernel->visible_count; i++) {
        fputs(i ? ", " : "", stdout);
        print_argument(&kernel->arguments[i]);
    }
    puts(")");
}

static void print_row(const struct kiln_target *target, const struct kiln_kernel_info *kernel, int name_width)
{
    struct kiln_occupancy occupancy = kiln_occupancy_of(target, kernel);
    printf("  %-*s %6u %6u %6u %7u%c %6u %7llu %5u  %2u of %u", name_width, kernel->name, kernel->vgprs, kernel->sgprs,
           kernel->lds_bytes, kernel->scratch_bytes, kernel->uses_dynamic_stack ? '+' : ' ',
           kernel->vgpr_spills + kernel->sgpr_spills, (unsigned long long)kernel->code_bytes, kernel->visible_count,
           occupancy.waves, occupancy.most_waves);
    if (occupancy.waves < occupancy.most_waves)
        printf(", limited by %s", occupancy.limit);
    putchar('\n');
}

void cli_print_kernels(const struct kiln_code_object *object)
{
    const struct kiln_target *target = object->target.target;
    printf("%s%s%s (%s), code object v%u\n", cli_style(stdout, CLI_BOLD), kiln_target_id_name(object->target).text,
           cli_style(stdout, CLI_PLAIN),
           target->flags & KILN_TARGET_GENERIC ? kiln_target_members(target).text : target->board.name,
           object->version);
    if (!object->kernel_count) {
        puts("  no kernels");
        return;
    }

    enum { WIDEST_NAME = 60 };
    size_t name_width = strlen("KERNEL");
    for (size_t i = 0; i < object->kernel_count; i++)
        name_width = KILN_MAX(name_width, KILN_MIN(strlen(object->kernels[i].name), WIDEST_NAME));
    printf("  %-*s  VGPRS  SGPRS    LDS SCRATCH  SPILLS    CODE  ARGS  OCCUPANCY\n", (int)name_width, "KERNEL");
    for (size_t i = 0; i < object->kernel_count; i++)
        print_row(object->target.target, &object->kernels[i], (int)name_width);
    putchar('\n');
    for (size_t i = 0; i < object->kernel_count; i++)
        print_signature(&object->kernels[i]);
}

static void add_argument(cJSON *array, const struct kiln_argument_info *argument)
{
    cJSON *item = cli_json_append(array);
    cli_json_add_text(item, "name", argument->name);
    cli_json_add_text(item, "type", argument->type_name);
    cli_json_add_text(item, "kind", argument->kind_name);
    cJSON_AddStringToObject(item, "address_space", space_names[argument->space]);
    cJSON_AddStringToObject(item, "access", access_names[argument->access]);
    cJSON_AddNumberToObject(item, "offset", argument->offset);
    cJSON_AddNumberToObject(item, "size", argument->size);
}

static void add_kernel(cJSON *array, const struct kiln_target *target, const struct kiln_kernel_info *kernel)
{
    struct kiln_occupancy occupancy = kiln_occupancy_of(target, kernel);
    const struct {
        const char *key;
        uint64_t value;
    } figures[] = {
        {"vgprs", kernel->vgprs},
        {"agprs", kernel->agprs},
        {"sgprs", kernel->sgprs},
        {"lds_bytes", kernel->lds_bytes},
        {"scratch_bytes", kernel->scratch_bytes},
        {"vgpr_spills", kernel->vgpr_spills},
        {"sgpr_spills", kernel->sgpr_spills},
        {"code_bytes", kernel->code_bytes},
        {"wave_size", kernel->wave_size},
        {"max_work_group_size", kernel->max_group_size},
        {"occupancy", occupancy.waves},
        {"max_occupancy", occupancy.most_waves},
    };
    cJSON *item = cli_json_append(array);
    cli_json_add_text(item, "name", kernel->name);
    for (size_t i = 0; i < KILN_COUNT(figures); i++)
        cJSON_AddNumberToObject(item, figures[i].key, (double)figures[i].value);
    cJSON_AddStringToObject(item, "occupancy_limit", occupancy.limit);
    cJSON_AddBoolToObject(item, "dynamic_stack", kernel->uses_dynamic_stack);
    cJSON *arguments = cJSON_AddArrayToObject(item, "arguments");
    for (uint32_t i = 0; i < kernel->visible_count; i++)
        add_argument(arguments, &kernel->arguments[i]);
}

void cli_json_add_kernels(cJSON *parent, const struct kiln_code_object *object)
{
    cJSON_AddNumberToObject(parent, "code_object_version", object->version);
    cJSON *kernels = cJSON_AddArrayToObject(parent, "kernels");
    for (size_t i = 0; i < object->kernel_count; i++)
        add_kernel(kernels, object->target.target, &object->kernels[i]);
}
