// Reads what variables start with. LLVM's own folding is not used, because it can give a global new users.
#include "stack/src/llvm/bridge.rs.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace stack {
namespace {

// What lies further into a variable is not copied.
constexpr uint64_t largest_initialiser = 1 << 20;

uint64_t size_of(const DataLayout &layout, Type *type) { return layout.getTypeAllocSize(type).getKnownMinValue(); }

uint64_t offset_of(const DataLayout &layout, Type *type, unsigned index) {
  if (auto *members = dyn_cast<StructType>(type))
    return layout.getStructLayout(members)->getElementOffset(index);
  return index * size_of(layout, type->getArrayElementType());
}

void add_number(InitialiserFacts &facts, const DataLayout &layout, uint64_t start, const APInt &number) {
  unsigned size = (number.getBitWidth() + 7) / 8;
  APInt whole = number.zext(8 * size);
  while (facts.bytes.size() < start)
    facts.bytes.push_back(0);
  for (unsigned index = 0; index < size; ++index)
    facts.bytes.push_back(whole.extractBitsAsZExtValue(8, 8 * (layout.isBigEndian() ? size - 1 - index : index)));
}

void add_scalar(InitialiserFacts &facts, const Module &module, uint64_t start, const Constant &constant) {
  const DataLayout &layout = module.getDataLayout();
  bool is_vector = constant.getType()->isVectorTy();
  if (const auto *integer = dyn_cast<ConstantInt>(&constant); integer && !is_vector)
    return add_number(facts, layout, start, integer->getValue());
  if (const auto *number = dyn_cast<ConstantFP>(&constant); number && !is_vector)
    return add_number(facts, layout, start, number->getValueAPF().bitcastToAPInt());
  ConstantFacts address = constant_facts(module, constant);
  facts.holes.push_back({start, start + size_of(layout, constant.getType()), address.kind == ConstantKind::Address,
                         static_cast<int64_t>(address.low)});
}

const GlobalVariable *initialised(const Value &value) {
  const auto *variable = dyn_cast<GlobalVariable>(&value);
  return variable && variable->hasDefinitiveInitializer() ? variable : nullptr;
}

} // namespace

InitialiserFacts initialiser_facts(const Value &value) {
  InitialiserFacts facts{};
  const GlobalVariable *variable = initialised(value);
  if (!variable)
    return facts;
  const DataLayout &layout = variable->getParent()->getDataLayout();
  facts.size = size_of(layout, variable->getValueType());
  // The last one comes first in memory.
  SmallVector<std::pair<uint64_t, const Constant *>> pending{{0, variable->getInitializer()}};
  while (!pending.empty()) {
    auto [start, constant] = pending.pop_back_val();
    Type *type = constant->getType();
    // Padding is written out as zeros.
    if (constant->isNullValue() || isa<UndefValue>(constant))
      continue;
    const auto *data = dyn_cast<ConstantDataArray>(constant);
    if (start + (data ? size_of(layout, type) : 0) > largest_initialiser) {
      facts.holes.push_back({start, facts.size, false, 0});
      break;
    }
    if (data) {
      for (unsigned index = 0; index < data->getNumElements(); ++index)
        add_number(facts, layout, start + offset_of(layout, type, index),
                   data->getElementType()->isIntegerTy() ? data->getElementAsAPInt(index)
                                                         : data->getElementAsAPFloat(index).bitcastToAPInt());
    } else if (type->isAggregateType()) {
      for (unsigned index = constant->getNumOperands(); index-- > 0;)
        pending.push_back({start + offset_of(layout, type, index), cast<Constant>(constant->getOperand(index))});
    } else {
      add_scalar(facts, *variable->getParent(), start, *constant);
    }
  }
  return facts;
}

const Value &global_at(const Value &value, uint64_t offset) {
  const GlobalVariable *variable = initialised(value);
  if (!variable)
    return value;
  const DataLayout &layout = variable->getParent()->getDataLayout();
  const Constant *constant = variable->getInitializer();
  while ((isa<ConstantStruct>(constant) || isa<ConstantArray>(constant)) &&
         offset < size_of(layout, constant->getType())) {
    Type *type = constant->getType();
    unsigned index = type->isStructTy()
                         ? layout.getStructLayout(cast<StructType>(type))->getElementContainingOffset(offset)
                         : offset / size_of(layout, type->getArrayElementType());
    offset -= offset_of(layout, type, index);
    constant = cast<Constant>(constant->getOperand(index));
  }
  return global_under(*variable->getParent(), *constant);
}

} // namespace stack
