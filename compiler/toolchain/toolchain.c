#include "compiler/toolchain/toolchain.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/settings.h"
#include "compiler/compiler.h"
#include "compiler/toolchain/search.h"
#include "os/environment.h"
#include "os/file.h"

#define GET_A_COMPILER                                                                                                 \
    "Install clang and lld (on Debian: apt install clang-19 lld-19; on Windows: AMD's HIP SDK), or set KILN_CLANG."
#define GET_LIBRARIES "Install them (on Debian: apt install rocm-device-libs), or set KILN_DEVICE_LIBS."
#define GET_NEWER_LIBRARIES                                                                                            \
    "Install newer ones (conda-forge's rocm-device-libs 6.4.3, or ROCm's), and name them with KILN_DEVICE_LIBS."

/* Surveys are only ever added, so that readers need no lock and a fork can catch none held. */
static _Atomic(struct kept_survey *) kept_surveys;

struct kept_survey {
    struct kiln_survey survey;
    char *settings;
    struct kept_survey *next;
};

static char *describe_settings(void)
{
    static const enum kiln_setting settings[] = {KILN_SETTING_CLANG, KILN_SETTING_DEVICE_LIBS, KILN_SETTING_ROCM_PATH,
                                                 KILN_SETTING_HIP_PATH, KILN_SETTING_CONDA_PREFIX};
    struct kiln_text text = {0};
    for (size_t i = 0; i <= KILN_COUNT(settings); i++) {
        const char *value = i < KILN_COUNT(settings) ? kiln_setting_text(settings[i]) : kiln_environment_get("PATH");
        kiln_text_printf(&text, "%s\n", value ? value : "");
    }
    return kiln_text_take(&text);
}

/* A search that an accident spoiled is made again, a few times. */
static const struct kiln_survey *find_survey(const char *settings)
{
    enum { MOST_ATTEMPTS = 4 };
    unsigned attempts = 0;
    for (const struct kept_survey *kept = atomic_load(&kept_surveys); kept; kept = kept->next) {
        if (strcmp(kept->settings, settings) == 0 && (!kept->survey.was_interrupted || ++attempts == MOST_ATTEMPTS))
            return &kept->survey;
    }
    return NULL;
}

const struct kiln_survey *kiln_toolchain_survey(void)
{
    char *settings = describe_settings();
    if (!settings)
        return NULL;
    const struct kiln_survey *earlier = find_survey(settings);
    if (earlier) {
        free(settings);
        return earlier;
    }

    struct kept_survey *kept = calloc(1, sizeof(*kept));
    if (!kept || !kiln_survey_make(&kept->survey)) {
        free(settings);
        free(kept);
        return NULL;
    }
    kept->settings = settings;
    while (!atomic_compare_exchange_weak(&kept_surveys, &kept->next, kept))
        continue;
    return &kept->survey;
}

char *kiln_isa_library(const struct kiln_device_libs *libs, const struct kiln_target *target)
{
    return kiln_format("%s/oclc_isa_version_%s.bc", libs->folder, target->name + strlen("gfx"));
}

static bool libs_serve(const struct kiln_device_libs *libs, const struct kiln_target *target)
{
    char *path = kiln_isa_library(libs, target);
    bool present = kiln_file_exists(path);
    free(path);
    return present;
}

static bool uses_worker(const struct kiln_clang *clang)
{
    return clang->matches_worker && kiln_setting_value(KILN_SETTING_WORKER);
}

static bool clang_serves(const struct kiln_clang *clang, const struct kiln_target *target,
                         struct kiln_toolchain_needs needs, struct kiln_reason *reason)
{
    if (clang->is_only_worker && !uses_worker(clang))
        return kiln_refuse(reason, "KILN_WORKER turns it off");
    if (!clang->linker && !uses_worker(clang))
        return kiln_refuse(reason, "no ld.lld was found for it (on Debian: apt install lld-%u)", clang->major);
    if (clang->major < target->first_clang && !clang->is_amds)
        return kiln_refuse(reason, "%s needs clang %u or later", target->name, target->first_clang);
    if (target->last_clang && clang->major > target->last_clang)
        return kiln_refuse(reason, "%s was dropped after clang %u", target->name, target->last_clang);
    kiln_target_settle_object_version(target, &needs.object_version, NULL);
    unsigned first = needs.object_version >= 6 ? 19 : needs.object_version == 5 ? 16 : 0;
    if (clang->major + clang->is_amds < first)
        return kiln_refuse(reason, "code object v%u needs clang %u or later", needs.object_version, first);
    if (clang->major < needs.bitcode_major)
        return kiln_refuse(reason, "it cannot read the inputs, which clang %u compiled", needs.bitcode_major);
    return true;
}

