#include "compiler/toolchain/search.h"

#include <stdlib.h>

#include "base/roots.h"
#include "os/path.h"

const char *const kiln_program_folders[3] = {"llvm/bin", "lib/llvm/bin", "bin"};

bool kiln_search_is_new(struct kiln_search *search, const char *path)
{
    char *resolved = kiln_path_resolve(path);
    bool fresh = resolved && !kiln_strings_contain(&search->seen, resolved);
    if (fresh)
        kiln_strings_add(&search->seen, resolved);
    free(resolved);
    return fresh;
}

char *kiln_search_absolute(const char *path)
{
    if (kiln_path_is_absolute(path))
        return kiln_format("%s", path);
    char *here = kiln_path_resolve(".");
    char *absolute = here ? kiln_path_join(here, path) : NULL;
    free(here);
    return absolute;
}

void kiln_search_add_once(struct kiln_strings *list, char *item)
{
    if (item && kiln_strings_contain(list, item))
        free(item);
    else
        kiln_strings_adopt(list, item);
}

char *kiln_search_setting(struct kiln_search *search, enum kiln_setting setting)
{
    const char *text = kiln_setting_text(setting);
    struct kiln_span trimmed = kiln_span_trim(kiln_span_of(text ? text : ""));
    char *path = trimmed.size ? kiln_span_copy(trimmed) : NULL;
    search->failed |= trimmed.size && !path;
    return path;
}

static void finish_survey(struct kiln_survey *survey)
{
    for (size_t i = 0; i < survey->clang_count; i++)
        kiln_clang_finish(&survey->clangs[i]);
    for (size_t i = 0; i < survey->libs_count; i++)
        free(survey->libs[i].folder);
    free(survey->clangs);
    free(survey->libs);
    kiln_strings_finish(&survey->clang_places);
    kiln_strings_finish(&survey->libs_places);
    kiln_strings_finish(&survey->problems);
}

bool kiln_survey_make(struct kiln_survey *out_survey)
{
    *out_survey = (struct kiln_survey){0};
    struct kiln_search search = {.survey = out_survey};
    struct kiln_strings roots = {0};
    kiln_roots_named(&roots);
    size_t named_roots = roots.count;
    kiln_roots_usual(&roots);
    kiln_roots_of_system(&search.system_roots);

    kiln_search_clangs(&search, &roots, named_roots);
    search.failed |= search.seen.failed;
    kiln_strings_finish(&search.seen);
    kiln_search_libs(&search, &roots, named_roots);

    bool failed = search.failed || search.seen.failed || search.system_roots.failed || roots.failed ||
                  out_survey->clang_places.failed || out_survey->libs_places.failed || out_survey->problems.failed;
    kiln_strings_finish(&search.seen);
    kiln_strings_finish(&search.system_roots);
    kiln_strings_finish(&roots);
    if (failed)
        finish_survey(out_survey);
    return !failed;
}
