/// What locations say of inlining that has already happened.
#pragma once

#include "passes/inlining/Frames.h"
#include "server/features/Findings.h"

namespace irlens::calls {

protocol::Finding
describeChains(const std::vector<std::vector<passes::inlining::InlineFrame>> &chains);

/// For the ops that start in `selection`, in the units that MLIR cannot read. An empty selection
/// stands for the innermost op there.
std::vector<protocol::Finding> findWrittenChains(Snapshot &snapshot, text::Span selection,
                                                 Purpose purpose);

} // namespace irlens::calls
