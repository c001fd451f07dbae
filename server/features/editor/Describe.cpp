#include "server/features/editor/Describe.h"

#include "passes/common/Clip.h"
#include "passes/common/Names.h"
#include "passes/common/Variables.h"
#include "server/features/editor/Markdown.h"
#include "server/features/memory/Sizes.h"
#include "server/ir/Snapshot.h"
#include "server/ir/foreign/Answers.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/StringExtras.h"

#include <charconv>

namespace irlens {
namespace {

constexpr std::size_t maxListed = 32;

/// Takes the size of an attribute or type, as a tree, out of `budget`.
template <typename Element>
void spend(Element element, int &budget) {
  if (element && --budget > 0)
    element.walkImmediateSubElements([&](mlir::Attribute part) { spend(part, budget); },
                                     [&](mlir::Type part) { spend(part, budget); });
}

/// Debug info is a graph that would print as an exponentially larger tree, and a constant may be
/// megabytes, so what is large is left out.
template <typename Element>
std::string printBriefly(Element element) {
  int budget = 200;
  spend(element, budget);
  if (budget <= 0)
    return "...";
  mlir::AsmState state(element.getContext(), mlir::OpPrintingFlags().elideLargeElementsAttrs());
  std::string text;
  llvm::raw_string_ostream out(text);
  element.print(out, state);
  return passes::clip(text, 300);
}

template <typename Range, typename Print>
std::string listOf(Range &&range, Print print) {
  std::string list;
  std::size_t count = 0;
  for (auto &&element : range) {
    list += count == 0 ? "" : ", ";
    if (++count > maxListed)
      return list + "...";
    list += print(element);
  }
  return list;
}

std::string dictionary(llvm::ArrayRef<mlir::NamedAttribute> entries) {
  const auto print = [](mlir::NamedAttribute entry) {
    return llvm::isa<mlir::UnitAttr>(entry.getValue())
               ? entry.getName().str()
               : entry.getName().str() + " = " + printBriefly(entry.getValue());
  };
  return '{' + listOf(entries, print) + '}';
}

std::string numberOf(mlir::Block *block) {
  return '#' + std::to_string(std::distance(block->getParent()->begin(), block->getIterator()));
}

std::string nameOf(mlir::Operation *op) { return markdown::code(op->getName().getStringRef()); }

std::string paragraphs(const std::vector<std::string> &parts) { return llvm::join(parts, "\n\n"); }

class Describer {
public:
  explicit Describer(Snapshot &snapshot) : snapshot(snapshot) {}

  std::string describe(mlir::Operation *op) {
    std::string title = nameOf(op);
    if (auto symbol = llvm::dyn_cast<mlir::SymbolOpInterface>(op)) {
      llvm::raw_string_ostream(title)
          << ": " << symbol.getVisibility() << ' ' << markdown::code('@' + symbol.getName().str());
      if (const std::optional<std::string> demangled = passes::demangledName(symbol.getName()))
        title += ", which is " + markdown::code(*demangled);
    }
    if (const compiler::Compiler *compiler = ir::compilerOf(snapshot, op))
      title += ", as read by " + markdown::escape(compiler->name());
    return paragraphs(
        {title + sizesOf(op->getResults()), "Generic form:", markdown::mlirBlock(genericForm(op))});
  }

  /// `op` is the one around `defined`.
  std::string describe(mlir::Operation *op, text::NameRef defined, text::NameRef name) {
    if (name->kind == text::TokenKind::symbol)
      return describe(op);
    const auto isDefined = [&](auto named) {
      const std::optional<text::Span> span = snapshot.span(named);
      return span && span->begin == defined.span().begin;
    };
    if (defined->role == text::Name::Role::result)
      return describeResults(llvm::filter_to_vector(op->getResults(), isDefined), name);
    for (mlir::Region &region : op->getRegions()) {
      for (mlir::Block &block : region) {
        if (name->kind == text::TokenKind::block && isDefined(&block))
          return describeBlock(&block);
        for (const mlir::BlockArgument argument : block.getArguments())
          if (isDefined(argument))
            return describeArgument(argument, name);
      }
    }
    return {};
  }

private:
  std::string valueNames(mlir::ValueRange values) {
    return listOf(values, [&](mlir::Value value) {
      const std::string name = snapshot.name(value);
      return name.empty() ? "%_" : name;
    });
  }

  std::string blockName(mlir::Block *block) {
    const std::optional<text::Span> span = snapshot.span(block);
    std::string label = span ? snapshot.source.text(*span) : "";
    if (label.starts_with('^'))
      return label;
    return block->isEntryBlock() ? "entry" : numberOf(block);
  }

