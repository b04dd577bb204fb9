#include "compiler/worker/preview.hpp"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>

extern "C" {
#include "compiler/jobs/supervisor.h"
}

namespace kiln
{
namespace
{

int previewFile = -1;

struct PreviewPass : llvm::PassInfoMixin<PreviewPass> {
    clang::CompilerInstance &clang;
    int fd;

    static bool isRequired()
    {
        return true;
    }

    llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &)
    {
        llvm::raw_fd_ostream(fd, /*shouldClose=*/false) << module;
        if (!kiln_runner_ask()) {
            clang.getPreprocessor().EndSourceFile(); // which writes the dependency file
            kiln_runner_end(0);
        }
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
        builder.registerPipelineStartEPCallback([&clang, fd](llvm::ModulePassManager &passes, llvm::OptimizationLevel) {
            passes.addPass(PreviewPass{{}, clang, fd});
        });
    });
}

} // namespace kiln
