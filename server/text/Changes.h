#pragma once

#include "protocol/Sync.h"
#include "server/text/Edit.h"
#include "server/text/Source.h"

#include <functional>

namespace irlens::text {

/// Gives one edit of whole pieces. It owns all that it reads, so any thread may call it, once.
using Combiner = std::function<Edit()>;

/// The edit does what the changes do one after another. The combiner costs the text that they span,
/// and a logarithm for each. No range may end before it starts.
Combiner makeCombiner(const Source &source, std::vector<protocol::ContentChange> changes,
                      protocol::Encoding encoding);

} // namespace irlens::text
