// Reads a module into a context of its own, so that nothing done to it reaches the user's.
#include "stack/src/llvm/bridge.rs.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace stack {
namespace {

struct Silence : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo &) override { return true; }
};

struct Owner : Parsed {
  LLVMContext context;
  std::unique_ptr<Module> owned;
  Module &contents() const override { return *owned; }
};

} // namespace

std::unique_ptr<Parsed> parse_bitcode(rust::Slice<const uint8_t> bitcode) {
  auto owner = std::make_unique<Owner>();
  owner->context.setDiagnosticHandler(std::make_unique<Silence>());
  MemoryBufferRef buffer({reinterpret_cast<const char *>(bitcode.data()), bitcode.size()}, "copy");
  auto module = expectedToOptional(parseBitcodeFile(buffer, owner->context));
  if (!module)
    return nullptr;
  owner->owned = std::move(*module);
  return owner;
}

} // namespace stack
