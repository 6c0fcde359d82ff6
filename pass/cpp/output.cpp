// Everything that leaves the plugin: diagnostics, and the two changes to a module that users can ask for.
#include "stack/src/llvm/bridge.rs.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace stack {
namespace {

constexpr const char *pass_name = "stack";

template <class Text> StringRef view(const Text &text) {
  return {reinterpret_cast<const char *>(text.data()), text.size()};
}

// The nodes made here belong to the context, and nothing in the module refers to them.
DiagnosticLocation locate(const Function &function, const Diagnostic &diagnostic) {
  DISubprogram *source = function.getSubprogram();
  if (!source || diagnostic.line == 0)
    return {};
  LLVMContext &context = function.getContext();
  auto *scope = DILexicalBlockFile::get(context, source, DIFile::get(context, view(diagnostic.file), ""), 0);
  return DebugLoc(DILocation::get(context, diagnostic.line, diagnostic.column, scope));
}

template <class Remark> void emit_as(const Function &function, const Diagnostic &diagnostic) {
  Remark remark(pass_name, view(diagnostic.name), locate(function, diagnostic), &function.getEntryBlock());
  for (const Piece &piece : diagnostic.pieces)
    remark << DiagnosticInfoOptimizationBase::Argument(view(piece.key), view(piece.text));
  remark << DiagnosticInfoOptimizationBase::setExtraArgs();
  for (const Piece &piece : diagnostic.details)
    remark << DiagnosticInfoOptimizationBase::Argument(view(piece.key), view(piece.text));
  function.getContext().diagnose(remark);
}

} // namespace

Listeners listeners(const Module &module) {
  LLVMContext &context = module.getContext();
  const DiagnosticHandler &handler = *context.getDiagHandlerPtr();
  bool records = context.getLLVMRemarkStreamer();
  return {records || handler.isPassedOptRemarkEnabled(pass_name),
          records || handler.isMissedOptRemarkEnabled(pass_name),
          records || handler.isAnalysisRemarkEnabled(pass_name)};
}

void emit(const Value &value, const Diagnostic &diagnostic) {
  const auto *function = dyn_cast<Function>(&value);
  if (!function || function->empty())
    return;
  switch (diagnostic.severity) {
  case Severity::Remark:
    return emit_as<OptimizationRemark>(*function, diagnostic);
  case Severity::Warning:
    return emit_as<DiagnosticInfoOptimizationFailure>(*function, diagnostic);
  case Severity::Missed:
    return emit_as<OptimizationRemarkMissed>(*function, diagnostic);
  case Severity::Analysis:
    return emit_as<OptimizationRemarkAnalysis>(*function, diagnostic);
  }
}

void emit_error(const Module &module, rust::Str message) { module.getContext().emitError(view(message)); }

void attach_note(size_t address, rust::Str text) {
  auto &instruction = *reinterpret_cast<Instruction *>(address);
  LLVMContext &context = instruction.getContext();
  MDNode *note = MDNode::get(context, MDString::get(context, view(text)));
  instruction.setMetadata("stack.ub", MDNode::concatenate(instruction.getMetadata("stack.ub"), note));
}

void discard(Module &module) {
  module.dropAllReferences();
  auto erase = [](auto globals) {
    for (GlobalValue &global : make_early_inc_range(globals)) {
      global.removeDeadConstantUsers();
      if (global.use_empty())
        global.eraseFromParent();
    }
  };
  erase(module.aliases());
  erase(module.ifuncs());
  erase(module.globals());
  erase(module.functions());
  StripDebugInfo(module);
  module.setModuleInlineAsm("");
}

} // namespace stack
