/// An op that is written without `loc(...)` has the place of its name for a location. The rest of
/// its positions follow from the tokens, for a tenth of the cost of a parse.

#include "server/ir/Parse.h"
#include "server/ir/PositionsFromText.h"

#include "mlir/IR/BuiltinAttributes.h"

namespace irlens::ir {

using mlir::Operation;
using text::Token;
using text::TokenKind;

class Positions::Reader {
public:
  explicit Reader(std::string_view text) : text(text) {}

  std::optional<Positions> read(Operation *root) {
    if (!isPlaceInInput(root->getLoc()))
      return std::nullopt;
    for (std::size_t at = text.find('\n'); at != std::string_view::npos;
         at = text.find('\n', at + 1))
      lineStarts.push_back(at + 1);
    if (!collect(root) || found.ops.empty() || !scan())
      return std::nullopt;
    for (const auto &[op, written] : found.ops)
      for (mlir::Region &region : op->getRegions())
        for (mlir::Block &block : region)
          if (!nameArguments(block, written))
            return std::nullopt;
    found.sort();
    return std::move(found);
  }

private:
  /// A token that may start an op or a block, and the end of the one before it.
  struct Start {
    std::uint32_t offset = 0;
    std::uint32_t previousEnd = 0;
    bool followsBrace = false;
    int depth = 0;
  };

  std::optional<std::uint32_t> offsetOf(mlir::Location location) const {
    if (!isPlaceInInput(location))
      return std::nullopt;
    const auto place = llvm::cast<mlir::FileLineColLoc>(location);
    const std::size_t line = place.getLine() - ParseInput::firstLineOfBody;
    if (line >= lineStarts.size() || lineStarts[line] + place.getColumn() > text.size())
      return std::nullopt;
    return lineStarts[line] + place.getColumn() - 1;
  }

  /// The arguments of a block that a parser makes up may have the locations of the op's operands,
  /// or of their uses. False if that cannot be told.
  bool nameArguments(mlir::Block &block, const OpText &owner) {
    for (const mlir::BlockArgument argument : block.getArguments()) {
      const std::optional<std::uint32_t> at = offsetOf(argument.getLoc());
      if (!at || *at < owner.nameEnd || *at >= owner.end || text[*at] != '%')
        continue;
      if (block.empty() || offsetOf(block.front().getLoc()).value_or(0) <= *at)
        return false;
      found.names[argument.getAsOpaquePointer()] = *at;
    }
    return true;
  }

  /// Lists the written ops in pre-order. False if it is unclear which those are.
  bool collect(Operation *op) {
    const std::optional<std::uint32_t> at = offsetOf(op->getLoc());
    const Token name = at ? text::Lexer(text, *at).next() : Token();
    if (!at || name.offset != *at || !isNameOf(op, name))
      return true;
    found.ops.emplace_back(op, OpText{0, *at, static_cast<std::uint32_t>(name.span().end), 0});
    for (mlir::Region &region : op->getRegions()) {
      for (mlir::Block &block : region) {
        std::size_t written = 0;
        std::size_t implied = 0;
        for (Operation &child : block) {
          const std::size_t before = found.ops.size();
          if (child.getLoc() != op->getLoc() && !collect(&child))
            return false;
          ++(found.ops.size() > before ? written : implied);
          if (written > 0 && implied > (&child == &block.back() ? 1 : 0))
            return false;
        }
        const bool endsUnwritten = implied > 0 && written > 0;
        if ((written == 0 && !region.hasOneBlock()) ||
            (endsUnwritten && block.back().getLoc() != op->getLoc()))
          return false;
      }
    }
    return true;
  }

  void close(std::uint32_t end) {
    for (; !open.empty() && open.back().second >= depth; open.pop_back())
      found.ops[open.back().first].second.end = end;
  }

  bool startOp(std::size_t index, Start start) {
    auto &[op, written] = found.ops[index];
    written.begin = start.offset;
    if (index > 0 && op == &op->getBlock()->front()) {
      const bool isEntry = op->getBlock()->isEntryBlock();
      if (label && label->followsBrace == isEntry) {
        found.names[op->getBlock()] = label->offset;
        start = *label;
      } else if (!isEntry) {
        return false;
      }
    }
    label.reset();
    close(start.previousEnd);
    if (index > 0 && (open.empty() || found.ops[open.back().first].first != op->getParentOp()))
      return false;
    open.emplace_back(index, depth);
    return true;
  }

  bool scan() {
    text::Lexer lexer(text);
    Token previous;
    Start results;
    std::size_t index = 0;
    for (Token token = lexer.nextCode(); token.kind != TokenKind::end;
         previous = std::exchange(token, lexer.nextCode())) {
      const Start here{static_cast<std::uint32_t>(token.offset),
                       static_cast<std::uint32_t>(previous.span().end), previous.is('{'), depth};
      if (index < found.ops.size() && token.offset == found.ops[index].second.nameBegin) {
        if (!startOp(index++, previous.is('=') ? results : here))
          return false;
      } else if (token.kind == TokenKind::value && !previous.is(',')) {
        results = here;
      } else if (token.kind == TokenKind::block) {
        label = here;
      } else if (token.is('{')) {
        ++depth;
      } else if (token.is('}')) {
        if (label && label->depth == depth && std::exchange(label, {})->followsBrace)
          return false; // The label of a block without written ops.
        close(here.previousEnd);
        --depth;
      } else if (token.isWord("loc")) {
        return false;
      }
    }
    close(static_cast<std::uint32_t>(previous.span().end));
    return index == found.ops.size() && depth == 0;
  }

  std::string_view text;
  std::vector<std::uint32_t> lineStarts{0};
  Positions found;
  /// How many braces are open, and the ops that have not ended, each with the depth of its name.
  int depth = 0;
  std::vector<std::pair<std::size_t, int>> open;
  /// The last block name since the last op's name.
  std::optional<Start> label;
};

std::optional<Positions> Positions::fromLocations(Operation *root, std::string_view text) {
  return Reader(text).read(root);
}

} // namespace irlens::ir
