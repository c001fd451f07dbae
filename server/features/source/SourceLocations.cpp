#include "server/features/source/SourceLocations.h"

#include "protocol/Navigation.h"
#include "server/features/Features.h"
#include "server/features/Uri.h"
#include "server/features/source/Columns.h"

#include "llvm/ADT/STLExtras.h"

#include <charconv>
#include <filesystem>

namespace irlens {
namespace {

namespace fs = std::filesystem;
using text::Token;
using text::TokenKind;

constexpr std::size_t maxLinks = 10000;
constexpr std::size_t maxLocationsOfOp = 100;
constexpr std::size_t maxAliasDepth = 500;

struct WrittenLocation {
  text::Span span;
  std::string_view quotedFile;
  /// One-based, or 0 for unknown.
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  bool isRange = false;

  /// Only Python's own positions give a range in its files, and that outlasts any lowering.
  std::uint32_t columnIn(std::string_view file, bool countsFromZero) const {
    return columnFromOne(column, countsFromZero || (isRange && isPythonPath(file)));
  }
};

/// What one `loc(...)` holds.
struct Contents {
  /// In text order, so a callee comes before its caller.
  std::vector<std::variant<WrittenLocation, text::NameKey>> parts;
  /// The aliases in the metadata of fused locations, such as the scopes of LLVM's debug info.
  std::vector<text::NameKey> scopes;

  auto files() const {
    std::vector<WrittenLocation> all;
    for (const auto &part : parts)
      if (const auto *written = std::get_if<WrittenLocation>(&part))
        all.push_back(*written);
    return all;
  }
};

text::NameKey keyOf(const Token &alias) { return text::nameKey('#', alias.text.substr(1)); }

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
      contents.parts.emplace_back(keyOf(token));
    } else if (token.kind == TokenKind::attribute) {
      contents.scopes.push_back(keyOf(token));
    } else if (angles == 0 && token.kind == TokenKind::string &&
               takeNumber(lexer, written.line, written.span)) {
      takeNumber(lexer, written.column, written.span);
      written.isRange = text::Lexer(lexer).nextCode().isWord("to");
      contents.parts.emplace_back(written);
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
    const auto [known, isNew] = files.try_emplace(written.quotedFile);
    auto &[uri, countsFromZero] = known->second;
    if (isNew) {
      const std::string name = text::unquote(written.quotedFile);
      uri = uriOfSource(view.client.uri, name);
      countsFromZero = countsColumnsFromZero(view.source, name);
    }
    if (!uri)
      return std::nullopt;
    return protocol::Location{*uri,
                              rangeInSource(written.line, written.columnIn(*uri, countsFromZero))};
  }

private:
  const View &view;
  std::map<std::string_view, std::pair<std::optional<std::string>, bool>> files;
};

