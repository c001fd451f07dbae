#include "server/features/source/SourceFiles.h"

#include "passes/common/Clip.h"
#include "server/features/Uri.h"
#include "server/features/source/SourceLocations.h"

#include <filesystem>

namespace irlens {
namespace {

namespace fs = std::filesystem;
using Places = std::vector<protocol::QuotedPlace *>;

std::optional<std::string> lineOf(llvm::StringRef text, std::uint32_t number) {
  constexpr std::size_t longestLine = 160;
  const auto isLineEnd = [](char c) { return c == '\n' || c == '\r'; };
  for (; number > 1 && !text.empty(); --number) {
    text = text.drop_until(isLineEnd);
    text = text.substr(text.starts_with("\r\n") ? 2 : 1);
  }
  const llvm::StringRef line = text.take_until(isLineEnd).trim();
  if (line.empty() || line.contains('\0'))
    return std::nullopt;
  return passes::clip(line, longestLine);
}

void quoteFrom(MethodCall &call, std::vector<std::string> paths, const Places &places,
               const std::function<void()> &then) {
  if (paths.empty())
    return then();
  const std::string path = paths.front();
  paths.erase(paths.begin());
  call.readFile(path, maxSourceFileBytes, [=, &call](const protocol::Expected<std::string> &text) {
    if (!text)
      return quoteFrom(call, paths, places, then);
    for (protocol::QuotedPlace *place : places) {
      place->path = path;
      place->text = lineOf(*text, place->line);
    }
    then();
  });
}

} // namespace

std::vector<std::string> whereToLook(const std::string &documentUri, const std::string &path) {
  constexpr std::size_t mostParts = 8;
  std::vector<std::string> paths{path};
  const std::optional<std::string> document = normalPathOf(documentUri);
  // A file of the user's own that is named like a library's is another file.
  if (!document || isLibraryPath(path))
    return paths;
  const fs::path folder = fs::path(*document).parent_path();
  for (std::size_t at = path.size(); at > 0 && paths.size() <= mostParts; --at)
    if (path[at - 1] == '/' && at < path.size() && path[at] != '/')
      paths.insert(paths.begin() + 1, folder / path.substr(at));
  return paths;
}

void findIfOtherFile(MethodCall &call, const std::optional<protocol::SourceLine> &wanted,
                     const std::optional<protocol::SourcePlace> &matched,
                     const std::function<void(const std::optional<protocol::Reason> &)> &then) {
  if (!wanted || !matched || !wanted->path || !wanted->path->starts_with('/') ||
      wanted->path == matched->path)
    return then(std::nullopt);
  const protocol::Reason why{"otherFile", "No op comes from " + *wanted->path +
                                              ". Some come from " + matched->path +
                                              ", whose text differs."};
  using Text = protocol::Expected<std::string>;
  call.readFile(matched->path, maxSourceFileBytes, [=, &call](const Text &theirs) {
    if (!theirs)
      return then(std::nullopt);
    call.readFile(*wanted->path, maxSourceFileBytes, [=](const Text &ours) {
      then(ours && *ours != *theirs ? std::optional(why) : std::nullopt);
    });
  });
}

void quoteSources(MethodCall &call, const Places &places, const std::function<void()> &then) {
  if (places.empty())
    return then();
  const std::string path = places.front()->path;
  Places inFile;
  Places others;
  for (protocol::QuotedPlace *place : places)
    (place->path == path ? inFile : others).push_back(place);
  quoteFrom(call, whereToLook(call.view().client.uri, path), inFile,
            [=, &call] { quoteSources(call, others, then); });
}

} // namespace irlens
