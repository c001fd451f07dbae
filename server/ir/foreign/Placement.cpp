#include "server/ir/foreign/Placement.h"

#include "server/compiler/Listing.h"
#include "server/ir/foreign/GenericForm.h"
#include "server/text/NameSyntax.h"

#include "llvm/ADT/StringMap.h"

namespace irlens::ir {
namespace {

using mlir::Operation;
using text::Token;
using text::TokenKind;

bool isOneOf(const Token &token, std::string_view characters) {
  return token.kind == TokenKind::punctuation && token.text.size() == 1 &&
         characters.find(token.text[0]) != std::string_view::npos;
}

/// The text may leave out the dialect.
bool isNameOf(const Token &token, Operation *op) {
  const llvm::StringRef name = op->getName().getStringRef();
  const llvm::StringRef written = text::opName(token);
  return (token.kind == TokenKind::word || token.kind == TokenKind::string) &&
         (written == name || written == name.split('.').second);
}

/// Finds where each op ends, given where its name is.
class Scan {
public:
  Scan(const UnitIr &unit, const CompilerInput &input, std::string_view text) {
    const auto offsetOf = [&](mlir::Location location) -> std::optional<text::Offset> {
      const CompilerInput::Place place = placeOf(location, input);
      return place.unit == &unit.unit ? std::optional(place.offset) : std::nullopt;
    };
    text::Lexer lexer(text);
    for (Token token = lexer.nextCode(); token.kind != TokenKind::end; token = lexer.nextCode())
      tokens.push_back(token);
    // What a parser adds, such as a terminator, has its parent's place and comes after it.
    for (Operation *root : unit.ops)
      for (Operation *op : inPreOrder(root)) {
        if (const auto offset = offsetOf(op->getLoc()))
          opAt.try_emplace(nameOffsetOf(op, *offset), op);
        for (mlir::Region &region : op->getRegions())
          for (mlir::Block &block : region)
            for (const mlir::BlockArgument argument : block.getArguments())
              if (const auto offset = offsetOf(argument.getLoc()))
                argumentsAt[*offset].push_back(argument);
      }
    for (const text::Span location : compiler::trailingLocations(text))
      locationAt[location.begin] = location;
    for (std::size_t index = 0; index < tokens.size(); ++index)
      visit(index);
    depth = 0;
    endOpsBefore(tokens.size());
  }

  std::vector<std::pair<Operation *, Positions::OpText>> ops;
  llvm::DenseMap<const void *, std::uint32_t> names;
  /// The `loc(...)` that each has in the text.
  std::vector<std::pair<Operation *, text::Span>> opLocations;
  std::vector<std::pair<mlir::BlockArgument, text::Span>> argumentLocations;

private:
  /// A custom parser may place its op at a later token, as that of `stablehlo.reduce` does.
  text::Offset nameOffsetOf(Operation *op, text::Offset place) const {
    constexpr std::ptrdiff_t farthest = 256;
    const auto end = std::ranges::upper_bound(tokens, place, {}, &Token::offset);
    for (auto token = end; token != tokens.begin() && end - token < farthest;) {
      if (opAt.contains((--token)->offset))
        break;
      if (isNameOf(*token, op))
        return token->offset;
    }
    return place;
  }

  void visit(std::size_t index) {
    const Token &token = tokens[index];
    const bool followsEquals = index > 0 && tokens[index - 1].is('=');
    const auto nextIs = [&](char c) {
      return index + 1 < tokens.size() && tokens[index + 1].is(c);
    };
    if (token.kind == TokenKind::value) {
      if (index == 0 || !tokens[index - 1].is(','))
        firstValue = index;
      const auto arguments = argumentsAt.lookup(token.offset);
      for (const mlir::BlockArgument argument : arguments)
        names[argument.getAsOpaquePointer()] = token.offset;
      lastArgument = nextIs(':') && !arguments.empty() ? arguments.front() : nullptr;
    } else if (Operation *op = opAt.lookup(token.offset);
               op && (token.kind == TokenKind::word || token.kind == TokenKind::string) &&
               (followsEquals || (op->use_empty() && isNameOf(token, op)))) {
      startOp(op, followsEquals ? firstValue : index, token);
    } else if (isLabel(index)) {
      endOpsBefore(index);
      label = token.offset;
    } else if (isOneOf(token, "})]")) {
      endOpsBefore(index);
    } else if (const auto found = locationAt.find(token.offset); found != locationAt.end()) {
      lastLocation = found->second;
      if (const mlir::BlockArgument argument = std::exchange(lastArgument, nullptr))
        argumentLocations.emplace_back(argument, lastLocation);
    }
    depth += static_cast<int>(isOneOf(token, "{([")) - static_cast<int>(isOneOf(token, "})]"));
  }

  /// Not a successor, which a type or operands may follow.
  bool isLabel(std::size_t index) const {
    if (tokens[index].kind != TokenKind::block || index == 0 || index + 2 >= tokens.size())
      return false;
    if (tokens[index].startsLine || tokens[index - 1].is('{'))
      return isOneOf(tokens[index + 1], ":(");
    return tokens[index + 1].is(':') &&
           (tokens[index + 2].kind == TokenKind::value || opAt.contains(tokens[index + 2].offset));
  }

