// Reads how vectors, structs and arrays fall into scalars. Nothing here changes the module.
#include "stack/src/llvm/bridge.rs.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace stack {
namespace {

LaneKind kind_of(Type *type) {
  if (type->isIntegerTy())
    return LaneKind::Integer;
  if (type->isPointerTy())
    return type->getPointerAddressSpace() == 0 ? LaneKind::Pointer : LaneKind::ForeignPointer;
  if (type->isFloatingPointTy())
    return type->isBFloatTy() || type->isPPC_FP128Ty() ? LaneKind::ForeignFloat : LaneKind::Float;
  return isa<ScalableVectorType>(type) ? LaneKind::Scalable : LaneKind::Other;
}

bool is_scalable(Type *type) { return isa<ScalableVectorType>(type) || any_of(type->subtypes(), is_scalable); }

void add_lanes(ShapeFacts &shape, const DataLayout &layout, Type *type, uint64_t offset, size_t most) {
  auto add_elements = [&](Type *element, uint64_t count, uint64_t stride) {
    for (uint64_t index = 0; index < count && shape.lanes.size() <= most && !element->isEmptyTy(); ++index)
      add_lanes(shape, layout, element, offset + index * stride, most);
  };
  if (auto *members = dyn_cast<StructType>(type); members && type->isSized()) {
    for (unsigned index = 0; index < members->getNumElements(); ++index)
      add_lanes(shape, layout, members->getElementType(index),
                offset + layout.getStructLayout(members)->getElementOffset(index), most);
  } else if (auto *array = dyn_cast<ArrayType>(type); array && type->isSized()) {
    add_elements(array->getElementType(), array->getNumElements(), layout.getTypeAllocSize(array->getElementType()));
  } else if (auto *vector = dyn_cast<FixedVectorType>(type)) {
    uint64_t width = layout.getTypeSizeInBits(vector->getElementType());
    shape.shares_bytes |= width % 8 != 0;
    add_elements(vector->getElementType(), vector->getNumElements(), width / 8);
  } else if (!type->isVoidTy()) {
    uint64_t width = type->isSized() ? layout.getTypeSizeInBits(type).getKnownMinValue() : 0;
    shape.lanes.push_back({kind_of(type), static_cast<uint32_t>(width), offset});
  }
}

ShapeFacts shape_of(const Module &module, Type *type, size_t most) {
  ShapeFacts shape{};
  shape.is_scalar = !type->isAggregateType() && !type->isVectorTy();
  if (is_scalable(type))
    shape.lanes.push_back({LaneKind::Scalable, 0, 0});
  else
    add_lanes(shape, module.getDataLayout(), type, 0, most);
  return shape;
}

uint64_t lane_count(Type *type) {
  if (auto *vector = dyn_cast<FixedVectorType>(type))
    return vector->getNumElements();
  if (type->isArrayTy())
    return type->getArrayNumElements() * lane_count(type->getArrayElementType());
  uint64_t count = type->isStructTy() ? 0 : 1;
  for (Type *member : type->subtypes())
    count += lane_count(member);
  return count;
}

} // namespace

ShapeFacts shape(const Module &module, const Value &value, size_t most) {
  return shape_of(module, value.getType(), most);
}

ShapeFacts inner_shape(const Module &module, const Value &value, size_t most) {
  if (const auto *slot = dyn_cast<AllocaInst>(&value))
    return shape_of(module, slot->getAllocatedType(), most);
  const auto *function = dyn_cast<Function>(&value);
  return function ? shape_of(module, function->getReturnType(), most) : ShapeFacts{};
}

size_t first_lane(const Value &value) {
  const auto *extraction = dyn_cast<ExtractValueInst>(&value);
  const auto *insertion = dyn_cast<InsertValueInst>(&value);
  if (!extraction && !insertion)
    return 0;
  Type *type = cast<Instruction>(value).getOperand(0)->getType();
  size_t lane = 0;
  for (unsigned index : extraction ? extraction->getIndices() : insertion->getIndices()) {
    if (type->isArrayTy()) {
      type = type->getArrayElementType();
      lane += index * lane_count(type);
      continue;
    }
    for (Type *member : type->subtypes().take_front(index))
      lane += lane_count(member);
    type = type->getStructElementType(index);
  }
  return lane;
}

rust::Vec<int32_t> shuffle_mask(const Value &value) {
  ArrayRef<int> mask;
  if (const auto *shuffle = dyn_cast<ShuffleVectorInst>(&value))
    mask = shuffle->getShuffleMask();
  else if (const auto *constant = dyn_cast<ConstantExpr>(&value);
           constant && constant->getOpcode() == Instruction::ShuffleVector)
    mask = constant->getShuffleMask();
  rust::Vec<int32_t> lanes;
  for (int lane : mask)
    lanes.push_back(lane);
  return lanes;
}

} // namespace stack
