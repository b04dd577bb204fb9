/* kiln-worker: the supervisor, with clang and lld linked in so that a forked child can run a job's steps itself. */
#include <cstdlib>
#include <pthread.h>
#include <sys/wait.h>

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Driver/Options.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/FrontendDiagnostic.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <lld/Common/Driver.h>
#include <llvm/InitializePasses.h>
#include <llvm/PassRegistry.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/TargetSelect.h>

#include "compiler/worker/device_libraries.hpp"
#include "compiler/worker/fingerprint.hpp"
#include "compiler/worker/preview.hpp"
#include "compiler/worker/shortcuts.hpp"
#include "compiler/worker/target_machines.hpp"

extern "C" {
#include "compiler/jobs/supervisor.h"
#include "compiler/worker/warm_up.h"
}

LLD_HAS_DRIVER(elf)

// lld sets up every target that LLVM has. The link sends those calls here, which keeps all but AMDGPU out.
extern "C" void kiln_skip_target()
{
}

// Nor are the plug-ins wanted that a distribution may have built into clang, such as Polly.
#define HANDLE_EXTENSION(name)                                                                                         \
    llvm::PassPluginLibraryInfo get##name##PluginInfo()                                                                \
    {                                                                                                                  \
        return {LLVM_PLUGIN_API_VERSION, #name, "", [](llvm::PassBuilder &) {}};                                       \
    }
#include <llvm/Support/Extension.def>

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

// Clang says no more after a fatal error, but would still read the rest of the source.
struct StopAtFatalError : clang::TextDiagnosticPrinter {
    using TextDiagnosticPrinter::TextDiagnosticPrinter;

    void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic &diagnostic) override
    {
        TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
        if (level == clang::DiagnosticsEngine::Fatal)
            kiln_runner_end(W_EXITCODE(EXIT_FAILURE, 0));
    }
};

bool configure(clang::CompilerInstance &clang, Arguments arguments)
{
    // How messages are to be printed is itself among the arguments, so those about the arguments must wait.
    clang::TextDiagnosticBuffer messages;
    clang::DiagnosticsEngine early(new clang::DiagnosticIDs, new clang::DiagnosticOptions, &messages,
                                   /*ShouldOwnClient=*/false);
    bool valid = clang::CompilerInvocation::CreateFromArgs(clang.getInvocation(), arguments, early);
    clang.createDiagnostics();
    if (clang.getDiagnostics().getErrorsAsFatal())
        clang.getDiagnostics().setClient(new StopAtFatalError(llvm::errs(), &clang.getDiagnosticOpts()));
    messages.FlushDiagnostics(clang.getDiagnostics());
    return valid && !clang.getDiagnostics().hasErrorOccurred();
}

template <typename Action> clang::FrontendAction *createCodeGenerator(clang::CompilerInstance &clang)
{
    kiln::addPreviewPass(clang);
    bool takesOver = deviceLibraries().takeOver(clang);
    kiln::addFingerprintPass(clang);
    return new Action(takesOver ? &deviceLibraries().context() : nullptr);
}

// Clang's own choice would bring the static analyser and its solver into this program.
clang::FrontendAction *createAction(clang::CompilerInstance &clang)
{
    switch (clang.getFrontendOpts().ProgramAction) {
    case clang::frontend::EmitObj:
        return createCodeGenerator<clang::EmitObjAction>(clang);
    case clang::frontend::EmitAssembly:
        return createCodeGenerator<clang::EmitAssemblyAction>(clang);
    case clang::frontend::EmitBC:
        return new clang::EmitBCAction;
    case clang::frontend::EmitLLVM:
        return createCodeGenerator<clang::EmitLLVMAction>(clang);
    case clang::frontend::PrintPreprocessedInput:
        return new clang::PrintPreprocessedAction;
    case clang::frontend::RunPreprocessorOnly:
        return new clang::PreprocessOnlyAction;
    case clang::frontend::ASTDeclList:
        return new clang::ASTDeclListAction;
    case clang::frontend::ParseSyntaxOnly:
        return new clang::SyntaxOnlyAction;
    default:
        llvm::errs() << "error: the resident compiler cannot make this kind of output; set KILN_WORKER=0\n";
        return nullptr;
    }
}

bool isKilnsOwn(llvm::StringRef option)
{
#define SWITCH(first, last, name) name,
    static const llvm::StringRef switches[] = {
#include "compiler/workarounds/switches.def"
    };
#undef SWITCH
    return option.starts_with("--amdhsa-code-object-version=") || option == "-kiln-fingerprint" ||
           llvm::is_contained(switches, option);
}

// What an earlier step of this job has set.
std::vector<llvm::cl::Option *> ownOptions;
bool hasOtherOptions;

void resetLlvmOptions()
{
    if (std::exchange(hasOtherOptions, false))
        llvm::cl::ResetAllOptionOccurrences();
    for (llvm::cl::Option *option : std::exchange(ownOptions, {}))
        option->reset();
}

