#pragma once

#include "server/platform/Memory.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

namespace irlens {

/// A context never frees a type or an attribute, so edits leave garbage in it.
class GarbageMeter {
public:
  void noteEdit() {
    ++edits;
    isFirstSinceEdit = true;
  }

  /// Call after each request. Memory growth counts as garbage if the request repeats an earlier one
  /// after an edit, and stops counting when as much is freed. Any such request counts, not only the
  /// first after the edit: the heap grows in whichever needs the most.
  void account(const std::string &method, bool holdsMoreUnits) {
    const bool isFirst = std::exchange(isFirstSinceEdit, false);
    std::uint64_t &editsWhenAsked = editsByMethod.try_emplace(method, edits).first->second;
    const bool redoes = std::exchange(editsWhenAsked, edits) != edits || isFirst;
    const std::uint64_t now = platform::ownPrivateMemory();
    if (now < last) {
      // Freed memory comes out of `lent` first, since that was never counted as garbage.
      const std::uint64_t returned = std::min(lent, last - now);
      lent -= returned;
      garbage -= std::min(garbage, last - now - returned);
    } else if (!holdsMoreUnits) {
      (redoes ? garbage : lent) += now - last;
    }
    last = now;
    constexpr std::uint64_t tolerated = std::uint64_t{4} << 20;
    if (garbage <= std::max(tolerated, last / 4))
      editsPastLimit = 0;
    else if (isFirst && !holdsMoreUnits)
      ++editsPastLimit;
  }

  /// True after several edits over the limit, since analyses hold large results for a few edits.
  bool isBloated() const {
    constexpr unsigned patience = 8;
    return editsPastLimit > patience;
  }

private:
  std::uint64_t edits = 0;
  bool isFirstSinceEdit = false;
  /// The value of `edits` when each method was last asked for.
  std::map<std::string, std::uint64_t> editsByMethod;
  unsigned editsPastLimit = 0;
  std::uint64_t last = platform::ownPrivateMemory();
  std::uint64_t garbage = 0;
  /// Memory taken by requests that ask something new. The next edits may drop their results.
  std::uint64_t lent = 0;
};

} // namespace irlens
