#include "protocol/Navigation.h"
#include "server/features/Features.h"
#include "server/text/Navigator.h"

#include <algorithm>

namespace irlens {
namespace {

/// For a client that names no limit. It is the one that VS Code has.
constexpr std::uint32_t defaultLimit = 5000;

class Folder {
public:
  explicit Folder(const text::Source &source) : source(source) {}

  /// Larger folds are the more useful, so those are kept.
  std::vector<protocol::FoldingRange> foldAll(std::size_t limit) {
    for (const auto &chunk : source.chunks())
      foldChunk(*chunk);
    std::ranges::stable_sort(folds, std::greater(),
                             [](const Fold &fold) { return fold.span.size(); });
    std::vector<protocol::FoldingRange> ranges;
    for (const auto &[span, kind] : folds) {
      if (ranges.size() == limit)
        break;
      const std::uint32_t first = lineOf(span.begin);
      const std::uint32_t last = lineOf(span.end);
      const std::uint32_t spared = kind == Kind::braces ? 1 : 0;
      if (first + spared >= last)
        continue;
      ranges.push_back({first, last - spared});
      if (kind == Kind::comment)
        ranges.back().kind = "comment";
    }
    std::ranges::stable_sort(ranges, {}, &protocol::FoldingRange::startLine);
    return ranges;
  }

private:
  /// The line of a closing brace stays visible, since the op may go on there.
  enum class Kind : std::uint8_t { braces, lines, comment };
  struct Fold {
    text::Span span;
    Kind kind = Kind::lines;
  };

  std::uint32_t lineOf(text::Offset offset) const {
    return source.position(offset, protocol::Encoding::utf8).line;
  }

  void foldChunk(const text::Chunk &chunk) {
    std::optional<text::Span> aliases;
    const text::Piece *last = nullptr;
    for (const text::Unit *unit : chunk.units) {
      if (!last || unit->pieces.back()->index > last->index)
        last = unit->kind == text::UnitKind::trivia ? last : unit->pieces.back();
      const text::Piece &first = unit->first();
      if (unit->kind == text::UnitKind::alias) {
        for (const text::AliasDefinition &alias : first.definitions)
          foldComments(first, {alias.begin, alias.head});
        const text::Span span = source.span(*unit);
        aliases = {aliases.value_or(span).begin, span.end};
        continue;
      }
      foldComments(first, {0, first.head});
      if (aliases)
        folds.push_back({*std::exchange(aliases, std::nullopt)});
      if (unit->kind == text::UnitKind::metadata)
        folds.push_back({source.span(*unit), Kind::braces});
      else
        foldRegions(navigator.index(*unit));
    }
    if (aliases)
      folds.push_back({*aliases});
    if (chunk.marker && last)
      folds.push_back({{source.start(*chunk.marker) + chunk.marker->head,
                        source.start(*last) + last->text.size()}});
  }

  void foldRegions(const text::UnitIndex &index) {
    const text::Scopes &scopes = *index.scopes;
    for (const text::WrittenRegion &region : scopes.regions)
      if (region.op != text::noId)
        folds.push_back({region.span.shifted(index.base), Kind::braces});
    // A block ends with the last of the ops that follow its label in the same region.
    std::unordered_map<text::Id, std::size_t> openBlocks;
    auto name = scopes.names.begin();
    for (const text::WrittenOp &op : scopes.ops) {
      for (; name != scopes.names.end() && name->offset < op.begin; ++name) {
        if (name->kind == text::TokenKind::block && name->role != text::Name::Role::use) {
          openBlocks[name->region] = folds.size();
          folds.push_back({name->span().shifted(index.base)});
        }
      }
      if (const auto block = openBlocks.find(op.region); block != openBlocks.end())
        folds[block->second].span.end = index.base + op.end;
    }
  }

  /// Folds the comments between ops at module level, with no empty line among them.
  void foldComments(const text::Piece &piece, text::Span among) {
    const std::string_view lead = std::string_view(piece.text).substr(among.begin, among.size());
    text::Lexer lexer(lead);
    std::optional<text::Offset> previousEnd;
    for (text::Token token = lexer.next(); token.kind == text::TokenKind::comment;
         token = lexer.next()) {
      const text::Offset start = source.start(piece) + among.begin;
      if (!token.startsLine || (token.offset < lead.find('\n') && start > 0))
        continue;
      const text::Span span = token.span().shifted(start);
      if (previousEnd && lineOf(*previousEnd) + 1 == lineOf(span.begin))
        folds.back().span.end = span.end;
      else
        folds.push_back({span, Kind::comment});
      previousEnd = span.end;
    }
  }

  const text::Source &source;
  text::Navigator navigator{source};
  std::vector<Fold> folds;
};

std::vector<protocol::FoldingRange> foldingRanges(const View &view,
                                                  const protocol::DocumentParams & /*params*/) {
  return Folder(view.source).foldAll(view.client.abilities.foldLimit.value_or(defaultLimit));
}

} // namespace

void addFolding(MethodTable &methods) {
  methods.add("textDocument/foldingRange", foldingRanges);
  methods.offer("foldingRangeProvider", "true");
}

} // namespace irlens
