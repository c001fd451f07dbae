/// `loc(...)` hides where an op is written. But a printer starts a line for each op and each label,
/// so in a function without nested regions, the lines are the ops in order.

#include "server/ir/PositionsFromText.h"

#include "server/text/HiddenCode.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace irlens::ir {
namespace {

using mlir::Operation;
using text::Token;
using text::TokenKind;

class LineReader {
public:
  LineReader(Operation *root, std::string_view text)
      : root(root), lexer(text), token(lexer.nextCode()) {}

  std::optional<Positions> read() {
    if (!llvm::isa<mlir::FunctionOpInterface>(root) || root->getNumRegions() != 1 ||
        root->getRegion(0).empty() || !isNameOf(root, token))
      return std::nullopt;
    startOp(root, token.offset);
    do
      advance();
    while (!atEnd() && !(previous.is('{') && token.startsLine));
    bodyDepth = depth;
    for (mlir::Block &block : root->getRegion(0))
      if (!readLabel(block) || !llvm::all_of(block, [&](Operation &op) { return readOp(&op); }))
        return std::nullopt;
    if (!token.is('}'))
      return std::nullopt;
    while (!atEnd())
      advance();
    ops.front().second.end = previous.span().end;
    return Positions(std::move(ops), std::move(names));
  }

private:
  bool atEnd() const { return token.kind == TokenKind::end; }

  void advance() {
    if (token.kind == TokenKind::value)
      values.push_back(token.offset);
    else if (token.is('(') || token.is('[') || token.is('{'))
      ++depth;
    else if (token.is(')') || token.is(']') || token.is('}'))
      --depth;
    previous = std::exchange(token, lexer.nextCode());
  }

  /// A line goes on while a bracket is open.
  void finishLine() {
    do
      advance();
    while (!atEnd() && (!token.startsLine || depth != bodyDepth));
  }

  void startOp(Operation *op, std::uint32_t begin) {
    const text::Span name = token.span();
    ops.emplace_back(op, Positions::OpText{begin, static_cast<std::uint32_t>(name.begin),
                                           static_cast<std::uint32_t>(name.end)});
  }

  /// The arguments of an entry block may be in the function's header instead.
  bool readLabel(mlir::Block &block) {
    if (token.kind == TokenKind::block) {
      names[&block] = token.offset;
      finishLine();
    } else if (!block.isEntryBlock()) {
      return false;
    }
    if (values.size() != block.getNumArguments())
      return false;
    for (const auto [argument, at] : llvm::zip(block.getArguments(), values))
      names[argument.getAsOpaquePointer()] = at;
    values.clear();
    return true;
  }

  bool readOp(Operation *op) {
    const text::Offset begin = token.offset;
    if (token.kind == TokenKind::value) {
      while (token.kind == TokenKind::value || token.kind == TokenKind::number || token.is(',') ||
             token.is(':'))
        advance();
      if (!token.is('='))
        return false;
      advance();
    }
    if (op->getNumRegions() > 0 || !isNameOf(op, token))
      return false;
    startOp(op, begin);
    finishLine();
    ops.back().second.end = previous.span().end;
    values.clear();
    return true;
  }

  Operation *root;
  text::Lexer lexer;
  Token token;
  Token previous;
  /// Of brackets, before `token` and in the function's body.
  int depth = 0;
  int bodyDepth = 0;
  /// Where the `%names` since the last op or label are.
  std::vector<std::uint32_t> values;
  std::vector<std::pair<Operation *, Positions::OpText>> ops;
  llvm::DenseMap<const void *, std::uint32_t> names;
};

} // namespace

bool isNameOf(Operation *op, const Token &token) {
  const llvm::StringRef name = op->getName().getStringRef();
  const llvm::StringRef spelled = token.text;
  return spelled == name || spelled == op->getName().stripDialect() ||
         (token.kind == TokenKind::string && spelled.drop_front().drop_back() == name);
}

std::optional<Positions> positionsFromText(Operation *root, std::string_view text) {
  if (text::mayHideCode(text))
    return std::nullopt;
  std::optional<Positions> found = Positions::fromLocations(root, text);
  return found ? std::move(found) : LineReader(root, text).read();
}

} // namespace irlens::ir
