#include "compiler/worker/preview.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Scalar/AnnotationRemarks.h>

extern "C" {
#include "compiler/jobs/supervisor.h"
}

namespace kiln
{
namespace
{

int previewFile = -1;

struct Previews {
    clang::CompilerInstance &clang;
    int fd;
    bool showsOptimised = false;

    void show(kiln_job_stage stage, const llvm::Module &module)
    {
        if (clang.getDiagnostics().hasErrorOccurred() || ftruncate(fd, 0) != 0 || lseek(fd, 0, SEEK_SET) != 0)
            kiln_runner_end(W_EXITCODE(EXIT_FAILURE, 0));
        llvm::raw_fd_ostream(fd, /*shouldClose=*/false) << module;
        kiln_job_verdict verdict = kiln_runner_ask(stage);
        if (verdict == KILN_VERDICT_STOP) {
            clang.getPreprocessor().EndSourceFile(); // which writes the dependency file
            kiln_runner_end(0);
        }
        showsOptimised = verdict == KILN_VERDICT_SHOW_NEXT;
    }

    // No pass can be added at the very end of the optimiser, but every pipeline ends with this one, which only reads.
    void showAfterLastPass(llvm::PassInstrumentationCallbacks &callbacks)
    {
        callbacks.registerAfterPassCallback([this](llvm::StringRef pass, llvm::Any unit, const auto &) {
            if (showsOptimised && pass == llvm::AnnotationRemarksPass::name())
                show(KILN_STAGE_OPTIMISER, *llvm::any_cast<const llvm::Function *>(unit)->getParent());
        });
    }
};

struct PreviewPass : llvm::PassInfoMixin<PreviewPass> {
    Previews previews;
    llvm::PassInstrumentationCallbacks &callbacks;

    static bool isRequired()
    {
        return true;
    }

    llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &)
    {
        previews.show(KILN_STAGE_FRONT_END, module);
        if (previews.showsOptimised)
            previews.showAfterLastPass(callbacks);
        return llvm::PreservedAnalyses::all();
    }
};

} // namespace

void requestPreview(int fd)
{
    previewFile = fd;
}

void addPreviewPass(clang::CompilerInstance &clang)
{
    int fd = std::exchange(previewFile, -1);
    if (fd < 0)
        return;
    clang.getCodeGenOpts().PassBuilderCallbacks.emplace_back([&clang, fd](llvm::PassBuilder &builder) {
        builder.registerPipelineStartEPCallback([&, fd](llvm::ModulePassManager &passes, llvm::OptimizationLevel) {
            passes.addPass(PreviewPass{{}, {clang, fd}, *builder.getPassInstrumentationCallbacks()});
        });
    });
}

} // namespace kiln
