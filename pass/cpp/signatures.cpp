// What a mangled name says of a C++ function. It is read by LLVM's own parser.
#include "stack/src/llvm/bridge.rs.h"

#include <llvm/Demangle/ItaniumDemangle.h>
#include <llvm/IR/Function.h>
#include <llvm/Support/Allocator.h>

using namespace llvm;
using namespace llvm::itanium_demangle;

namespace stack {
namespace {

// The parser asks for these names.
// NOLINTBEGIN(readability-identifier-naming)
class Arena {
  BumpPtrAllocator memory;

public:
  void reset() { memory.Reset(); }
  template <typename T, typename... Arguments> T *makeNode(Arguments &&...arguments) {
    return new (memory.Allocate<T>()) T(std::forward<Arguments>(arguments)...);
  }
  void *allocateNodeArray(size_t count) { return static_cast<void *>(memory.Allocate<Node *>(count)); }
};

// Where clang expands an alias in a condition, as in `sizeof...(T)`, it names parameters that the function lacks.
struct Parser : AbstractManglingParser<Parser, Arena> {
  using AbstractManglingParser::AbstractManglingParser;

  Node *parseTemplateParam() {
    const char *start = First;
    Node *parameter = AbstractManglingParser::parseTemplateParam();
    return parameter || First == start ? parameter : make<NameType>("?");
  }
};
// NOLINTEND(readability-identifier-naming)

// A node's first field, which most keep private.
template <typename T, typename Field = const Node *> Field first_field(const Node *node) {
  Field field{};
  static_cast<const T *>(node)->match([&](auto first, auto...) { field = first; });
  return field;
}

template <typename View> std::string text(View view) { return {view.begin(), view.end()}; }

const Node *without_tags(const Node *node) {
  while (node->getKind() == Node::KAbiTagAttr)
    node = first_field<AbiTagAttr>(node);
  return node;
}

// A name or type without template arguments, which could make it exponentially long.
std::string spell(const Node *node) {
  switch (node = without_tags(node); node->getKind()) {
  case Node::KNameType:
    return text(node->getBaseName());
  case Node::KNestedName:
    return spell(static_cast<const NestedName *>(node)->Qual) +
           "::" + spell(static_cast<const NestedName *>(node)->Name);
  case Node::KNameWithTemplateArgs:
    return spell(first_field<NameWithTemplateArgs>(node));
  case Node::KSpecialSubstitution:
  case Node::KExpandedSpecialSubstitution:
    return "std::" + text(node->getBaseName());
  case Node::KCtorDtorName: {
    std::string name;
    static_cast<const CtorDtorName *>(node)->match(
        [&](const Node *type, bool destroys, auto) { name = (destroys ? "~" : "") + text(type->getBaseName()); });
    return name;
  }
  case Node::KConversionOperatorType:
    return "operator " + spell(first_field<ConversionOperatorType>(node));
  case Node::KQualType:
    return (static_cast<const QualType *>(node)->getQuals() & QualConst ? "const " : "volatile ") +
           spell(first_field<QualType>(node));
  case Node::KPointerType:
    return spell(first_field<itanium_demangle::PointerType>(node)) + "*";
  case Node::KReferenceType: {
    std::string type;
    static_cast<const ReferenceType *>(node)->match([&](const Node *referent, ReferenceKind kind) {
      type = spell(referent);
      bool is_rvalue = kind == ReferenceKind::RValue && (type.back() != '&' || StringRef(type).ends_with("&&"));
      type = StringRef(type).rtrim('&').str() + (is_rvalue ? "&&" : "&");
    });
    return type;
  }
  case Node::KParameterPackExpansion:
    return spell(first_field<ParameterPackExpansion>(node));
  case Node::KParameterPack: {
    auto elements = first_field<ParameterPack, NodeArray>(node);
    return elements.size() == 1 ? spell(elements[0]) : "?";
  }
  case Node::KIntegerLiteral: {
    std::string digits;
    static_cast<const IntegerLiteral *>(node)->match([&](auto, auto value) { digits = text(value); });
    return digits;
  }
  default:
    return "?";
  }
}

rust::Vec<rust::String> spell_all(NodeArray nodes) {
  rust::Vec<rust::String> all;
  for (const Node *node : nodes)
    all.push_back(rust::String::lossy(spell(node)));
  return all;
}

uint64_t referent_size(AttributeSet attributes) {
  return std::max(attributes.getDereferenceableBytes(), attributes.getDereferenceableOrNullBytes());
}

} // namespace

SignatureFacts signature_facts(const Value &value) {
  SignatureFacts facts{};
  const auto *function = dyn_cast<Function>(&value);
  if (!function || !function->getName().starts_with("_Z"))
    return facts;
  Parser parser(function->getName().begin(), function->getName().end());
  const Node *whole = parser.parse();
  if (whole && whole->getKind() == Node::KDotSuffix)
    whole = first_field<DotSuffix>(whole);
  if (!whole || whole->getKind() != Node::KFunctionEncoding)
    return facts;
  const auto *encoding = static_cast<const FunctionEncoding *>(whole);
  const Node *name = without_tags(encoding->getName());
  facts.is_template = name->getKind() == Node::KNameWithTemplateArgs;
  if (facts.is_template)
    name = without_tags(first_field<NameWithTemplateArgs>(name));
  if (name->getKind() == Node::KNestedName) {
    const Node *scope = without_tags(static_cast<const NestedName *>(name)->Qual);
    facts.scope = rust::String::lossy(spell(scope));
    if (scope->getKind() == Node::KNameWithTemplateArgs)
      facts.scope_arguments = spell_all(
          first_field<TemplateArgs, NodeArray>(static_cast<const NameWithTemplateArgs *>(scope)->TemplateArgs));
    name = static_cast<const NestedName *>(name)->Name;
  }
  facts.name = rust::String::lossy(spell(name));
  facts.parameters = spell_all(encoding->getParams());
  facts.is_const = encoding->getCVQuals() & QualConst;

  AttributeList attributes = function->getAttributes();
  facts.has_result_slot = function->hasParamAttribute(0, Attribute::StructRet);
  facts.copies_arguments = attributes.hasAttrSomewhere(Attribute::ByVal);
  AttributeSet object = attributes.getParamAttrs(facts.has_result_slot), result = attributes.getRetAttrs();
  facts.object_size = referent_size(object);
  facts.object_alignment = object.getAlignment().valueOrOne().value();
  facts.referent_size = alignTo(referent_size(result), result.getAlignment().valueOrOne());
  return facts;
}

} // namespace stack