  /// MLIR's printer would number the values anew; here they keep the user's names.
  std::string genericForm(mlir::Operation *op) {
    std::string form = op->getNumResults() == 0 ? "" : valueNames(op->getResults()) + " = ";
    form += '"' + op->getName().getStringRef().str() + "\"(" + valueNames(op->getOperands()) + ')';
    if (op->getNumSuccessors() > 0)
      form += '[' + listOf(op->getSuccessors(), [&](auto *to) { return blockName(to); }) + ']';
    if (const mlir::Attribute properties = op->getPropertiesAsAttribute()) {
      const auto entries = llvm::dyn_cast<mlir::DictionaryAttr>(properties);
      form += " <" + (entries ? dictionary(entries.getValue()) : printBriefly(properties)) + '>';
    }
    if (op->getNumRegions() > 0)
      form += " (" + listOf(op->getRegions(), [](auto &) { return "{...}"; }) + ')';
    if (!op->getRawDictionaryAttrs().empty())
      form += ' ' + dictionary(op->getRawDictionaryAttrs().getValue());
    const std::string results = typesOf(op->getResults());
    return form + " : (" + typesOf(op->getOperands()) + ") -> " +
           (op->getNumResults() == 1 ? results : '(' + results + ')');
  }

  /// Such as " (`acc`)", where the source has a name for the value.
  std::string variableOf(mlir::Operation *owner, mlir::Value value) {
    passes::ParsedUnit *unit = snapshot.program(owner).unitOf(owner);
    const passes::Variable *variable = unit ? passes::variableOf(*unit, value) : nullptr;
    if (!variable)
      return {};
    return (variable->relation == passes::Variable::Relation::part ? " (in " : " (") +
           markdown::code(variable->name) + ')';
  }

  static std::string uses(mlir::ValueRange values) {
    std::size_t count = 0;
    for (const mlir::Value value : values)
      count += llvm::range_size(value.getUses());
    return "Uses: " + std::to_string(count);
  }

  /// A paragraph for each tensor or buffer.
  std::string sizesOf(mlir::ValueRange values) {
    std::string text;
    for (const mlir::Value value : values.take_front(maxListed))
      if (const std::string size = describeSizeAndLastUse(snapshot, value); !size.empty())
        text += "\n\n" + markdown::escape(size);
    return text;
  }

  std::string describeResults(llvm::ArrayRef<mlir::OpResult> group, text::NameRef name) {
    if (group.empty())
      return {};
    const std::string written =
        snapshot.source.text({name.span().begin, name.span().end + name->suffixSize});
    if (name->suffixSize > 0) {
      std::size_t index = 0;
      std::from_chars(written.data() + written.find('#') + 1, std::to_address(written.end()),
                      index);
      group = group.slice(std::min(index, group.size() - 1), 1);
    }
    mlir::Operation *op = group.front().getOwner();
    const unsigned first = group.front().getResultNumber();
    const mlir::ValueRange values = op->getResults().slice(first, group.size());
    std::string number = "Result #" + std::to_string(first);
    if (group.size() > 1)
      number += " to #" + std::to_string(group.back().getResultNumber());
    return paragraphs({markdown::code(written) + variableOf(op, group.front()) + ": " + number +
                           " of " + nameOf(op),
                       (group.size() > 1 ? "Types: " : "Type: ") + markdown::code(typesOf(values)),
                       uses(values) + sizesOf(values), markdown::mlirBlock(genericForm(op))});
  }

  std::string describeArgument(mlir::BlockArgument argument, text::NameRef name) {
    return paragraphs({markdown::code(name->text) +
                           variableOf(argument.getOwner()->getParentOp(), argument) +
                           ": Argument #" + std::to_string(argument.getArgNumber()) + " of block " +
                           markdown::code(blockName(argument.getOwner())) + " in " +
                           nameOf(argument.getOwner()->getParentOp()),
                       "Type: " + markdown::code(printBriefly(argument.getType())),
                       uses(argument) + sizesOf(argument)});
  }

  std::string describeBlock(mlir::Block *block) {
    const auto print = [&](mlir::Block *other) { return markdown::code(blockName(other)); };
    std::vector<std::string> parts{print(block) + ": Block " + numberOf(block) + " of " +
                                   nameOf(block->getParentOp())};
    if (!block->hasNoPredecessors())
      parts.push_back("Predecessors: " + listOf(block->getPredecessors(), print));
    if (!block->hasNoSuccessors())
      parts.push_back("Successors: " + listOf(block->getSuccessors(), print));
    return paragraphs(parts);
  }

  Snapshot &snapshot;
};

} // namespace

std::string typesOf(mlir::ValueRange values) {
  return listOf(values, [](mlir::Value value) { return printBriefly(value.getType()); });
}

Description describeFromIr(Snapshot &snapshot, const protocol::PositionParams &params) {
  const text::Offset offset = snapshot.offset(params.position);
  text::Navigator navigator(snapshot.source, offset);
  const text::NameRef name = navigator.nameAt(offset);
  const text::NameRef defined = navigator.definition(name);
  const text::OpRef written = defined ? defined.op() : navigator.opNamedAt(offset);
  Description description;
  mlir::Operation *op = written ? snapshot.opAt(written.nameSpan().begin) : nullptr;
  if (!op)
    return description;
  const auto describe = [&] {
    Describer describer(snapshot);
    description.markdown = defined ? describer.describe(op, defined, name) : describer.describe(op);
  };
  const passes::ParsedUnit *unit = snapshot.parsed(written.index->unit);
  snapshot.guard({"printing", (unit ? unit->fingerprint : 0) + written->begin}, describe);
  return description;
}

} // namespace irlens
