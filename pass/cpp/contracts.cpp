// Describes the attributes and flags that an exact copy does not spell out. Nothing here changes the module.
#include "stack/src/llvm/bridge.rs.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace stack {
namespace {

// They go by name, as each version of LLVM has others. An attribute that is not listed is a promise.
constexpr StringLiteral conventions = " byval inreg nest signext sret swiftasync swifterror swiftself zeroext ";
constexpr StringLiteral spelled_out = " align mustprogress nofpclass nonnull noundef range ";
constexpr StringLiteral hints = " alwaysinline builtin cold hot inlinehint minsize nobuiltin noinline nomerge "
                                "nonlazybind noredzone optnone optsize ssp sspreq sspstrong uwtable ";

void add_attributes(ContractFacts &facts, raw_ostream &convention, AttributeSet attributes, const Twine &subject) {
  for (Attribute attribute : attributes) {
    if (attribute.isStringAttribute())
      continue;
    std::string word = (" " + Attribute::getNameFromAttrKind(attribute.getKindAsEnum()) + " ").str();
    if (conventions.contains(word))
      convention << word;
    else if (!spelled_out.contains(word) && !hints.contains(word))
      facts.promises.push_back(rust::String::lossy((attribute.getAsString() + subject).str()));
  }
}

// A flag that only some operations have is known by which those are.
void add_float_flag(ContractFacts &facts, const Function &function, StringRef name,
                    bool (FastMathFlags::*has)() const) {
  std::string which;
  unsigned count = 0;
  bool is_everywhere = true;
  for (const Instruction &instruction : instructions(function)) {
    if (!isa<FPMathOperator>(instruction))
      continue;
    ++count;
    if ((instruction.getFastMathFlags().*has)())
      which += " " + std::to_string(count);
    else if (isa<BinaryOperator>(instruction))
      is_everywhere = false;
  }
  if (!which.empty())
    facts.promises.push_back(name.str() + (is_everywhere ? " on its floats" : " on the float operations" + which));
}

} // namespace

ContractFacts contract_facts(const Value &value) {
  ContractFacts facts{};
  const auto *call = dyn_cast<CallBase>(&value);
  const Function *function = call ? call->getCalledFunction() : dyn_cast<Function>(&value);
  if (!call && !function)
    return facts;
  SmallVector<AttributeList, 2> lists;
  if (call)
    lists.push_back(call->getAttributes());
  if (function)
    lists.push_back(function->getAttributes());
  std::string convention;
  raw_string_ostream text(convention);
  FunctionType *type = call ? call->getFunctionType() : function->getFunctionType();
  text << (call ? call->getCallingConv() : function->getCallingConv()) << ' ';
  type->getReturnType()->print(text, false, true);
  for (AttributeList list : lists) {
    add_attributes(facts, text, list.getRetAttrs(), " on the result");
    add_attributes(facts, text, list.getFnAttrs(), "");
  }
  for (unsigned index = 0; index < (call ? call->arg_size() : type->getNumParams()); ++index) {
    text << (index < type->getNumParams() ? ", " : ", ... ");
    (call ? call->getArgOperand(index)->getType() : type->getParamType(index))->print(text, false, true);
    for (AttributeList list : lists)
      add_attributes(facts, text, list.getParamAttrs(index), " on parameter " + Twine(index + 1));
  }
  facts.convention = rust::String::lossy(convention);
  if (!call) {
    add_float_flag(facts, *function, "nsz", &FastMathFlags::noSignedZeros);
    add_float_flag(facts, *function, "arcp", &FastMathFlags::allowReciprocal);
    add_float_flag(facts, *function, "contract", &FastMathFlags::allowContract);
    add_float_flag(facts, *function, "afn", &FastMathFlags::approxFunc);
    add_float_flag(facts, *function, "reassoc", &FastMathFlags::allowReassoc);
  }
  return facts;
}

} // namespace stack
