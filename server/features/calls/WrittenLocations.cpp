#include "server/features/calls/WrittenLocations.h"

#include "server/text/NameSyntax.h"
#include "server/text/Navigator.h"

#include "mlir/IR/Block.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Operation.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

namespace irlens::calls {
namespace {

namespace inlining = passes::inlining;

std::string describe(const inlining::InlineFrame &frame) {
  std::string place;
  if (!frame.file.empty())
    place = frame.file + ":" + std::to_string(frame.line) + ":" + std::to_string(frame.column);
  if (frame.function.empty())
    return place.empty() ? "?" : place;
  return place.empty() ? frame.function : frame.function + " (" + place + ")";
}

/// The `loc(...)` of an op; empty if it is not closed.
std::string locationOf(const text::Source &source, text::OpRef op) {
  const std::string rest = source.text({op.index->base + op->location, op.span().end});
  text::Lexer lexer(rest);
  int depth = 0;
  for (text::Token token = lexer.nextCode(); !token.text.empty(); token = lexer.nextCode())
    if ((depth += static_cast<int>(token.is('(')) - static_cast<int>(token.is(')'))) == 0 &&
        token.is(')'))
      return rest.substr(0, token.span().end);
  return {};
}

/// The definitions of the aliases that `uses` needs, at any depth, in text order.
std::string aliasesFor(text::Navigator &navigator, const text::Chunk &chunk,
                       const std::string &uses) {
  std::map<text::Offset, std::string> definitions;
  std::set<text::NameKey> seen;
  for (std::vector<std::string_view> pending{uses}; !pending.empty();) {
    text::Lexer lexer(pending.back());
    pending.pop_back();
    for (text::Token token = lexer.nextCode(); !token.text.empty(); token = lexer.nextCode()) {
      if (!text::isAliasName(token))
        continue;
      const text::NameKey key = text::nameKey(token.text[0], token.text.substr(1));
      if (const text::NameRef alias =
              seen.insert(key).second ? navigator.alias(chunk, key) : text::NameRef())
        pending.push_back(definitions[alias.span().begin] =
                              navigator.source.text(navigator.aliasSpan(alias)));
    }
  }
  return llvm::join(llvm::make_second_range(definitions), "\n");
}

std::string functionAround(text::OpRef op) {
  const text::Scopes &scopes = *op.index->scopes;
  for (text::Id id = op.id; id != text::noId; id = scopes.parent(id))
    if (scopes.ops[id].symbol != text::noId)
      return text::unquote(scopes.names[scopes.ops[id].symbol].text);
  return {};
}

bool areNamesVariables(text::OpRef op) {
  const text::Scopes &scopes = *op.index->scopes;
  for (text::Id id = op.id; id != text::noId; id = scopes.parent(id))
    if (inlining::namesVariables(scopes.ops[id].name))
      return true;
  return false;
}

/// MLIR reads the locations, on stand-ins for the ops.
void addChains(Snapshot &snapshot, text::Navigator &navigator, std::vector<text::OpRef> ops,
               bool namesFunction, std::vector<protocol::Finding> &found) {
  std::string standIns;
  std::erase_if(ops, [&](text::OpRef op) {
    const std::string location = op->location == 0 ? "" : locationOf(snapshot.source, op);
    if (!location.empty())
      standIns += "\nmodule {} " + location;
    return location.empty();
  });
  if (ops.empty())
    return;
  const text::Chunk &chunk = *ops.front().index->unit.chunk;
  const std::string whole = aliasesFor(navigator, chunk, standIns) + standIns;
  if (whole.find("callsite") == std::string::npos && whole.find("fused") == std::string::npos)
    return;
  mlir::MLIRContext &context = snapshot.program(chunk).context();
  snapshot.guard({"reading locations", std::hash<std::string>()(whole), whole.size()}, [&] {
    const mlir::ScopedDiagnosticHandler silence(&context, [](mlir::Diagnostic &) {});
    mlir::Block block;
    if (mlir::failed(mlir::parseSourceString(
            whole, &block, mlir::ParserConfig(&context, /*verifyAfterParse=*/false))))
      return;
    for (const auto &[op, standIn] : llvm::zip(ops, block)) {
      std::vector<std::vector<inlining::InlineFrame>> chains =
          inlining::decodeLocation(standIn.getLoc(), areNamesVariables(op));
      if (chains.empty())
        continue;
      const std::string function = functionAround(op);
      for (std::vector<inlining::InlineFrame> &chain : chains)
        if (namesFunction && chain.size() > 1 && chain.front().function.empty())
          chain.front().function = function;
      protocol::Finding &finding = found.emplace_back(describeChains(chains));
      finding.kind = "inlining";
      finding.range = snapshot.range(op.span());
      finding.function = function;
    }
  });
}

} // namespace

protocol::Finding describeChains(const std::vector<std::vector<inlining::InlineFrame>> &chains) {
  std::vector<std::string> lines;
  lines.reserve(chains.size());
  for (const std::vector<inlining::InlineFrame> &chain : chains)
    lines.push_back(llvm::join(llvm::map_range(chain, describe), " → "));
  protocol::Finding finding{"location", protocol::Importance::detail};
  finding.message = (chains.size() == 1 ? "Its location says that it came through "
                                        : "Its location says that it was fused from ") +
                    llvm::join(lines, "; ") + ".";
  return finding;
}

std::vector<protocol::Finding> findWrittenChains(Snapshot &snapshot, text::Span selection,
                                                 Purpose purpose) {
  std::vector<protocol::Finding> found;
  text::Navigator navigator(snapshot.source);
  for (const text::Unit *unit : snapshot.source.unitsIn(selection)) {
    if (unit->kind != text::UnitKind::ops || !snapshot.checkpoint(1, 1) || snapshot.parsed(*unit))
      continue;
    const text::UnitIndex &index = navigator.index(*unit);
    const text::Id pointed =
        selection.size() == 0 ? index.scopes->opAt(selection.begin - index.base) : text::noId;
    std::vector<text::OpRef> ops;
    for (text::OpRef op{&index, 0}; op.id < index.scopes->ops.size(); ++op.id)
      if (op.id == pointed || selection.contains(op.span().begin))
        ops.push_back(op);
    addChains(snapshot, navigator, std::move(ops), purpose == Purpose::explainOp, found);
  }
  return found;
}

} // namespace irlens::calls
