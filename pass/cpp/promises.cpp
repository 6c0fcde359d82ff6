// Reads all that flags, attributes and metadata promise of a value. Nothing here changes the module.
#include "stack/src/llvm/bridge.rs.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace stack {
namespace {

void add_alignment(ValuePromises &promises, uint64_t alignment) {
  promises.alignment = std::max<uint64_t>(promises.alignment, std::min<uint64_t>(alignment, 1 << 30));
}

void add_gap(ValuePromises &promises, const APInt &first, const APInt &end) {
  auto halves = [](const APInt &number) {
    APInt wide = number.zextOrTrunc(128);
    return std::array<uint64_t, 2>{wide.extractBitsAsZExtValue(64, 0), wide.extractBitsAsZExtValue(64, 64)};
  };
  promises.gaps.push_back({halves(first), halves(end - 1)});
}

void add_attributes(ValuePromises &promises, const AttributeList &all, uint32_t index) {
  AttributeSet attributes = index == UINT32_MAX ? all.getRetAttrs() : all.getParamAttrs(index);
  promises.is_dereferenceable |= attributes.getDereferenceableBytes() > 0;
  promises.is_set |= attributes.hasAttribute(Attribute::NoUndef) || promises.is_dereferenceable ||
                     attributes.getDereferenceableOrNullBytes() > 0;
  promises.is_accessed |= attributes.hasAttribute(Attribute::StructRet);
  promises.is_non_null |= attributes.hasAttribute(Attribute::NonNull);
  add_alignment(promises, attributes.getAlignment().valueOrOne().value());
#if LLVM_VERSION_MAJOR >= 17
  promises.excluded_classes |= attributes.getNoFPClass();
#endif
#if LLVM_VERSION_MAJOR >= 19
  if (Attribute range = attributes.getAttribute(Attribute::Range); range.isValid() && !range.getRange().isFullSet())
    add_gap(promises, range.getRange().getUpper(), range.getRange().getLower());
#endif
}

void add_metadata(ValuePromises &promises, const Instruction &instruction) {
  auto number = [](const MDNode *node, unsigned index) -> const APInt & {
    return mdconst::extract<ConstantInt>(node->getOperand(index % node->getNumOperands()))->getValue();
  };
  promises.is_dereferenceable |= instruction.hasMetadata(LLVMContext::MD_dereferenceable);
  promises.is_set |= instruction.hasMetadata(LLVMContext::MD_noundef);
  promises.is_non_null |= instruction.hasMetadata(LLVMContext::MD_nonnull);
  if (const MDNode *alignment = instruction.getMetadata(LLVMContext::MD_align))
    add_alignment(promises, number(alignment, 0).getLimitedValue());
  // The ranges are in order, and do not touch.
  if (const MDNode *ranges = instruction.getMetadata(LLVMContext::MD_range))
    for (unsigned end = 1; end < ranges->getNumOperands(); end += 2)
      if (number(ranges, end) != number(ranges, end + 1))
        add_gap(promises, number(ranges, end), number(ranges, end + 1));
}

} // namespace

FlagFacts flag_facts(const Value &value) {
  FlagFacts facts{};
  if (const auto *operation = dyn_cast<FPMathOperator>(&value)) {
    facts.no_nan = operation->hasNoNaNs();
    facts.no_infinity = operation->hasNoInfs();
  }
  if (const auto *address = dyn_cast<GEPOperator>(&value)) {
    facts.in_bounds = address->isInBounds();
#if LLVM_VERSION_MAJOR >= 19
    facts.no_signed_wrap = address->hasNoUnsignedSignedWrap();
    facts.no_unsigned_wrap = address->hasNoUnsignedWrap();
#endif
  }
#if LLVM_VERSION_MAJOR >= 18
  facts.is_disjoint = isa<PossiblyDisjointInst>(value) && cast<PossiblyDisjointInst>(value).isDisjoint();
  facts.is_non_negative = isa<PossiblyNonNegInst>(value) && cast<Instruction>(value).hasNonNeg();
#endif
#if LLVM_VERSION_MAJOR >= 19
  if (const auto *truncation = dyn_cast<TruncInst>(&value)) {
    facts.no_signed_wrap = truncation->hasNoSignedWrap();
    facts.no_unsigned_wrap = truncation->hasNoUnsignedWrap();
  }
#endif
#if LLVM_VERSION_MAJOR >= 20
  facts.has_same_sign = isa<ICmpInst>(value) && cast<ICmpInst>(value).hasSameSign();
#endif
  return facts;
}

ValuePromises value_promises(const Value &value, uint32_t index) {
  ValuePromises promises{};
  if (const auto *function = dyn_cast<Function>(&value))
    add_attributes(promises, function->getAttributes(), index);
  if (const auto *call = dyn_cast<CallBase>(&value)) {
    add_attributes(promises, call->getAttributes(), index);
    if (const Function *callee = call->getCalledFunction())
      add_attributes(promises, callee->getAttributes(), index);
    promises.is_accessed |= isa<MemIntrinsic>(call);
  }
  if (const auto *instruction = dyn_cast<Instruction>(&value); instruction && index == UINT32_MAX)
    add_metadata(promises, *instruction);
  return promises;
}

rust::Vec<BundleFacts> bundle_facts(const Value &value) {
  rust::Vec<BundleFacts> bundles;
  const auto *call = dyn_cast<CallBase>(&value);
  if (!call)
    return bundles;
  for (const CallBase::BundleOpInfo &bundle : call->bundle_op_infos()) {
    BundleFacts facts{bundle.Begin, false, 0};
    StringRef tag = isa<AssumeInst>(call) ? bundle.Tag->getKey() : "";
    facts.is_non_null = tag == "nonnull" && bundle.End == bundle.Begin + 1;
    if (tag == "align" && bundle.End == bundle.Begin + 2)
      if (const auto *alignment = dyn_cast<ConstantInt>(call->getOperand(bundle.Begin + 1)))
        facts.alignment = alignment->getValue().isPowerOf2() ? alignment->getLimitedValue(1 << 30) : 0;
    if (tag != "ignore")
      bundles.push_back(facts);
  }
  return bundles;
}

} // namespace stack
