#include "compiler/worker/fingerprint.hpp"

#include <sys/wait.h>

#include <clang/Frontend/CompilerInstance.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/TargetParser/TargetParser.h>
#include <llvm/Transforms/Utils/Local.h>

extern "C" {
#include "compiler/jobs/supervisor.h"
}

namespace kiln
{
namespace
{

using namespace llvm;

cl::opt<bool> wantsFingerprint("kiln-fingerprint", cl::ReallyHidden);

// The back end looks a name up in these tables. Only its assembler reads the stepping, for symbols that have a dot.
void describeProcessor(const std::string &triple, const std::string &cpu, raw_ostream &out)
{
    std::string error;
    std::unique_ptr<MCSubtargetInfo> info(
        TargetRegistry::lookupTarget(triple, error)->createMCSubtargetInfo(triple, cpu, ""));
    for (const SubtargetFeatureKV &feature : info->getAllProcessorFeatures())
        if (info->hasFeature(feature.Value))
            out << feature.Key << ' ';
    AMDGPU::IsaVersion version = AMDGPU::getIsaVersion(cpu);
    out << info->getSchedModel().getProcessorID() << ' ' << version.Major << ' ' << version.Minor << ' '
        << AMDGPU::getArchAttrAMDGCN(AMDGPU::parseArchAMDGCN(cpu)) << '\n';
}

// The libraries compare the GPU's number with others, which the optimiser folds first of all. Any other use stays.
void foldVersion(Module &module)
{
    GlobalVariable *version = module.getNamedGlobal("__oclc_ISA_version");
    if (!version || !version->isConstant() || !version->hasDefinitiveInitializer())
        return;
    SmallVector<WeakVH> users(version->users());
    for (Value *user : users)
        if (auto *load = dyn_cast_or_null<LoadInst>(user);
            load && load->isSimple() && load->getType() == version->getValueType())
            replaceAndRecursivelySimplify(load, version->getInitializer());
    for (Function &function : module)
        for (BasicBlock &block : function)
            if (isa<SwitchInst>(block.getTerminator()))
                ConstantFoldTerminator(&block);
    if (version->use_empty() && version->hasLocalLinkage())
        version->eraseFromParent();
}

struct FingerprintPass : PassInfoMixin<FingerprintPass> {
    clang::CompilerInstance &clang;

    static bool isRequired()
    {
        return true;
    }

    PreservedAnalyses run(Module &module, ModuleAnalysisManager &)
    {
        const std::string &cpu = clang.getTargetOpts().CPU;
        foldVersion(module);
        for (Function &function : module)
            if (function.getFnAttribute("target-cpu").getValueAsString() == cpu)
                function.addFnAttr("target-cpu", "own");

        std::error_code error;
        raw_fd_ostream out(clang.getFrontendOpts().OutputFile, error);
        describeProcessor(module.getTargetTriple(), cpu, out);
        WriteBitcodeToFile(module, out);
        out.close();
        kiln_runner_end(W_EXITCODE(error || out.has_error() ? EXIT_FAILURE : EXIT_SUCCESS, 0));
    }
};

} // namespace

void addFingerprintPass(clang::CompilerInstance &clang)
{
    if (!wantsFingerprint)
        return;
    clang.getCodeGenOpts().PassBuilderCallbacks.emplace_back([&clang](PassBuilder &builder) {
        builder.registerPipelineStartEPCallback(
            [&clang](ModulePassManager &passes, OptimizationLevel) { passes.addPass(FingerprintPass{{}, clang}); });
    });
}

} // namespace kiln
