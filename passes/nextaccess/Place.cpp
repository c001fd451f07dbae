#include "passes/nextaccess/Place.h"

#include <numeric>

namespace irlens::passes::access {

static bool isSmall(std::int64_t number) {
  return -largestInPlace <= number && number <= largestInPlace;
}

bool Linear::add(const Linear &other, std::int64_t factor) {
  if (!isSmall(factor) || !isSmall(other.constant))
    return false;
  constant += other.constant * factor;
  for (const auto &[value, multiple] : other.terms) {
    auto *term = llvm::find_if(terms, [&](const auto &own) { return own.first == value; });
    if (term == terms.end())
      term = &terms.emplace_back(value, 0);
    if (!isSmall(term->second += multiple * factor))
      return false;
  }
  llvm::erase_if(terms, [](const auto &term) { return term.second == 0; });
  return isSmall(constant);
}

static std::int64_t spanOf(const IndexRange &extent) { return (extent.count - 1) * extent.step; }

static std::optional<std::pair<std::int64_t, std::int64_t>> boundsOf(const IndexRange &extent) {
  if (extent.start.terms.empty())
    return std::pair(extent.start.constant, extent.start.constant + spanOf(extent));
  return extent.bounds;
}

/// How far `to` starts after `from`, if that is a constant.
static std::optional<std::int64_t> distance(const IndexRange &from, const IndexRange &to,
                                            const KnownValues &comparison) {
  Linear difference = to.start;
  if (!difference.add(from.start, -1) || !difference.terms.empty() ||
      !llvm::all_of(llvm::make_first_range(from.start.terms), comparison.isSteady))
    return std::nullopt;
  return difference.constant;
}

/// What all of an extent's indices differ by a multiple of.
static std::int64_t strideOf(const IndexRange &extent) {
  std::int64_t stride = extent.count == 1 ? 0 : extent.step;
  for (const auto &[value, multiple] : extent.start.terms)
    stride = std::gcd(stride, multiple);
  return stride;
}

static bool areDisjoint(const IndexRange &first, const IndexRange &second,
                        const KnownValues &comparison) {
  if (const auto gap = distance(first, second, comparison);
      gap && (*gap > spanOf(first) || -*gap > spanOf(second)))
    return true;
  if (const auto a = boundsOf(first), b = boundsOf(second);
      a && b && (a->second < b->first || b->second < a->first))
    return true;
  const std::int64_t stride = std::gcd(strideOf(first), strideOf(second));
  return stride != 0 && (first.start.constant - second.start.constant) % stride != 0;
}

static bool covers(const IndexRange &outer, const IndexRange &inner,
                   const KnownValues &comparison) {
  if (const auto gap = distance(outer, inner, comparison))
    return *gap >= 0 && *gap + spanOf(inner) <= spanOf(outer) && *gap % outer.step == 0 &&
           (inner.count == 1 || inner.step % outer.step == 0);
  const auto bounds = boundsOf(inner);
  return bounds && outer.start.terms.empty() && outer.step == 1 &&
         outer.start.constant <= bounds->first &&
         bounds->second <= outer.start.constant + spanOf(outer);
}

bool areDisjoint(const Place &first, const Place &second, const KnownValues &comparison) {
  if (first.window.buffer && first.window.buffer == second.window.buffer &&
      comparison.isSteady(first.window.buffer) &&
      (first.window.end <= second.window.begin || second.window.end <= first.window.begin))
    return true;
  return comparison.sameAnchor && first.isOneToOne &&
         llvm::any_of(llvm::zip(first.extents, second.extents), [&](const auto &pair) {
           return areDisjoint(std::get<0>(pair), std::get<1>(pair), comparison);
         });
}

bool covers(const Place &outer, const Place &inner, const KnownValues &comparison) {
  if (!comparison.sameAnchor || !outer.isExact)
    return false;
  return outer.isWhole ||
         (!inner.isWhole && llvm::equal(outer.extents, inner.extents,
                                        [&](const IndexRange &around, const IndexRange &within) {
                                          return covers(around, within, comparison);
                                        }));
}

} // namespace irlens::passes::access
