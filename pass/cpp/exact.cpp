// Reads what only an exact copy needs. Nothing here changes the module.
#include "stack/src/llvm/bridge.rs.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace stack {
namespace {

bool is_open_ended(Type *type) {
  while (type->isStructTy() && type->getStructNumElements() > 0)
    type = type->getStructElementType(type->getStructNumElements() - 1);
  return type->isArrayTy() && type->getArrayNumElements() == 0;
}

// A struct without a name is known by its members.
std::string type_name(const MDNode &type, unsigned depth) {
  for (const MDOperand &operand : type.operands())
    if (const auto *name = dyn_cast_or_null<MDString>(operand.get()); name && name->getLength() > 0)
      return name->getString().str();
  std::string members = "{";
  for (const MDOperand &operand : type.operands()) {
    if (const auto *member = dyn_cast_or_null<MDNode>(operand.get()); member && depth > 0)
      members += type_name(*member, depth - 1);
    else if (const auto *offset = mdconst::dyn_extract_or_null<ConstantInt>(operand))
      members += "@" + std::to_string(offset->getLimitedValue()) + ";";
  }
  return members + "}";
}

} // namespace

DeclarationFacts declaration_facts(const Value &value) {
  DeclarationFacts facts{};
  const auto *global = dyn_cast<GlobalValue>(&value);
  if (!global)
    return facts;
  Type *type = global->getValueType();
  facts.is_function = type->isFunctionTy();
  facts.has_size = type->isSized() && !is_open_ended(type);
  if (facts.has_size)
    facts.size = global->getParent()->getDataLayout().getTypeAllocSize(type).getKnownMinValue();
  if (const auto *variable = dyn_cast<GlobalVariable>(global)) {
    facts.is_constant = variable->isConstant();
    facts.is_anonymous = variable->isConstant() && variable->hasLocalLinkage() && variable->hasGlobalUnnamedAddr();
  } else if (const auto *function = dyn_cast<Function>(global)) {
    TargetLibraryInfoImpl target(Triple(function->getParent()->getTargetTriple()));
    TargetLibraryInfo library(target);
    LibFunc known{};
    facts.is_library = library.getLibFunc(*function, known) && library.has(known);
  }
  return facts;
}

rust::Vec<rust::String> type_tag_names(const Value &access) {
  rust::Vec<rust::String> names;
  for (const TagFacts &tag : type_tags(access)) {
    std::string name = type_name(*reinterpret_cast<const MDNode *>(tag.node), 4);
    names.push_back(rust::String::lossy(tag.is_member ? name + "+" + std::to_string(tag.offset) : name));
  }
  return names;
}

uint32_t pointer_width(const Module &module) { return module.getDataLayout().getPointerSizeInBits(); }

} // namespace stack
