#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace irlens::passes::misuse {

/// A number, or the nullness of an address, that nothing in the program decides.
struct Input {
  /// From the most to the least free to choose.
  enum class Source : std::uint8_t {
    /// An `i1` argument of a function that anyone may call.
    flag,
    /// Any other argument of it, or a dimension of one.
    argument,
    /// What an external function returns, or what the memory of an argument holds.
    outside,
  };

  Source source = Source::flag;
  /// The values that are worth a try.
  llvm::SmallVector<std::int64_t, 4> candidates;
  /// Some branch depends on it.
  bool decides = false;
  /// Its value in this run, if one was chosen.
  std::optional<std::int64_t> value;
};

/// The inputs that the runs of one function have met. Each has a bit in a `Datum`'s mask.
struct Inputs {
  static constexpr std::size_t most = 64;

  /// Nothing once there are too many.
  std::optional<unsigned> find(const void *owner, std::int64_t part, Input::Source source,
                               bool isYesOrNo) {
    if (const auto found = numbers.find({owner, part}); found != numbers.end())
      return found->second;
    if (all.size() == most)
      return std::nullopt;
    all.push_back({source, {1, 0}});
    if (!isYesOrNo)
      all.back().candidates.push_back(2);
    return numbers[{owner, part}] = all.size() - 1;
  }

  void noteBranchOn(std::uint64_t mask) {
    for (; mask != 0; mask &= mask - 1)
      all[llvm::countr_zero(mask)].decides = true;
  }

  /// A comparison with `number` can go either way at it or beside it.
  void noteBoundary(std::uint64_t mask, std::int64_t number) {
    constexpr std::size_t mostCandidates = 12;
    for (; mask != 0; mask &= mask - 1)
      for (const std::uint64_t step : {0, 1, -1}) {
        auto &candidates = all[llvm::countr_zero(mask)].candidates;
        const std::int64_t near = step + number;
        if (candidates.size() > 2 && candidates.size() < mostCandidates &&
            !llvm::is_contained(candidates, near))
          candidates.push_back(near);
      }
  }

  std::vector<Input> all;
  llvm::DenseMap<std::pair<const void *, std::int64_t>, unsigned> numbers;
};

} // namespace irlens::passes::misuse
