#include "server/text/Matching.h"

#include <algorithm>
#include <unordered_map>

namespace irlens::text {
namespace {

using Matches = std::vector<std::optional<std::size_t>>;

Matches matchEqualText(std::span<const std::unique_ptr<Piece>> old,
                       const std::vector<Piece> &fresh) {
  std::unordered_map<std::string_view, std::vector<std::size_t>> unused;
  for (std::size_t index = old.size(); index-- > 0;)
    unused[old[index]->text].push_back(index);
  Matches matches(fresh.size());
  for (std::size_t index = 0; index < fresh.size(); ++index) {
    const auto found = unused.find(fresh[index].text);
    if (found != unused.end() && !found->second.empty()) {
      matches[index] = found->second.back();
      found->second.pop_back();
    }
  }
  return matches;
}

/// The longest increasing subsequence, so that a piece that moved counts as a new one.
Matches keepThoseInOrder(const Matches &matches) {
  std::vector<std::size_t> tails;
  Matches predecessor(matches.size());
  for (std::size_t index = 0; index < matches.size(); ++index) {
    if (!matches[index])
      continue;
    const auto place = std::ranges::lower_bound(tails, matches[index], {},
                                                [&](std::size_t tail) { return matches[tail]; });
    if (place != tails.begin())
      predecessor[index] = place[-1];
    if (place == tails.end())
      tails.push_back(index);
    else
      *place = index;
  }
  Matches kept(matches.size());
  for (auto at = tails.empty() ? std::nullopt : std::optional(tails.back()); at;
       at = predecessor[*at])
    kept[*at] = matches[*at];
  return kept;
}

} // namespace

Matches matchPieces(std::span<const std::unique_ptr<Piece>> old, const std::vector<Piece> &fresh) {
  const bool isOneForOne = old.size() == 1 && fresh.size() == 1;
  Matches matches = isOneForOne ? Matches(1) : keepThoseInOrder(matchEqualText(old, fresh));
  std::vector<bool> taken(old.size());
  for (const auto &match : matches)
    if (match)
      taken[*match] = true;
  std::size_t next = 0;
  for (std::size_t index = 0; index < fresh.size(); ++index) {
    if (!matches[index] && next < old.size() && !taken[next])
      matches[index] = next;
    if (const auto match = matches[index]) {
      next = *match + 1;
      if (old[*match]->shape.kind != fresh[index].shape.kind)
        matches[index].reset();
    }
  }
  return matches;
}

} // namespace irlens::text
