#pragma once

#include "server/ir/Problem.h"

namespace irlens {
class Snapshot;
namespace text {
struct Unit;
} // namespace text

namespace ir {

/// The problem that keeps a unit from the analyses, in the document's offsets: the unit's own, or
/// that of an alias which it uses. Nothing if the unit is sound.
std::optional<Problem> blame(Snapshot &snapshot, const text::Unit &unit);

} // namespace ir
} // namespace irlens
