/* kiln-worker: the supervisor, with clang and lld linked in so that a forked child can run a job's steps itself. */
#include <cstdlib>
#include <sys/wait.h>

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendDiagnostic.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <clang/FrontendTool/Utils.h>
#include <lld/Common/Driver.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>

#include "compiler/worker/device_libraries.hpp"

extern "C" {
#include "compiler/jobs/supervisor.h"
}

LLD_HAS_DRIVER(elf)

namespace
{

using Arguments = llvm::ArrayRef<const char *>;

kiln::DeviceLibraries &deviceLibraries()
{
    static auto *libraries = new kiln::DeviceLibraries;
    return *libraries;
}

[[noreturn]] void reportFatalError(void *diagnostics, const char *message, bool)
{
    static_cast<clang::DiagnosticsEngine *>(diagnostics)->Report(clang::diag::err_fe_error_backend) << message;
    std::_Exit(EXIT_FAILURE);
}

bool configure(clang::CompilerInstance &clang, Arguments arguments)
{
    // How messages are to be printed is itself among the arguments, so those about the arguments must wait.
    clang::TextDiagnosticBuffer messages;
    clang::DiagnosticsEngine early(new clang::DiagnosticIDs, new clang::DiagnosticOptions, &messages,
                                   /*ShouldOwnClient=*/false);
    bool valid = clang::CompilerInvocation::CreateFromArgs(clang.getInvocation(), arguments, early);
    clang.createDiagnostics();
    messages.FlushDiagnostics(clang.getDiagnostics());
    return valid && !clang.getDiagnostics().hasErrorOccurred();
}

// An action that links the device libraries quickly, or null if the step has no use for one.
std::unique_ptr<clang::FrontendAction> createQuickAction(clang::CompilerInstance &clang)
{
    clang::frontend::ActionKind kind = clang.getFrontendOpts().ProgramAction;
    if ((kind != clang::frontend::EmitObj && kind != clang::frontend::EmitAssembly) ||
        !deviceLibraries().takeOver(clang))
        return nullptr;
    if (kind == clang::frontend::EmitObj)
        return std::make_unique<clang::EmitObjAction>(&deviceLibraries().context());
    return std::make_unique<clang::EmitAssemblyAction>(&deviceLibraries().context());
}

void applyLlvmOptions(const std::vector<std::string> &options)
{
    std::vector<const char *> argv = {"clang (LLVM option parsing)"};
    for (const std::string &option : options)
        argv.push_back(option.c_str());
    if (!options.empty())
        llvm::cl::ParseCommandLineOptions(static_cast<int>(argv.size()), argv.data());
}

bool runClang(Arguments argv)
{
    static bool hasRun = false;
    if (std::exchange(hasRun, true))
        llvm::cl::ResetAllOptionOccurrences();

    auto *clang = new clang::CompilerInstance;
    llvm::BuryPointer(clang);
    if (!configure(*clang, argv.drop_front()))
        return false;
    clang->getFrontendOpts().DisableFree = clang->getCodeGenOpts().DisableFree = true;
    llvm::ScopedFatalErrorHandler handler(reportFatalError, &clang->getDiagnostics());

    std::unique_ptr<clang::FrontendAction> action = createQuickAction(*clang);
    if (!action)
        return clang::ExecuteCompilerInvocation(clang);
    applyLlvmOptions(clang->getFrontendOpts().LLVMArgs);
    bool succeeded = clang->ExecuteAction(*action);
    llvm::BuryPointer(std::move(action));
    return succeeded;
}

bool runLld(Arguments argv)
{
    std::vector<const char *> named = {"ld.lld"};
    llvm::append_range(named, argv.drop_front());
    return lld::lldMain(named, llvm::outs(), llvm::errs(), {{lld::Gnu, &lld::elf::link}}).retCode == 0;
}

int runStep(kiln_job_tool tool, const kiln_strings *argv, uint64_t memory)
{
    kiln_limit_memory(memory);
    Arguments arguments(argv->items, argv->count);
    bool succeeded = tool == KILN_TOOL_CLANG ? runClang(arguments) : runLld(arguments);
    llvm::outs().flush();
    return W_EXITCODE(succeeded ? EXIT_SUCCESS : EXIT_FAILURE, 0);
}

bool loadLibraries(const kiln_job *job)
{
    bool loadedAny = false;
    for (const kiln_job_step &step : llvm::ArrayRef(job->steps, job->step_count)) {
        char *const *items = step.arguments.items;
        for (size_t i = 1; i < step.arguments.count; i++)
            if (llvm::StringRef(items[i - 1]) == "-mlink-builtin-bitcode" && items[i][0] == '/')
                loadedAny |= deviceLibraries().load(items[i]);
    }
    return loadedAny;
}

} // namespace

int main()
{
    llvm::install_out_of_memory_new_handler();
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
    LLVMInitializeAMDGPUAsmParser();

    const kiln_step_engine engine = {loadLibraries, nullptr, runStep};
    // The application waits for this process to end, and has no use for LLVM's destructors.
    std::_Exit(kiln_supervise(&engine));
}
