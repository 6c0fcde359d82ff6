// Reads what only an exact copy needs. Nothing here changes the module.
#include "stack/src/llvm/bridge.rs.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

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

void print_atomic(raw_ostream &text, const Instruction &operation, ArrayRef<AtomicOrdering> orderings) {
  for (AtomicOrdering ordering : orderings)
    text << ' ' << toIRString(ordering);
  SmallVector<StringRef> scopes;
  operation.getContext().getSyncScopeNames(scopes);
  if (auto scope = getAtomicSyncScopeID(&operation); scope && *scope != SyncScope::System)
    text << " in " << scopes[*scope];
}

void print_assembly(raw_ostream &text, const InlineAsm &assembly) {
  text << "asm" << (assembly.hasSideEffects() ? " volatile" : "") << (assembly.isAlignStack() ? " alignstack" : "")
       << (assembly.getDialect() == InlineAsm::AD_Intel ? " intel" : "");
  for (StringRef part : {StringRef(assembly.getAsmString()), StringRef(assembly.getConstraintString())}) {
    text << " \"";
    printEscapedString(part, text);
    text << '"';
  }
}

void print_clauses(raw_ostream &text, const LandingPadInst &pad) {
  text << " of " << pad.getFunction()->getPersonalityFn()->getName() << (pad.isCleanup() ? " cleanup" : "");
  for (unsigned index = 0; index < pad.getNumClauses(); ++index) {
    text << (pad.isCatch(index) ? " catch " : " filter ");
    pad.getClause(index)->printAsOperand(text, pad.isFilter(index));
  }
}

bool has_effects(const InlineAsm &assembly) {
  return assembly.hasSideEffects() || any_of(assembly.ParseConstraints(), [](const InlineAsm::ConstraintInfo &operand) {
           return operand.isIndirect || is_contained(operand.Codes, "{memory}");
         });
}

CallKind kind_of(const CallBase &call) {
  if (const auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand()))
    return has_effects(*assembly) ? CallKind::Assembly : CallKind::PureAssembly;
  if (call.hasInAllocaArgument() || (call.isMustTailCall() && call.getFunction()->isVarArg()))
    return CallKind::Forwards;
  switch (Intrinsic::ID id = call.getIntrinsicID()) {
  case Intrinsic::not_intrinsic:
    return CallKind::Ordinary;
  case Intrinsic::threadlocal_address:
    return CallKind::Identity;
  case Intrinsic::experimental_noalias_scope_decl:
  case Intrinsic::pseudoprobe:
    return CallKind::Remark;
  case Intrinsic::sshl_sat:
  case Intrinsic::ushl_sat:
    return CallKind::Elementwise;
  default:
    if (isa<DbgInfoIntrinsic>(call))
      return CallKind::Remark;
    return isTriviallyVectorizable(id) || isa<WithOverflowInst>(call) ? CallKind::Elementwise : CallKind::Intrinsic;
  }
}

} // namespace

DeclarationFacts declaration_facts(const Value &value) {
  DeclarationFacts facts{};
  const auto *global = dyn_cast<GlobalValue>(&value);
  if (!global)
    return facts;
  Type *type = global->getValueType();
  facts.is_function = type->isFunctionTy();
  facts.is_thread_local = global->isThreadLocal();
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

ExactCallFacts exact_call_facts(const Value &value) {
  const auto *call = dyn_cast<CallBase>(&value);
  return call ? ExactCallFacts{kind_of(*call), !call->doesNotThrow(), call->isNoBuiltin()} : ExactCallFacts{};
}

CopyFacts copy_facts(const Value &value, uint32_t index) {
  const auto *call = dyn_cast<CallBase>(&value);
  const auto *function = call ? call->getFunction() : dyn_cast<Function>(&value);
  if (!function)
    return {};
  Type *type = call ? call->getParamByValType(index) : function->getParamByValType(index);
  if (!type)
    return {};
  MaybeAlign alignment = call ? call->getParamAlign(index) : function->getParamAlign(index);
  return {true, function->getParent()->getDataLayout().getTypeAllocSize(type).getKnownMinValue(),
          static_cast<uint32_t>(std::min<uint64_t>(alignment.valueOrOne().value(), 1 << 30))};
}

bool is_static_slot(const Value &value) { return isa<AllocaInst>(value) && cast<AllocaInst>(value).isStaticAlloca(); }

bool is_coroutine(const Value &value) { return isa<Function>(value) && cast<Function>(value).isPresplitCoroutine(); }

bool constant_offset(const Module &module, const Value &value, int64_t &bytes) {
  const auto *address = dyn_cast<GEPOperator>(&value);
  if (!address || !address->getType()->isPointerTy())
    return false;
  APInt offset(module.getDataLayout().getIndexTypeSizeInBits(address->getType()), 0);
  bool is_constant = address->accumulateConstantOffset(module.getDataLayout(), offset);
  bytes = offset.sextOrTrunc(64).getSExtValue();
  return is_constant;
}

rust::String operation_name(const Value &value) {
  const auto *operation = dyn_cast<Instruction>(&value);
  if (!operation)
    return {};
  std::string name;
  raw_string_ostream text(name);
  if (const auto *call = dyn_cast<CallBase>(operation); call && call->isInlineAsm())
    print_assembly(text, *cast<InlineAsm>(call->getCalledOperand()));
  else
    text << (operation->isVolatile() ? "volatile " : "") << operation->getOpcodeName();
  if (const auto *load = dyn_cast<LoadInst>(operation); load && load->isAtomic()) {
    print_atomic(text, *load, load->getOrdering());
  } else if (const auto *store = dyn_cast<StoreInst>(operation); store && store->isAtomic()) {
    print_atomic(text, *store, store->getOrdering());
  } else if (const auto *fence = dyn_cast<FenceInst>(operation)) {
    print_atomic(text, *fence, fence->getOrdering());
  } else if (const auto *update = dyn_cast<AtomicRMWInst>(operation)) {
    print_atomic(text << ' ' << AtomicRMWInst::getOperationName(update->getOperation()), *update,
                 update->getOrdering());
  } else if (const auto *exchange = dyn_cast<AtomicCmpXchgInst>(operation)) {
    print_atomic(text << (exchange->isWeak() ? " weak" : ""), *exchange,
                 {exchange->getSuccessOrdering(), exchange->getFailureOrdering()});
  } else if (const auto *pad = dyn_cast<LandingPadInst>(operation)) {
    print_clauses(text, *pad);
  }
  return rust::String::lossy(name);
}

uint32_t pointer_width(const Module &module) { return module.getDataLayout().getPointerSizeInBits(); }

} // namespace stack
