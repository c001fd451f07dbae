#pragma once

#include "protocol/Codec.h"

namespace irlens {

/// Takes in what an editor says of itself and its folders, if that editor started this process. The
/// daemon's clients cannot make it read a folder.
void noteWorkspace(const protocol::Json &initializeParams);

} // namespace irlens