std::vector<protocol::DocumentLink> documentLinks(const View &view,
                                                  const protocol::DocumentParams & /*params*/) {
  LocationResolver resolver(view);
  std::vector<protocol::DocumentLink> links;
  for (const auto &piece : view.source.pieces()) {
    if (!mayNameFile(piece->text))
      continue;
    for (const WrittenLocation &written : readLocations(piece->text).files()) {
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

bool isLibraryPath(llvm::StringRef path) {
  constexpr std::array starts{"/usr/lib/", "/usr/local/include/", "/rustc/", "/rust/deps/"};
  constexpr std::array parts{"/usr/include/",   "/include/c++/",   "/lib/clang/",
                             "/lib/gcc/",       "/lib/rustlib/",   "/.cargo/registry/",
                             "/site-packages/", "/dist-packages/", "/lib/python3."};
  return llvm::any_of(starts, [&](const char *start) { return path.starts_with(start); }) ||
         llvm::any_of(parts, [&](const char *part) { return path.contains(part); });
}

const SourceLocations::File *SourceLocations::fileNamed(const std::string &name,
                                                        const std::string &folder) {
  const auto [known, isNew] = files.try_emplace({name, folder});
  File &file = known->second;
  if (isNew && !isPlaceholderFile(name)) {
    const fs::path document = pathOfUri(view.client.uri).value_or("");
    file.name = name;
    file.path = (document.parent_path() / folder / name).lexically_normal();
    file.isLibrary = isLibraryPath(file.path);
    file.countsFromZero = countsColumnsFromZero(view.source, name);
  }
  return file.path.empty() ? nullptr : &file;
}

std::string SourceLocations::definitionOf(const text::Chunk &chunk, text::NameKey key) const {
  const text::AliasRef alias = chunk.alias(key);
  if (!alias)
    return {};
  const text::Offset start = view.source.start(*alias.piece);
  return view.source.text({start + alias->head, alias.isLast()
                                                    ? view.source.span(*alias.piece->unit).end
                                                    : start + alias.span().end});
}

/// A scope has `file = #f`, and `#f` is `#llvm.di_file<"a.c" in "/src">`.
const SourceLocations::File *SourceLocations::fileOfScope(const text::Chunk &chunk,
                                                          text::NameKey scope) {
  const auto [known, isNew] = scopeFiles.try_emplace({&chunk, scope}, nullptr);
  if (!isNew)
    return known->second;
  const auto after = [](text::Lexer &lexer, std::string_view wanted) {
    for (Token token = lexer.nextCode(); token.kind != TokenKind::end; token = lexer.nextCode())
      if (token.text == wanted)
        break;
    lexer.nextCode();
    return lexer.nextCode();
  };
  const std::string scopeText = definitionOf(chunk, scope);
  text::Lexer inScope(scopeText);
  const Token alias = after(inScope, "file");
  const std::string fileText =
      alias.kind == TokenKind::attribute ? definitionOf(chunk, keyOf(alias)) : "";
  text::Lexer inFile(fileText);
  const Token name = after(inFile, "#llvm.di_file");
  const bool hasFolder = inFile.nextCode().isWord("in");
  const Token folder = inFile.nextCode();
  if (name.kind == TokenKind::string && hasFolder && folder.kind == TokenKind::string)
    known->second = fileNamed(text::unquote(name.text), text::unquote(folder.text));
  return known->second;
}

SourceLocations::Places SourceLocations::read(const text::Chunk &chunk, std::string_view text,
                                              std::size_t depth) {
  const Contents contents = readLocations(text);
  Places places;
  for (const auto &part : contents.parts) {
    if (const auto *written = std::get_if<WrittenLocation>(&part)) {
      if (const File *file = fileNamed(text::unquote(written->quotedFile), ""))
        places.push_back(
            {file, written->line, written->columnIn(file->name, file->countsFromZero)});
    } else if (depth < maxAliasDepth) {
      // An alias that names itself finds its own entry, still empty.
      const text::NameKey key = std::get<text::NameKey>(part);
      const auto [known, isNew] = aliases.try_emplace({&chunk, key});
      if (isNew)
        known->second = read(chunk, definitionOf(chunk, key), depth + 1);
      llvm::append_range(places, known->second);
    }
    places.resize(std::min(places.size(), maxLocationsOfOp));
  }
  for (const text::NameKey scope : contents.scopes)
    if (const File *file = fileOfScope(chunk, scope))
      for (Place &place : places)
        if (place.file == fileNamed(file->name, ""))
          place.file = file;
  return places;
}

SourceLocations::Places SourceLocations::of(text::OpRef op) {
  if (!op || op->location == 0)
    return {};
  return read(*op.index->unit.chunk,
              view.source.text({op.index->base + op->location, op.span().end}), 0);
}

const SourceLocations::Place *SourceLocations::ownAmong(const Places &places) {
  const Place *own = nullptr;
  for (const Place &place : places)
    if (place.line != 0 && (!own || (own->file->isLibrary && !place.file->isLibrary)))
      own = &place;
  return own;
}

std::optional<protocol::SourcePlace> SourceLocations::sourceOf(text::OpRef op) {
  const Places places = of(op);
  const Place *own = ownAmong(places);
  return own ? std::optional(own->onTheWire()) : std::nullopt;
}

text::OpRef opAround(text::Navigator &navigator, text::Offset offset) {
  const text::UnitIndex &index = navigator.indexAt(offset);
  return {&index, index.scopes->opAt(offset - index.base)};
}

void addSources(const View &view, std::vector<protocol::Finding> &findings) {
  text::Navigator navigator(view.source);
  SourceLocations locations(view);
  const auto sourceOf = [&](protocol::Range range) -> std::optional<protocol::SourcePlace> {
    // An op that has a location ends with it, so a function that has none need not be scanned.
    const text::Span span = view.span(range);
    if (span.size() == 0 || view.source.text({span.end - 1, span.end}) != ")")
      return std::nullopt;
    return locations.sourceOf(opAround(navigator, span.begin));
  };
  for (protocol::Finding &finding : findings) {
    finding.source = sourceOf(finding.range);
    for (protocol::Link &link : finding.links)
      link.source = sourceOf(link.range);
  }
}

std::vector<protocol::Location> sourceLocationsOf(const View &view, text::OpRef op) {
  std::vector<protocol::Location> locations;
  SourceLocations reader(view);
  for (const SourceLocations::Place &place : reader.of(op)) {
    const protocol::Range range = rangeInSource(place.line, place.column);
    const std::optional<std::string> uri = uriOfSource(view.client.uri, place.file->path);
    const auto isSame = [&](const auto &known) { return known.uri == uri && known.range == range; };
    if (uri && llvm::none_of(locations, isSame))
      locations.push_back({*uri, range});
  }
  return locations;
}

std::vector<protocol::Location> sourceLocationAt(const View &view, text::Offset offset) {
  const text::Piece &piece = view.source.pieceAt(offset);
  if (mayNameFile(piece.text))
    for (const WrittenLocation &written : readLocations(piece.text).files())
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
