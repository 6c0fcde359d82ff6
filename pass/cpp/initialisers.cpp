// Reads what variables start with. LLVM's own folding is not used, because it can give a global new users.
#include "stack/src/llvm/bridge.rs.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace stack {
namespace {

InitialPiece bits(uint64_t start, uint64_t size, const APInt &value) {
  if (value.getBitWidth() > 128)
    return {ConstantKind::Other, start, size, 0, 0};
  APInt wide = value.zextOrTrunc(128);
  return {ConstantKind::Bits, start, size, wide.extractBitsAsZExtValue(64, 0), wide.extractBitsAsZExtValue(64, 64)};
}

InitialPiece scalar(const Module &module, const Constant &constant, uint64_t start, uint64_t size) {
  ConstantFacts facts =
      constant.getType()->isVectorTy() ? ConstantFacts{ConstantKind::Other, 0, 0} : constant_facts(module, constant);
  if (facts.kind == ConstantKind::Address)
    facts.high = reinterpret_cast<uintptr_t>(&global_under(module, constant));
  return {facts.kind, start, size, facts.low, facts.high};
}

} // namespace

bool is_never_written(const Value &value) {
  const auto *variable = dyn_cast<GlobalVariable>(&value);
  if (!variable || variable->isConstant())
    return variable;
  if (!variable->hasDefinitiveInitializer() || !variable->hasLocalLinkage() || variable->hasSection())
    return false;
  SmallVector<const Value *> addresses{variable};
  while (!addresses.empty())
    for (const Use &use : addresses.pop_back_val()->uses()) {
      const User *user = use.getUser();
      const auto *intrinsic = dyn_cast<IntrinsicInst>(user);
      if (isa<GEPOperator>(user) || (intrinsic && intrinsic->getIntrinsicID() == Intrinsic::threadlocal_address))
        addresses.push_back(user);
      else if (!isa<LoadInst>(user) && !(isa<MemTransferInst>(user) && use.getOperandNo() == 1))
        return false;
    }
  return true;
}

InitialPiece initial_piece(const Value &value, uint64_t offset) {
  const InitialPiece outside{ConstantKind::Other, offset, 0, 0, 0};
  const auto *variable = dyn_cast<GlobalVariable>(&value);
  if (!variable || !variable->hasDefinitiveInitializer())
    return outside;
  const DataLayout &layout = variable->getParent()->getDataLayout();
  auto size_of = [&](Type *type) { return layout.getTypeAllocSize(type).getKnownMinValue(); };
  const Constant *constant = variable->getInitializer();
  if (offset >= size_of(constant->getType()))
    return outside;
  for (uint64_t start = 0;;) {
    Type *type = constant->getType();
    uint64_t size = layout.getTypeStoreSize(type).getKnownMinValue(), inside = offset - start;
    // Padding is written out as zeros.
    if (inside >= size)
      return {ConstantKind::Bits, offset, 1, 0, 0};
    if (constant->isNullValue() || isa<UndefValue>(constant))
      return {ConstantKind::Bits, start, size, 0, 0};
    if (const auto *members = dyn_cast<ConstantStruct>(constant)) {
      const StructLayout *places = layout.getStructLayout(members->getType());
      unsigned member = places->getElementContainingOffset(inside);
      start += places->getElementOffset(member);
      constant = members->getOperand(member);
    } else if (type->isArrayTy()) {
      uint64_t stride = size_of(type->getArrayElementType()), index = inside / stride;
      start += index * stride;
      if (const auto *data = dyn_cast<ConstantDataArray>(constant))
        return bits(start, stride,
                    data->getElementType()->isIntegerTy() ? data->getElementAsAPInt(index)
                                                          : data->getElementAsAPFloat(index).bitcastToAPInt());
      constant = cast<Constant>(constant->getOperand(index));
    } else {
      return size <= 16 ? scalar(*variable->getParent(), *constant, start, size)
                        : InitialPiece{ConstantKind::Other, start, size, 0, 0};
    }
  }
}

bool is_big_endian(const Module &module) { return module.getDataLayout().isBigEndian(); }

} // namespace stack
