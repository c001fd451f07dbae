#include "server/features/Analysis.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace irlens {

const Analysis *findAnalysis(std::string_view kind) {
  const auto found = std::ranges::find(analyses(), kind, &Analysis::kind);
  return found == analyses().end() ? nullptr : &*found;
}

std::vector<std::string> findingKinds() {
  std::vector<std::string> kinds;
  for (const Analysis &analysis : analyses())
    kinds.emplace_back(analysis.kind);
  return kinds;
}

std::optional<protocol::Error> checkKinds(const std::optional<std::vector<std::string>> &kinds) {
  if (!kinds || std::ranges::all_of(*kinds, findAnalysis))
    return std::nullopt;
  return protocol::Error{protocol::ErrorCode::invalidParams,
                         "params.kinds must each be one of: " + llvm::join(findingKinds(), " ")};
}

} // namespace irlens
