/// The outline of a document, and the symbols of all that are open.

#include "passes/common/Names.h"
#include "passes/compat/Banners.h"
#include "protocol/Navigation.h"
#include "server/features/Features.h"
#include "server/text/Navigator.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <cctype>

namespace irlens {
namespace {

using protocol::DocumentSymbol;
using protocol::SymbolKind;
using Symbols = std::vector<DocumentSymbol>;

/// What is nested deeper is listed beside its parent, so that no client overflows its stack.
constexpr std::size_t maxDepth = 32;
constexpr std::size_t maxWorkspaceSymbols = 1000;
/// A symbol that is shown demangled follows this in its detail.
constexpr const char *beforeMangled = " @";

SymbolKind kindOf(const text::WrittenOp &op) {
  if (op.symbol == text::noId)
    return SymbolKind::namespace_;
  if (op.isFunction())
    return SymbolKind::function;
  if (op.isModule())
    return SymbolKind::module;
  return op.name.find("lobal") != std::string_view::npos ? SymbolKind::variable
                                                         : SymbolKind::class_;
}

DocumentSymbol symbolOf(const View &view, text::OpRef op) {
  DocumentSymbol symbol{.kind = kindOf(op.index->scopes->ops[op.id]),
                        .range = view.range(op.span())};
  if (const text::NameRef name{op.index, op->symbol}) {
    symbol.name = text::unquote(name->text);
    symbol.detail = op->name;
    if (std::optional<std::string> demangled = passes::demangledName(symbol.name))
      symbol.detail->append(beforeMangled).append(std::exchange(symbol.name, *demangled));
    symbol.selectionRange = view.range(name.span());
  } else {
    symbol.name = '<' + std::string(op->name == "module" ? "builtin.module" : op->name) + '>';
    symbol.selectionRange = view.range(op.nameSpan());
  }
  // Clients reject a name that shows nothing.
  if (symbol.name.find_first_not_of(" \t\r\n") == std::string::npos)
    symbol.name = '"' + symbol.name + '"';
  return symbol;
}

/// The ops that define a symbol, are modules, or hold symbols.
std::vector<text::Id> listedOps(const text::Scopes &scopes) {
  std::vector<text::Id> ops;
  for (const auto &[name, op] : scopes.symbols) {
    ops.push_back(op);
    if (const text::Id parent = scopes.parent(op);
        parent != text::noId && scopes.ops[op].isFunction())
      ops.push_back(parent);
  }
  for (const text::WrittenRegion &region : scopes.regions)
    if (region.op != text::noId && scopes.ops[region.op].isModule())
      ops.push_back(region.op);
  std::ranges::sort(ops);
  ops.erase(std::unique(ops.begin(), ops.end()), ops.end());
  return ops;
}

Symbols outlineOf(const View &view, const text::Chunk &chunk) {
  text::Navigator navigator(view.source);
  Symbols flat;
  // A module that has not been closed yet reaches to the last unit in it.
  std::unordered_map<const text::Unit *, text::Offset> moduleEnds;
  for (const text::Unit *next : llvm::reverse(chunk.units)) {
    const text::Unit &unit = *next;
    if (unit.kind != text::UnitKind::ops && unit.kind != text::UnitKind::module)
      continue;
    const bool isModule = unit.kind == text::UnitKind::module;
    const text::Offset end = std::max(view.source.span(unit).end, isModule ? moduleEnds[&unit] : 0);
    moduleEnds[unit.parent] = std::max(moduleEnds[unit.parent], end);
    const text::UnitIndex &index = navigator.index(unit);
    for (const text::Id op : listedOps(*index.scopes)) {
      flat.push_back(symbolOf(view, {&index, op}));
      if (isModule && op == 0)
        flat.back().range.end = view.position(end);
    }
  }
  std::ranges::sort(flat, {}, [](const DocumentSymbol &symbol) { return symbol.range.start; });

  Symbols top;
  std::vector<DocumentSymbol *> open;
  for (DocumentSymbol &symbol : flat) {
    while (!open.empty() && (open.back()->range.end < symbol.range.end || open.size() > maxDepth))
      open.pop_back();
    open.push_back(&(open.empty() ? top : open.back()->children).emplace_back(std::move(symbol)));
  }
  return top;
}

/// `// -----// IR Dump After CSE (cse) //----- //` gives `After CSE (cse)`.
std::string nameOf(const text::Chunk &chunk, std::size_t number) {
  if (!chunk.isDump())
    return "<file-split-" + std::to_string(number) + '>';
  using compat::banner::dump;
  std::string_view title = std::string_view(chunk.marker->text).substr(chunk.marker->head);
  title.remove_prefix(title.find(dump));
  title = title.substr(0, title.find(compat::banner::closing));
  title = title.substr(0, title.find_last_not_of(" \t") + 1);
  return std::string(title.size() > dump.size() ? title.substr(dump.size() + 1) : title);
}

Symbols outline(const View &view) {
  const auto chunks = view.source.chunks();
  if (chunks.size() == 1)
    return outlineOf(view, *chunks.front());
  Symbols groups;
  for (std::size_t number = 0; number < chunks.size(); ++number) {
    const text::Chunk &chunk = *chunks[number];
    Symbols symbols = outlineOf(view, chunk);
    if (number == 0 && symbols.empty() && chunks[1]->isDump())
      continue;
    text::Span marker;
    if (chunk.marker)
      marker = text::Span{chunk.marker->head, chunk.marker->text.size()}.shifted(
          view.source.start(*chunk.marker));
    const text::Offset end = number + 1 < chunks.size()
                                 ? view.source.start(*chunks[number + 1]->marker)
                                 : view.source.size();
    groups.push_back({.name = nameOf(chunk, number),
                      .kind = SymbolKind::namespace_,
                      .range = view.range({marker.begin, end}),
                      .selectionRange = view.range(marker),
                      .children = std::move(symbols)});
  }
  return groups;
}

void flatten(const Symbols &symbols, const std::string &uri,
             const std::optional<std::string> &container,
             std::vector<protocol::SymbolInformation> &flat) {
  for (const DocumentSymbol &symbol : symbols) {
    flat.push_back({symbol.name, symbol.kind, {uri, symbol.range}, container});
    flatten(symbol.children, uri, symbol.name, flat);
  }
}

std::variant<Symbols, std::vector<protocol::SymbolInformation>>
documentSymbols(const View &view, const protocol::DocumentParams & /*params*/) {
  if (view.client.abilities.outlineTree)
    return outline(view);
  std::vector<protocol::SymbolInformation> flat;
  flatten(outline(view), view.client.uri, std::nullopt, flat);
  return flat;
}

/// LSP asks for a loose match, which clients then rank.
bool hasInOrder(std::string_view name, std::string_view query) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  for (const char c : name)
    if (!query.empty() && lower(c) == lower(query.front()))
      query.remove_prefix(1);
  return query.empty();
}

void findMatches(const View &view, const Symbols &symbols, const DocumentSymbol *container,
                 std::string_view query, std::vector<protocol::SymbolInformation> &matches) {
  for (const DocumentSymbol &symbol : symbols) {
    const bool isNamed = symbol.kind != SymbolKind::namespace_;
    const std::string detail = symbol.detail.value_or("");
    const llvm::StringRef mangled = llvm::StringRef(detail).split(beforeMangled).second;
    // Clients drop a match whose name does not have the query in it.
    const bool matchesName = hasInOrder(symbol.name, query);
    if (isNamed && (matchesName || mangled.contains(query)))
      matches.push_back({matchesName ? symbol.name : mangled.str(),
                         symbol.kind,
                         {view.client.uri, symbol.selectionRange},
                         container ? std::optional(container->name) : std::nullopt});
    findMatches(view, symbol.children, symbol.name.starts_with('<') ? container : &symbol, query,
                matches);
  }
}

void workspaceSymbols(MethodCall &call, const protocol::WorkspaceSymbolParams &params) {
  const std::string query = params.query.substr(params.query.starts_with('@') ? 1 : 0);
  std::vector<protocol::SymbolInformation> matches;
  call.forEachOpenDocument(
      [&](const View &view) { findMatches(view, outline(view), nullptr, query, matches); });
  if (matches.size() > maxWorkspaceSymbols) {
    std::ranges::stable_sort(matches, {}, [&](const protocol::SymbolInformation &match) {
      return std::pair(match.name.find(query) == std::string::npos, match.name.size());
    });
    matches.resize(maxWorkspaceSymbols);
  }
  call.reply(protocol::encode(matches));
}

} // namespace

void addOutline(MethodTable &methods) {
  methods.add("textDocument/documentSymbol", documentSymbols);
  methods.addAsync<protocol::WorkspaceSymbolParams>("workspace/symbol", workspaceSymbols);
  methods.offer("documentSymbolProvider", "true");
  methods.offer("workspaceSymbolProvider", "true");
}

} // namespace irlens
