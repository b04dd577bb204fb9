#include "compiler/worker/target_machines.hpp"

#include <map>
#include <tuple>

#include <clang/Basic/Diagnostic.h>
#include <clang/Basic/TargetInfo.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>

namespace kiln
{
namespace
{

using namespace llvm;

constexpr StringLiteral amdhsaTriple = "amdgcn-amd-amdhsa";
constexpr size_t maxMachines = 16; // each holds about two megabytes, and the worker is meant to stay small

// The registry's entry as it was before the interception.
Target realTarget;
// By processor, features and level. Never freed, like all that clang makes here.
std::map<std::tuple<std::string, std::string, CodeGenOptLevel>, TargetMachine *> prepared;

// A machine reads these when it is made, and all other options only when it runs.
auto optionsReadEarly(const TargetOptions &options)
{
    return std::make_tuple(options.BinutilsVersion, bool(options.DisableIntegratedAS), options.ExceptionModel,
                           bool(options.MCOptions.PreserveAsmComments));
}

TargetMachine *createOrReuse(const Target &, const Triple &triple, StringRef cpu, StringRef features,
                             const TargetOptions &options, std::optional<Reloc::Model> relocation,
                             std::optional<CodeModel::Model> codeModel, CodeGenOptLevel level, bool jit)
{
    auto entry = prepared.extract({cpu.str(), features.str(), level});
    if (!entry || triple.str() != amdhsaTriple || codeModel ||
        optionsReadEarly(entry.mapped()->Options) != optionsReadEarly(options))
        return realTarget.createTargetMachine(triple.str(), cpu, features, options, relocation, codeModel, level, jit);
    entry.mapped()->Options = options;
    return entry.mapped();
}

// A machine keeps its tables by the attributes of the functions that it meets. A wrong guess here only wastes time.
const TargetRegisterInfo &buildTables(TargetMachine &machine, StringRef cpu, StringRef features)
{
    LLVMContext context;
    Module module("", context);
    auto *function =
        Function::Create(FunctionType::get(Type::getVoidTy(context), false), Function::ExternalLinkage, "", module);
    function->addFnAttr("target-cpu", cpu);
    function->addFnAttr("target-features", features);
    return *machine.getSubtargetImpl(*function)->getRegisterInfo();
}

// They are worked out on first use. A kernel asks for those of each single register, and of the groups that it uses.
void findAliases(const TargetRegisterInfo &registers)
{
    constexpr size_t lowestGroups = 32, widestInBits = 128;
    for (const TargetRegisterClass *kind : registers.regclasses()) {
        if (!kind->isAllocatable() || registers.getRegSizeInBits(*kind) > widestInBits)
            continue;
        bool areSingle = StringRef(registers.getRegClassName(kind)).ends_with("GPR_32");
        for (MCPhysReg number : kind->getRegisters().take_front(areSingle ? SIZE_MAX : lowestGroups))
            MCRegAliasIterator(number, &registers, true);
    }
}

} // namespace

void interceptTargetMachines()
{
    std::string error;
    auto *target = const_cast<Target *>(TargetRegistry::lookupTarget(amdhsaTriple, error));
    realTarget = *target;
    TargetRegistry::RegisterTargetMachine(*target, createOrReuse);
}

bool prepareTargetMachine(const std::string &cpu, const std::vector<std::string> &features)
{
    const CodeGenOptLevel level = CodeGenOptLevel::Aggressive;
    auto options = std::make_shared<clang::TargetOptions>();
    options->Triple = amdhsaTriple;
    options->CPU = cpu;
    options->FeaturesAsWritten = features;
    clang::DiagnosticsEngine silent(new clang::DiagnosticIDs, new clang::DiagnosticOptions,
                                    new clang::IgnoringDiagConsumer);
    IntrusiveRefCntPtr<clang::TargetInfo> info = clang::TargetInfo::CreateTargetInfo(silent, options);
    std::string allFeatures = join(options->Features, ",");
    if (!info || prepared.size() == maxMachines || prepared.count({cpu, allFeatures, level}))
        return false;

    TargetMachine *machine = realTarget.createTargetMachine(amdhsaTriple, cpu, allFeatures, {}, Reloc::PIC_, {}, level);
    // Clang gives the device libraries' functions every feature, and leaves a few off the program's own.
    buildTables(*machine, cpu, allFeatures);
    erase_if(options->Features, [&info](StringRef feature) { return info->isReadOnlyFeature(feature.drop_front()); });
    findAliases(buildTables(*machine, cpu, join(options->Features, ",")));
    prepared[{cpu, allFeatures, level}] = machine;
    return true;
}

void forgetTargetMachines()
{
    prepared.clear();
}

} // namespace kiln
