#pragma once

#include <optional>
#include <string>

namespace irlens::compat {

/// The qualified name in an Itanium symbol, with `<...>` for template arguments and no parameters.
/// Nothing if it is malformed, or if it refers to its own parts so often that it would be huge.
std::optional<std::string> shortDemangle(const std::string &mangled);

} // namespace irlens::compat
