/// What locations say of inlining that has already happened.
#pragma once

#include "passes/inlining/Frames.h"
#include "protocol/Findings.h"
#include "server/ir/Snapshot.h"

namespace irlens::calls {

protocol::Finding describeChains(const std::vector<std::vector<passes::inlining::Frame>> &chains);

/// For the ops that start in `selection`, in the units that MLIR cannot read. An empty selection
/// stands for the innermost op there.
std::vector<protocol::Finding> findWrittenChains(Snapshot &snapshot, text::Span selection);

} // namespace irlens::calls
