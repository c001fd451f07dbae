#include "server/features/editor/SourceLocations.h"

#include "protocol/Navigation.h"
#include "server/features/Features.h"
#include "server/features/Uri.h"

#include <charconv>
#include <deque>
#include <set>

namespace irlens {
namespace {

using text::Token;
using text::TokenKind;

constexpr std::size_t maxLinks = 10000;
constexpr std::size_t maxLocationsOfOp = 100;

struct WrittenLocation {
  text::Span span;
  std::string_view quotedFile;
  /// One-based, or 0 for unknown.
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

/// What one `loc(...)` holds.
struct Contents {
  std::vector<WrittenLocation> files;
  std::vector<text::NameKey> aliases;
};

/// Takes `:12` from `lexer`, if it comes next.
bool takeNumber(text::Lexer &lexer, std::uint32_t &number, text::Span &span) {
  text::Lexer ahead = lexer;
  if (!ahead.nextCode().is(':'))
    return false;
  const Token token = ahead.nextCode();
  if (token.kind != TokenKind::number)
    return false;
  std::from_chars(token.text.data(), token.text.data() + token.text.size(), number);
  span.end = token.span().end;
  lexer = ahead;
  return true;
}

/// `lexer` stands behind `loc`. The metadata of a fused location is not a place.
void readLocation(text::Lexer &lexer, Contents &contents) {
  int parentheses = 0;
  int angles = 0;
  do {
    const Token token = lexer.nextCode();
    if (token.kind == TokenKind::end)
      return;
    parentheses += static_cast<int>(token.is('(')) - static_cast<int>(token.is(')'));
    angles += static_cast<int>(token.is('<')) - static_cast<int>(token.is('>'));
    WrittenLocation written{token.span(), token.text};
    if (angles == 0 && token.kind == TokenKind::attribute) {
      contents.aliases.push_back(text::nameKey('#', token.text.substr(1)));
    } else if (angles == 0 && token.kind == TokenKind::string &&
               takeNumber(lexer, written.line, written.span)) {
      takeNumber(lexer, written.column, written.span);
      contents.files.push_back(written);
    }
  } while (parentheses > 0);
}

/// Spares the lexer the many functions whose locations are all aliases.
bool mayNameFile(std::string_view text) {
  for (std::size_t at = text.find("loc"); at != std::string_view::npos;
       at = text.find("loc", at + 1)) {
    const std::string_view rest = text.substr(at + 3);
    if ((rest.starts_with('(') && !rest.starts_with("(#")) || rest.starts_with(' '))
      return true;
  }
  return false;
}

Contents readLocations(std::string_view text) {
  Contents contents;
  text::Lexer lexer(text);
  for (Token token = lexer.nextCode(); token.kind != TokenKind::end; token = lexer.nextCode())
    if (token.isWord("loc"))
      readLocation(lexer, contents);
  return contents;
}

/// The file need not exist: looking would tell a client of the daemon about files that it may not
/// read.
class LocationResolver {
public:
  explicit LocationResolver(const View &view) : view(view) {}

  std::optional<protocol::Location> resolve(const WrittenLocation &written) {
    const auto [known, isNew] = uris.try_emplace(written.quotedFile);
    std::optional<std::string> &uri = known->second;
    if (isNew)
      uri = uriOfSource(view.client.uri, text::unquote(written.quotedFile));
    if (!uri)
      return std::nullopt;
    return protocol::Location{*uri, rangeInSource(written.line, written.column)};
  }

private:
  const View &view;
  std::map<std::string_view, std::optional<std::string>> uris;
};

std::vector<protocol::DocumentLink> documentLinks(const View &view,
                                                  const protocol::DocumentParams & /*params*/) {
  LocationResolver resolver(view);
  std::vector<protocol::DocumentLink> links;
  for (const auto &piece : view.source.pieces()) {
    if (!mayNameFile(piece->text))
      continue;
    for (const WrittenLocation &written : readLocations(piece->text).files) {
      if (links.size() == maxLinks)
        return links;
      if (const auto location = resolver.resolve(written))
        links.push_back({view.range(written.span.shifted(view.source.start(*piece))),
                         location->uri + "#L" + std::to_string(location->range.start.line + 1) +
                             ',' + std::to_string(location->range.start.character + 1)});
    }
  }
  return links;
}

} // namespace

std::vector<protocol::Location> sourceLocationsOf(const View &view, text::Navigator &navigator,
                                                  text::OpRef op) {
  std::vector<protocol::Location> locations;
  if (!op || op->location == 0)
    return locations;
  std::deque<std::string> texts{view.source.text({op.index->base + op->location, op.span().end})};
  LocationResolver resolver(view);
  std::set<text::NameKey> seen;
  for (std::size_t next = 0; next < texts.size() && locations.size() < maxLocationsOfOp; ++next) {
    const Contents contents = readLocations(texts[next]);
    for (const WrittenLocation &written : contents.files)
      if (const auto location = resolver.resolve(written))
        locations.push_back(*location);
    for (const text::NameKey key : contents.aliases)
      if (const text::NameRef alias = navigator.alias(*op.index->unit.chunk, key);
          alias && seen.insert(key).second)
        texts.push_back(view.source.text(navigator.aliasSpan(alias)));
  }
  return locations;
}

std::vector<protocol::Location> sourceLocationAt(const View &view, text::Offset offset) {
  const text::Piece &piece = view.source.pieceAt(offset);
  if (mayNameFile(piece.text))
    for (const WrittenLocation &written : readLocations(piece.text).files)
      if (written.span.touches(offset - view.source.start(piece)))
        if (const auto location = LocationResolver(view).resolve(written))
          return {*location};
  return {};
}

void addDocumentLinks(MethodTable &methods) {
  methods.add("textDocument/documentLink", documentLinks);
  methods.offer("documentLinkProvider", "{}");
}

} // namespace irlens
