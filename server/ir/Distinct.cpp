#include "server/ir/Distinct.h"

#include "server/ir/UnitText.h"

#include "mlir/IR/BuiltinAttributes.h"

namespace irlens::ir {

mlir::Attribute DistinctAttributes::get(std::uint64_t number, mlir::Attribute referenced) {
  const std::scoped_lock lock(mutex);
  mlir::Attribute &attribute = known[{number, referenced}];
  if (!attribute) {
    attribute = mlir::DistinctAttr::create(referenced);
    if (!numbers.insert(number).second)
      contested.insert(number);
  }
  return attribute;
}

void DistinctAttributes::record(std::uint64_t unitId, const Use &use) {
  const std::scoped_lock lock(mutex);
  uses[unitId].push_back(use);
}

std::vector<Problem> DistinctAttributes::conflicts(const text::Source &source) const {
  if (contested.empty())
    return {};
  std::vector<Use> suspects;
  for (const auto &[unitId, list] : uses)
    for (const auto &[number, referenced, offset] : list)
      if (contested.contains(number))
        suspects.push_back(
            {number, referenced, UnitText(source, *source.unit(unitId)).toDocument(offset)});
  std::ranges::sort(suspects, {}, [](const Use &use) { return std::tie(use.number, use.offset); });

  const auto spanOf = [](const Use &use) {
    return text::Span{0, std::string_view("distinct").size()}.shifted(use.offset);
  };
  std::vector<Problem> problems;
  const Use *first = nullptr;
  for (const Use &use : suspects) {
    if (!first || first->number != use.number)
      first = &use;
    if (use.referenced != first->referenced)
      problems.push_back({.span = spanOf(use),
                          .message = "referenced attribute does not match previous definition of "
                                     "distinct[" +
                                     std::to_string(use.number) + "]",
                          .notes = {{"the first definition", spanOf(*first)}}});
  }
  return problems;
}

} // namespace irlens::ir
