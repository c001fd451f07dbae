#include "server/text/Difference.h"

#include "server/platform/Search.h"

#include <algorithm>
#include <cstring>
#include <optional>

namespace irlens::text {
namespace {

constexpr std::size_t firstReach = std::size_t{64} * 1024;

/// Where the old pieces and the new text agree again.
struct SyncPoint {
  std::size_t pieceCount;
  std::size_t textBytes;
};

/// Searches the text for old pieces, at doubling distances. Only pieces that define a name are
/// tried, since those are unlikely to match by chance.
std::optional<SyncPoint> findSyncPoint(Pieces pieces, std::string_view text) {
  std::size_t reach = firstReach;
  std::size_t passed = 0;
  for (std::size_t count = 0; count < pieces.size(); passed += pieces[count++]->text.size()) {
    const Piece &piece = *pieces[count];
    if (passed < reach || (piece.shape.defines == 0 && piece.definitions.empty()))
      continue;
    reach = 2 * passed;
    const std::string_view window = text.substr(0, reach + piece.text.size());
    if (const std::size_t found = platform::findBytes(window, piece.text);
        found != std::string_view::npos)
      return SyncPoint{count, found};
  }
  return std::nullopt;
}

Hunk withoutCommonEnd(Offset begin, Pieces pieces, std::string_view text) {
  for (; !pieces.empty() && text.ends_with(pieces.back()->text);
       pieces = pieces.first(pieces.size() - 1))
    text.remove_suffix(pieces.back()->text.size());
  Offset end = begin;
  for (const std::unique_ptr<Piece> &piece : pieces)
    end += piece->text.size();
  return {{begin, end}, text};
}

} // namespace

std::vector<Hunk> difference(const Source &source, std::string_view text) {
  return difference(source, {0, source.size()}, text);
}

std::vector<Hunk> difference(const Source &source, Span replaced, std::string_view text) {
  const std::size_t first = source.pieceAt(replaced.begin).index;
  const std::size_t last = source.pieceAt(std::max<Offset>(replaced.end, 1) - 1).index;
  std::vector<Hunk> hunks;
  for (Pieces pieces = source.pieces().first(last + 1).subspan(first);;) {
    for (; !pieces.empty() && text.starts_with(pieces.front()->text); pieces = pieces.subspan(1))
      text.remove_prefix(pieces.front()->text.size());
    if (pieces.empty() && text.empty())
      return hunks;
    const auto found = hunks.size() + 1 < maxHunks ? findSyncPoint(pieces, text) : std::nullopt;
    const SyncPoint sync = found.value_or(SyncPoint{pieces.size(), text.size()});
    hunks.push_back(withoutCommonEnd(pieces.empty() ? replaced.end : source.start(*pieces.front()),
                                     pieces.first(sync.pieceCount),
                                     text.substr(0, sync.textBytes)));
    pieces = pieces.subspan(sync.pieceCount);
    text.remove_prefix(sync.textBytes);
  }
}

std::size_t replacementBytes(const std::vector<Hunk> &hunks) {
  std::size_t bytes = 0;
  for (const Hunk &hunk : hunks)
    bytes += hunk.replacement.size();
  return bytes;
}

} // namespace irlens::text
