#pragma once

#include "server/td/Catalog.h"
#include "server/td/Files.h"

namespace irlens::td {

/// A statement that TableGen refuses is left out, and so is an include that is not there.
Dialect readDialect(const FileSet &files, const std::string &dialect);

} // namespace irlens::td
