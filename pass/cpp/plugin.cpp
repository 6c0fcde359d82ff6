// Loading and registration. Until the host's version is known to match, nothing here may call into LLVM.
#include "stack/src/entry.rs.h"
#include "stack/src/llvm/bridge.rs.h"

#include <llvm-c/Core.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/CommandLine.h>
#if LLVM_VERSION_MAJOR >= 19
#include <llvm/Passes/PassBuilder.h>
#endif

using namespace llvm;

#if LLVM_VERSION_MAJOR == 18
// llvm-plugin refers to this option of LLVM 18 in code that never runs here. Other versions lack it, and
// would refuse to load the plugin, so it gets a private stand-in.
extern "C" {
alignas(cl::opt<bool>) __attribute__((visibility("hidden"))) char UseNewDbgInfoFormat[sizeof(cl::opt<bool>)];
}
#endif

namespace stack {
namespace {

// Zero for versions before 16, which cannot tell.
unsigned host_version() {
  // The reference is weak. Reading it through a volatile keeps the test.
  auto *volatile get_version = &LLVMGetVersion;
  unsigned major = 0;
  if (get_version)
    get_version(&major, nullptr, nullptr);
  return major;
}

// Made while the plugin loads, before the host parses its command line, and never freed.
cl::list<std::string> *const options = [] {
  const char *name = "stack-options";
  bool can_register = host_version() == LLVM_VERSION_MAJOR && !cl::getRegisteredOptions().count(name);
  return can_register ? new cl::list<std::string>(StringRef(name), cl::desc("Options for Stack, separated by commas"))
                      : nullptr;
}();

// LLVM's PassPluginLibraryInfo, which gained a field in LLVM 22. The host provides the memory, so an older
// one's is too small for that field: it is written only if the host has it. Declaring a copy constructor
// makes the compiler build the result in place.
struct PluginInfo {
  explicit PluginInfo(unsigned host) : api_version(host >= 22 ? 2 : 1) {
    if (host == LLVM_VERSION_MAJOR)
      register_callbacks = [](PassBuilder &builder) { register_passes(builder); };
    if (host >= 22)
      before_code_generation = nullptr;
  }
  PluginInfo(const PluginInfo &);

  uint32_t api_version;
  const char *name = "stack";
  // stack-scan and the CMake package look for this text to learn which clang they need.
  const char *version = STACK_VERSION " libstack for LLVM " LLVM_VERSION_STRING;
  void (*register_callbacks)(PassBuilder &) = [](PassBuilder &) {};
  void *volatile before_code_generation;
};

} // namespace

// The caller is C++. The linkage only gives entry.rs a plain name to jump to.
// NOLINTNEXTLINE(clang-diagnostic-return-type-c-linkage)
extern "C" __attribute__((visibility("hidden"))) PluginInfo stack_plugin_info() {
  unsigned host = host_version();
  if (host != LLVM_VERSION_MAJOR)
    warn_of_version(LLVM_VERSION_MAJOR, host);
  return PluginInfo(host);
}

rust::Vec<rust::String> command_line_options() {
  rust::Vec<rust::String> lists;
  if (options)
    for (const std::string &list : *options)
      lists.push_back(rust::String::lossy(list));
  return lists;
}

#if LLVM_VERSION_MAJOR >= 19
namespace {

struct Pass : PassInfoMixin<Pass> {
  Pass(std::string pass, std::string level) : pass(std::move(pass)), level(std::move(level)) {}
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    return run_pass(module, pass, level) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
  static StringRef name() { return "stack"; }
  static bool isRequired() { return true; }

  std::string pass, level;
};

} // namespace

void register_natively(PassBuilder &builder, bool keeps_tables) {
  if (keeps_tables)
    builder.registerOptimizerLastEPCallback(
        [](ModulePassManager &passes, auto...) { passes.addPass(Pass("stack-keep-tables", "")); });
  builder.registerPipelineStartEPCallback([](ModulePassManager &passes, OptimizationLevel level) {
    char letter = level.getSizeLevel() ? "sz"[level.getSizeLevel() - 1] : "0123"[level.getSpeedupLevel()];
    passes.addPass(Pass("stack", {'O', letter}));
  });
  builder.registerPipelineParsingCallback(
      [](StringRef name, ModulePassManager &passes, ArrayRef<PassBuilder::PipelineElement>) {
        bool is_ours = name == "stack" || name == "stack-annotate";
        if (is_ours)
          passes.addPass(Pass(name.str(), "O2"));
        return is_ours;
      });
}
#endif

} // namespace stack