/* What the user named comes first, then the newest libraries, then the worker's LLVM whether or not the worker runs. */
static unsigned rank(const struct kiln_clang *clang, const struct kiln_device_libs *libs)
{
    return (unsigned)libs->is_named << 12 | (unsigned)clang->is_named << 11 | libs->llvm_major << 1 |
           clang->matches_worker;
}

static void add_lines(struct kiln_text *text, const char *indent, const struct kiln_strings *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        kiln_text_printf(text, "%s%s\n", indent, lines->items[i]);
}

static void explain_absence(const char *what, enum kiln_setting setting, const char *advice,
                            const struct kiln_strings *places, struct kiln_text *why_not)
{
    if (kiln_setting_text(setting)) {
        kiln_text_printf(why_not, "%s gives no usable %s. Correct it or unset it.\n", kiln_settings[setting].name,
                         what);
        return;
    }
    kiln_text_printf(why_not, "Found no usable %s. %s These folders were tried:\n", what, advice);
    add_lines(why_not, "  ", places);
}

static void explain(const struct kiln_survey *survey, const struct kiln_target *target,
                    struct kiln_toolchain_needs needs, struct kiln_text *why_not)
{
    if (!survey->clang_count || !survey->libs_count)
        add_lines(why_not, "", &survey->problems);
    if (!survey->clang_count)
        explain_absence("compiler", KILN_SETTING_CLANG, GET_A_COMPILER, &survey->clang_places, why_not);
    if (!survey->libs_count)
        explain_absence("device libraries", KILN_SETTING_DEVICE_LIBS, GET_LIBRARIES, &survey->libs_places, why_not);

    const struct kiln_device_libs *oldest = NULL;
    for (size_t i = 0; i < survey->libs_count; i++) {
        const struct kiln_device_libs *libs = &survey->libs[i];
        if (libs_serve(libs, target) && (!oldest || libs->llvm_major < oldest->llvm_major))
            oldest = libs;
    }
    for (size_t i = 0; !oldest && i < survey->libs_count; i++)
        kiln_text_printf(why_not, "The device libraries in %s lack %s. %s\n", survey->libs[i].folder, target->name,
                         i + 1 == survey->libs_count ? GET_NEWER_LIBRARIES : "");

    struct kiln_text unfit = {0};
    bool one_fits = false;
    for (size_t i = 0; i < survey->clang_count; i++) {
        const struct kiln_clang *clang = &survey->clangs[i];
        struct kiln_reason reason;
        bool fits = clang_serves(clang, target, needs, &reason);
        if (fits && oldest)
            fits = kiln_refuse(&reason, "the device libraries in %s need clang %u or later", oldest->folder,
                               oldest->llvm_major);
        one_fits |= fits;
        if (!fits)
            kiln_text_printf(&unfit, "%s (clang %u) will not do: %s.\n", clang->path, clang->major, reason.text);
    }
    if (!one_fits && unfit.size)
        kiln_text_printf(why_not, "%sInstall a clang and lld that fit, or name them with KILN_CLANG.\n", unfit.data);
    kiln_text_finish(&unfit);
}

bool kiln_toolchain_choose_for(const struct kiln_target *target, struct kiln_toolchain_needs needs,
                               struct kiln_toolchain *out_toolchain, struct kiln_text *why_not)
{
    const struct kiln_survey *survey = kiln_toolchain_survey();
    if (!survey) {
        kiln_text_add(why_not, "Memory ran out in the search for a compiler.\n");
        return false;
    }
    struct kiln_toolchain best = {0};
    for (size_t i = 0; i < survey->libs_count; i++) {
        const struct kiln_device_libs *libs = &survey->libs[i];
        if (!libs_serve(libs, target))
            continue;
        for (size_t j = 0; j < survey->clang_count; j++) {
            const struct kiln_clang *clang = &survey->clangs[j];
            if (clang->major >= libs->llvm_major && clang_serves(clang, target, needs, NULL) &&
                (!best.clang || rank(clang, libs) > rank(best.clang, best.libs)))
                best = (struct kiln_toolchain){clang, libs, uses_worker(clang)};
        }
    }
    if (!best.clang)
        explain(survey, target, needs, why_not);
    *out_toolchain = best;
    return best.clang;
}

bool kiln_toolchain_choose(const struct kiln_target *target, struct kiln_toolchain *out_toolchain,
                           struct kiln_text *why_not)
{
    return kiln_toolchain_choose_for(target, (struct kiln_toolchain_needs){0}, out_toolchain, why_not);
}

bool kiln_compiler_available(const struct kiln_target *target, struct kiln_text *why_not)
{
    struct kiln_toolchain toolchain;
    return kiln_toolchain_choose(target, &toolchain, why_not);
}
