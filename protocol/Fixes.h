/// Code actions, and the same fixes for a whole document.
#pragma once

#include "protocol/Findings.h"

namespace irlens::protocol {

/// The params of `irlens/fixAll`.
struct FixAllParams : QueryParams {
  /// The analyses whose findings to fix; all by default.
  std::optional<std::vector<FindingKind>> kinds;
};
BOOST_DESCRIBE_STRUCT(FixAllParams, (QueryParams), (kinds))

/// One fix can bring about another, so apply the edits and ask again until there are none.
struct FixAllResult {
  std::int64_t version = 0;
  /// In text order, and no two overlap.
  std::vector<TextEdit> edits;
  /// How many ops the edits merge, remove or hoist.
  std::uint32_t fixed = 0;
};
BOOST_DESCRIBE_STRUCT(FixAllResult, (), (version, edits, fixed))

} // namespace irlens::protocol
