#pragma once

#include "protocol/Sync.h"
#include "server/text/Edit.h"
#include "server/text/Source.h"

namespace irlens::text {

/// One edit of whole pieces that does what the changes do one after another. It costs the text
/// that they span, and a logarithm for each. No range may end before it starts.
Edit combineChanges(const Source &source, std::vector<protocol::ContentChange> changes,
                    protocol::Encoding encoding);

} // namespace irlens::text
