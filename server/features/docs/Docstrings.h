/// The documentation of ops that a Python package carries.
#pragma once

#include "server/features/MethodTable.h"
#include "server/td/Catalog.h"

namespace irlens::docs {

/// Calls `then` once, with null if no compiler documents the dialect. Each record has only a name
/// and a description.
void askForDocstrings(MethodCall &call, const std::string &dialect,
                      const std::function<void(std::shared_ptr<const td::Dialect>)> &then);

void addDocstrings(MethodTable &methods);

} // namespace irlens::docs
