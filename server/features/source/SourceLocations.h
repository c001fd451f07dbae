/// The places in other files that `loc("file":line:column)` names. They are read from the text, so
/// they are known in broken functions and unknown dialects too.
#pragma once

#include "protocol/Findings.h"
#include "server/text/Navigator.h"
#include "server/text/View.h"

#include "llvm/ADT/StringRef.h"

namespace irlens {

/// A system header, or a file of an installed package.
bool isLibraryPath(llvm::StringRef path);

/// Reads each alias once. Lasts for one request.
class SourceLocations {
public:
  struct File {
    /// As the location spells it.
    std::string name;
    /// A relative name starts at the folder that debug info gives, or else at the document's.
    std::string path;
    bool isLibrary = false;
    bool countsFromZero = false;
  };
  struct Place {
    const File *file = nullptr;
    /// From 1, or 0 for unknown.
    std::uint32_t line = 0;
    std::uint32_t column = 0;

    protocol::SourcePlace onTheWire() const { return {file->path, line, column}; }
  };
  using Places = std::vector<Place>;

  explicit SourceLocations(const View &view) : view(view) {}

  /// All in an op's trailing `loc`, through aliases, call sites and fused locations, callees first.
  Places of(text::OpRef op);
  /// The one that a person would look for: the first outside any library, or else the first.
  static const Place *ownAmong(const Places &places);
  std::optional<protocol::SourcePlace> sourceOf(text::OpRef op);

private:
  using Alias = std::pair<const text::Chunk *, text::NameKey>;

  Places read(const text::Chunk &chunk, std::string_view text, std::size_t depth);
  std::string definitionOf(const text::Chunk &chunk, text::NameKey key) const;
  const File *fileNamed(const std::string &name, const std::string &folder);
  const File *fileOfScope(const text::Chunk &chunk, text::NameKey scope);

  View view;
  std::map<std::pair<std::string, std::string>, File> files;
  std::map<Alias, Places> aliases;
  std::map<Alias, const File *> scopeFiles;
};

/// The innermost op whose text has `offset`.
text::OpRef opAround(text::Navigator &navigator, text::Offset offset);
/// Gives each finding and each of its links its `source`.
void addSources(const View &view, std::vector<protocol::Finding> &findings);

/// The places of an op, for an editor to go to.
std::vector<protocol::Location> sourceLocationsOf(const View &view, text::OpRef op);
/// The one that is written at `offset`, if any.
std::vector<protocol::Location> sourceLocationAt(const View &view, text::Offset offset);

} // namespace irlens
