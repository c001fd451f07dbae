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

  /// After a request. Memory that it took counts as garbage if it only redid what edits undid,
  /// until as much is given back. That need not be the first request after an edit: the heap grows
  /// in whichever needs the most of it.
  void account(const std::string &method, bool holdsMoreUnits) {
    const bool isFirst = std::exchange(isFirstSinceEdit, false);
    std::uint64_t &editsWhenAsked = editsByMethod.try_emplace(method, edits).first->second;
    const bool redoes = std::exchange(editsWhenAsked, edits) != edits || isFirst;
    const std::uint64_t now = platform::ownPrivateMemory();
    if (now < last) {
      // What was never counted must not cancel what was.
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

  /// Not at once, since analyses hold on to large results for a few edits.
  bool isBloated() const {
    constexpr unsigned patience = 8;
    return editsPastLimit > patience;
  }

private:
  std::uint64_t edits = 0;
  bool isFirstSinceEdit = false;
  /// How many there had been when each method was last asked for.
  std::map<std::string, std::uint64_t> editsByMethod;
  unsigned editsPastLimit = 0;
  std::uint64_t last = platform::ownPrivateMemory();
  std::uint64_t garbage = 0;
  /// Taken by requests that ask something new, whose results the next edits may drop.
  std::uint64_t lent = 0;
};

} // namespace irlens