// LLVM's parser visits all of its thousands of options, so it is called only where a user has added some.
void applyLlvmOptions(const std::vector<std::string> &words)
{
    if (llvm::all_of(words, isKilnsOwn)) {
        for (llvm::StringRef word : words) {
            auto [name, value] = word.ltrim('-').split('=');
            llvm::cl::Option *option = llvm::cl::getRegisteredOptions().lookup(name);
            if (!option || option->addOccurrence(0, name, value))
                llvm::report_fatal_error("LLVM does not take " + word);
            ownOptions.push_back(option);
        }
        return;
    }

    // A target machine reads some options when it is made, though none of Kiln's own.
    kiln::forgetTargetMachines();
    hasOtherOptions = true;
    std::vector<const char *> argv = {"clang (LLVM option parsing)"};
    for (const std::string &word : words)
        argv.push_back(word.c_str());
    llvm::cl::ParseCommandLineOptions(static_cast<int>(argv.size()), argv.data());
}

bool runClang(Arguments argv)
{
    resetLlvmOptions();
    auto *clang = new clang::CompilerInstance;
    llvm::BuryPointer(clang);
    if (!configure(*clang, argv.drop_front()))
        return false;
    clang->getFrontendOpts().DisableFree = clang->getCodeGenOpts().DisableFree = true;
    llvm::ScopedFatalErrorHandler handler(reportFatalError, &clang->getDiagnostics());

    applyLlvmOptions(clang->getFrontendOpts().LLVMArgs);
    clang::FrontendAction *action = createAction(*clang);
    llvm::BuryPointer(action);
    return action && clang->ExecuteAction(*action);
}

bool runLld(Arguments argv)
{
    std::vector<const char *> named = {"ld.lld"};
    llvm::append_range(named, argv.drop_front());
    llvm::SaveAndRestore ignoring(kiln::ignoresLlvmOptions, true);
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

// Guessing is enough here and below: a child checks what it inherits against what clang really asks for.
std::vector<std::string> valuesOf(llvm::StringRef option, const kiln_job_step &step)
{
    std::vector<std::string> values;
    for (size_t i = 1; i < step.arguments.count; i++)
        if (step.arguments.items[i - 1] == option)
            values.emplace_back(step.arguments.items[i]);
    return values;
}

// Previews need nothing that the step after them does not.
llvm::ArrayRef<kiln_job_step> mainSteps(const kiln_job &job)
{
    return llvm::ArrayRef(job.steps, job.step_count)
        .drop_front(job.preview ? std::min<size_t>(KILN_STAGE_COUNT, job.step_count) : 0);
}

bool prepareLibraries(const kiln_job &job)
{
    bool changed = false;
    for (const kiln_job_step &step : mainSteps(job))
        for (const std::string &path : valuesOf("-mlink-builtin-bitcode", step))
            changed |= path[0] == '/' && deviceLibraries().load(path);
    return changed;
}

bool prepareTargets(const kiln_job &job)
{
    bool changed = false;
    for (const kiln_job_step &step : mainSteps(job))
        if (std::vector<std::string> cpus = valuesOf("-target-cpu", step); !cpus.empty())
            changed |= kiln::prepareTargetMachine(cpus.back(), valuesOf("-target-feature", step));
    return changed;
}

// The first job waits for the libraries to be read. What is needed besides is made meanwhile, on another core.
void prepareFirstJob(const kiln_job &job)
{
    auto prepareTheRest = [](void *first) -> void * {
        prepareTargets(*static_cast<const kiln_job *>(first));
        llvm::initializeCodeGen(*llvm::PassRegistry::getPassRegistry());
        llvm::cl::getRegisteredOptions();
        clang::driver::getDriverOptTable();
        return nullptr;
    };
    pthread_t thread;
    if (pthread_create(&thread, nullptr, prepareTheRest, const_cast<kiln_job *>(&job)) != 0)
        return;
    prepareLibraries(job);
    pthread_join(thread, nullptr);
    kiln_release_code();
}

bool prepareJob(const kiln_job *job)
{
    static size_t jobs = 0;
    if (++jobs == 1)
        prepareFirstJob(*job);
    else if (jobs == 2)
        kiln_gather_code(); // a process with one job would not gain by it
    bool changed = prepareLibraries(*job);
    changed |= prepareTargets(*job);
    if (changed)
        kiln_release_code();
    return changed;
}

} // namespace

int main()
{
    kiln_tune_memory();
    llvm::install_out_of_memory_new_handler();
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
    LLVMInitializeAMDGPUAsmParser();
    kiln::interceptTargetMachines();

    const kiln_step_engine engine = {prepareJob, kiln_touch_pages, kiln_note_written_pages, runStep,
                                     kiln::requestPreview};
    // The application waits for this process to end, and has no use for LLVM's destructors.
    std::_Exit(kiln_supervise(&engine));
}