  void startOp(Operation *op, std::size_t first, const Token &name) {
    endOpsBefore(first);
    if (const auto offset = std::exchange(label, std::nullopt); offset && op->getBlock())
      names.try_emplace(op->getBlock(), *offset);
    lastArgument = nullptr;
    const auto narrow = [](text::Offset offset) { return static_cast<std::uint32_t>(offset); };
    ops.push_back(
        {op, {narrow(tokens[first].offset), narrow(name.offset), narrow(name.span().end)}});
    open.emplace_back(ops.size() - 1, depth);
  }

  void endOpsBefore(std::size_t index) {
    for (; !open.empty() && open.back().second >= depth; open.pop_back()) {
      auto &[op, written] = ops[open.back().first];
      written.end = static_cast<std::uint32_t>(tokens[index - 1].span().end);
      if (lastLocation.end == written.end)
        opLocations.emplace_back(op, lastLocation);
    }
  }

  llvm::DenseMap<text::Offset, Operation *> opAt;
  /// One name may serve several regions, as in `stablehlo.while`.
  llvm::DenseMap<text::Offset, llvm::SmallVector<mlir::BlockArgument, 1>> argumentsAt;
  llvm::DenseMap<text::Offset, text::Span> locationAt;
  std::vector<Token> tokens;
  /// Indices of `ops`, each with the depth of brackets that it started at.
  std::vector<std::pair<std::size_t, int>> open;
  int depth = 0;
  std::size_t firstValue = 0;
  std::optional<text::Offset> label;
  mlir::BlockArgument lastArgument;
  text::Span lastLocation;
};

/// Reads each `loc(...)` as that of an op of its own, on a line of its own.
class Locations {
public:
  Locations(ParseSite &site, llvm::ArrayRef<Aliases::Use> uses, std::string_view text)
      : input(site.context, site.distinct), text(text), uses(uses) {
    for (const Aliases::Use &use : uses)
      known["loc(" + std::string(use.alias->definition.nameToken()) + ")"] =
          llvm::dyn_cast_if_present<mlir::LocationAttr>(use.alias->value.attribute);
  }

  void want(text::Span span) {
    if (known.try_emplace(spelling(span)).second)
      unread.push_back(span);
  }

  std::vector<Problem> read() {
    if (unread.empty())
      return {};
    for (const Aliases::Use &use : uses)
      if (use.alias->value)
        input.define(use.alias->definition.nameToken(), use.alias->value);
    std::string &body = input.startBody();
    const std::size_t start = body.size();
    std::vector<text::Offset> starts;
    for (const text::Span span : unread) {
      starts.push_back(body.size() - start);
      ((body += "\"builtin.unrealized_conversion_cast\"() : () -> () ") += spelling(span)) += '\n';
    }
    input.endBody();
    mlir::Block block;
    std::vector<Problem> problems = input.parse(block);
    for (Problem &problem : problems) {
      problem.span = unread[llvm::upper_bound(starts, problem.span.begin) - starts.begin() - 1];
      problem.notes.clear();
    }
    for (const auto [span, op] : llvm::zip(unread, block))
      known[spelling(span)] = op.getLoc();
    return problems;
  }

  /// Null for one that is broken.
  mlir::LocationAttr at(text::Span span) const { return known.lookup(spelling(span)); }

private:
  std::string_view spelling(text::Span span) const { return text.substr(span.begin, span.size()); }

  ParseInput input;
  std::string_view text;
  llvm::ArrayRef<Aliases::Use> uses;
  llvm::StringMap<mlir::LocationAttr> known;
  std::vector<text::Span> unread;
};

/// As after our own parse, where the file's name says that the text gave no location.
mlir::Location unwritten(mlir::Location location) {
  const auto file = location->findInstanceOf<mlir::FileLineColLoc>();
  return mlir::FileLineColLoc::get(location.getContext(), bufferName, file ? file.getLine() : 0,
                                   file ? file.getColumn() : 0);
}

} // namespace

CompilerInput::Place placeOf(mlir::Location location, const CompilerInput &input) {
  const auto file = location->findInstanceOf<mlir::FileLineColLoc>();
  return file ? input.locate(file.getLine(), file.getColumn()) : CompilerInput::Place();
}

std::vector<Problem> place(UnitIr &unit, const CompilerInput &input, ParseSite &site,
                           Aliases &aliases) {
  const std::string text = textOf(unit.unit);
  Scan scan(unit, input, text);
  unit.positions.emplace(std::move(scan.ops), std::move(scan.names));

  const std::vector<Aliases::Use> uses = aliases.usedBy(unit.unit);
  Locations locations(site, uses, text);
  for (const text::Span span :
       llvm::concat<text::Span>(llvm::make_second_range(scan.opLocations),
                                llvm::make_second_range(scan.argumentLocations)))
    locations.want(span);
  std::vector<Problem> problems = locations.read();

  llvm::DenseMap<Operation *, mlir::LocationAttr> written;
  for (const auto &[op, span] : scan.opLocations)
    written[op] = locations.at(span);
  for (Operation *root : unit.ops)
    root->walk([&](Operation *op) {
      const mlir::LocationAttr own = written.lookup(op);
      op->setLoc(own ? mlir::Location(own) : unwritten(op->getLoc()));
      for (mlir::Region &region : op->getRegions())
        for (mlir::Block &block : region)
          for (mlir::BlockArgument argument : block.getArguments())
            argument.setLoc(unwritten(argument.getLoc()));
    });
  for (auto &[argument, span] : scan.argumentLocations)
    if (const mlir::LocationAttr own = locations.at(span))
      argument.setLoc(own);
  return problems;
}

} // namespace irlens::ir
