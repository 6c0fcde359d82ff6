// Changes a module so that the rest of the pipeline optimises each function alone.
#include "stack/src/llvm/bridge.rs.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace stack {
namespace {

void make_external(GlobalObject &global) {
  global.setLinkage(GlobalValue::ExternalLinkage);
  global.setComdat(nullptr);
}

// Takes over the name of `original`.
Function *declare(GlobalValue &original) {
  Function *declaration = Function::Create(cast<FunctionType>(original.getValueType()), GlobalValue::ExternalLinkage,
                                           original.getAddressSpace(), "", original.getParent());
  declaration->takeName(&original);
  declaration->setUnnamedAddr(original.getUnnamedAddr());
  declaration->setDSOLocal(original.isDSOLocal());
  return declaration;
}

// An alias needs a definition, so one that stays refers to the body. The optimiser cannot see through it.
void resolve_indirect_symbols(Module &module) {
  for (GlobalAlias &alias : make_early_inc_range(module.aliases()))
    if (!alias.isInterposable()) {
      alias.replaceAllUsesWith(alias.getAliasee());
      alias.eraseFromParent();
    }
  for (GlobalIFunc &indirect : make_early_inc_range(module.ifuncs()))
    if (indirect.getValueType()->isFunctionTy()) {
      indirect.replaceAllUsesWith(declare(indirect));
      indirect.eraseFromParent();
    }
}

// The body stays where it is, with its metadata and block addresses, and its name and users go to a declaration.
void separate(Function &function, StringRef suffix) {
  Function *declaration = declare(function);
  declaration->setAttributes(function.getAttributes());
  declaration->setCallingConv(function.getCallingConv());
  declaration->setAlignment(function.getAlign());
  function.replaceUsesWithIf(declaration, [](Use &use) {
    return !isa<BlockAddress>(use.getUser()) && !isa<GlobalAlias>(use.getUser()) && !isa<GlobalIFunc>(use.getUser());
  });
  function.setName(declaration->getName() + suffix);
  make_external(function);
  function.removeFnAttr(Attribute::AlwaysInline);
  function.addFnAttr(Attribute::NoInline);
}

} // namespace

void name_globals(Module &module) {
  for (GlobalValue &global : module.global_values())
    if (!global.hasName())
      global.setName("stack.unnamed");
}

void isolate(Module &module, rust::Str suffix) {
  resolve_indirect_symbols(module);
  for (Function *function : to_vector(make_pointer_range(module))) {
    if (function->hasAvailableExternallyLinkage())
      function->deleteBody();
    else if (!function->isDeclaration())
      separate(*function, {suffix.data(), suffix.size()});
  }
  SmallVector<GlobalValue *> constants;
  for (GlobalVariable &variable : module.globals()) {
    if (!variable.isConstant() && variable.hasLocalLinkage())
      make_external(variable);
    else if (variable.isConstant() && !variable.isDeclarationForLinker() && !declaration_facts(variable).is_anonymous)
      constants.push_back(&variable);
  }
  appendToCompilerUsed(module, constants);
}

// A table with a second user is not turned into one of relative addresses, which no initialiser can describe.
void keep_tables(Module &module) {
  SmallVector<GlobalValue *> tables;
  for (GlobalVariable &variable : module.globals())
    if (variable.isConstant() && variable.hasLocalLinkage() && isa<ConstantArray>(variable.getInitializer()))
      tables.push_back(&variable);
  appendToCompilerUsed(module, tables);
}

} // namespace stack
