#include "server/diff/Subsequence.h"

#include <algorithm>
#include <unordered_map>

namespace irlens::diff {
namespace {

using Pair = std::pair<std::uint32_t, std::uint32_t>;

/// The longest rising chain among pairs that come by rising first index, then by falling second.
class Chain {
public:
  void offer(Pair pair) {
    const auto place = std::ranges::lower_bound(
        tails, pair.second, {}, [&](std::uint32_t tail) { return links[tail].pair.second; });
    if (place != tails.end() && links[*place].pair.second == pair.second)
      return;
    links.push_back({pair, place == tails.begin() ? none : place[-1]});
    if (place == tails.end())
      tails.push_back(links.size() - 1);
    else
      *place = links.size() - 1;
  }

  void appendTo(std::vector<Pair> &pairs) const {
    const auto start = static_cast<std::ptrdiff_t>(pairs.size());
    for (std::uint32_t at = tails.empty() ? none : tails.back(); at != none; at = links[at].before)
      pairs.push_back(links[at].pair);
    std::reverse(pairs.begin() + start, pairs.end());
  }

private:
  static constexpr std::uint32_t none = UINT32_MAX;
  struct Link {
    Pair pair;
    std::uint32_t before;
  };
  std::vector<Link> links;
  std::vector<std::uint32_t> tails;
};

struct Occurrences {
  std::vector<std::uint32_t> inSecond;
  std::int64_t inFirst = 0;
  std::int64_t seen = 0;
};

} // namespace

/// Hunt and Szymanski's method. To bound its work, the nth occurrence of a key is tried only
/// against those near the nth: counted from the start, from the end, or in proportion.
std::vector<Pair> commonSubsequence(std::span<const Hash> first, std::span<const Hash> second) {
  constexpr std::int64_t reach = 12;
  std::vector<Pair> pairs;
  std::uint32_t start = 0;
  for (; start < first.size() && start < second.size() && first[start] == second[start]; ++start)
    pairs.emplace_back(start, start);
  std::uint32_t firstEnd = first.size();
  std::uint32_t secondEnd = second.size();
  for (; firstEnd > start && secondEnd > start && first[firstEnd - 1] == second[secondEnd - 1];
       --firstEnd)
    --secondEnd;

  std::unordered_map<Hash, Occurrences> keys;
  for (std::uint32_t index = start; index < secondEnd; ++index)
    keys[second[index]].inSecond.push_back(index);
  for (std::uint32_t index = start; index < firstEnd; ++index)
    ++keys[first[index]].inFirst;
  Chain chain;
  for (std::uint32_t index = start; index < firstEnd; ++index) {
    Occurrences &key = keys[first[index]];
    const auto count = static_cast<std::int64_t>(key.inSecond.size());
    const std::int64_t nth = key.seen++;
    const std::int64_t fromEnd = nth + count - key.inFirst;
    std::int64_t next = count - 1;
    for (const std::int64_t centre :
         {std::max(nth, fromEnd), nth * count / key.inFirst, std::min(nth, fromEnd)})
      for (next = std::min(next, centre + reach); next >= 0 && next >= centre - reach; --next)
        chain.offer({index, key.inSecond[next]});
  }
  chain.appendTo(pairs);
  while (firstEnd < first.size())
    pairs.emplace_back(firstEnd++, secondEnd++);
  return pairs;
}

} // namespace irlens::diff
