#include "compiler/options/obsolete_options.h"

#include <string.h>

#include "base/text.h"

/* Each is written -fNAME or -fno-NAME. A final dash stands for a family. */
static const char f_switches[] =
    "aa-for-barrier alias bin- c99-inline debug-call debug-linker def-res-id disable-avx enable-dump fma-enable "
    "force-jit force-llvm inline lib-no-inline macro-call mad-enable multi-level-call only-bin-source "
    "per-pointer-uav sc- stack-uav use-jit user-no-inline";

/* Each is written -mNAME or -mno-NAME. */
static const char m_switches[] = "fast-fma fast-fmaf image-support small-global-objects";

/* Each is written -NAME or --NAME, and may have =VALUE. */
static const char settings[] =
    "SRAE-threshold aa ap-threshold apt be bfo binary_is_spirv buildlog cg cl cl-internal-kernel dump-flags "
    "dump-prefix ebb fdiv2fmul fe fe-gen-spirv frontend h help ilcth ilkth ilsth inline-cost-threshold "
    "inline-kernel-size-threshold inline-size-threshold just-kernel kernel kernel-cache kernel-cache-wipe legacy licm "
    "limit-scalar-registers limit-vector-registers liveness load- lower-atomics lower-pipe-builtins m32 m64 mem2reg "
    "memcombine-max-vec-gen print-compile-phases prt-opt-liveness round-trip-spirv sc sc- scopt scras set-lds "
    "set-scalar-registers set-vector-registers simplifylibcall slc spir-std sr-threshold srt stack-alignment time "
    "unroll-allow-partial unroll-count unroll-threshold use-debugil use-link use-opt verify-hwspir verify-lwspir "
    "waves-opt-kernel-threshold wgs wokth";

static bool is_listed(const char *list, const char *name, size_t size)
{
    struct kiln_span item;
    while (kiln_next_item(&list, " ", &item)) {
        bool is_family = ((const char *)item.data)[item.size - 1] == '-';
        if ((is_family ? size > item.size : size == item.size) && memcmp(name, item.data, item.size) == 0)
            return true;
    }
    return false;
}

static bool is_switch(const char *word, const char *prefix, const char *list)
{
    if (!kiln_starts_with(word, prefix))
        return false;
    const char *name = word + strlen(prefix);
    name += kiln_starts_with(name, "no-") ? strlen("no-") : 0;
    return is_listed(list, name, strlen(name));
}

bool kiln_option_is_obsolete(const char *word)
{
    if (*word != '-')
        return false;
    const char *name = word + (word[1] == '-' ? 2 : 1);
    return is_switch(word, "-f", f_switches) || is_switch(word, "-m", m_switches) ||
           is_listed(settings, name, strcspn(name, "="));
}
