#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace irlens::compat {

enum class NameLength : std::uint8_t {
  /// With `<...>` for template arguments, and no parameters.
  brief,
  full,
};

/// The qualified name in a C++ symbol. Nothing if it is malformed, or if it refers to its own
/// parts so often that it would be huge.
std::optional<std::string> demangleItanium(const std::string &mangled, NameLength length);

/// Such as `heat::step`, for a procedure or variable of Flang's. Nothing for its other symbols, or
/// if this LLVM came without Flang.
std::optional<std::string> demangleFortran(const std::string &mangled);
/// Call before loading a plugin. Flang's demangler registers a command line option, and LLVM aborts
/// if a plugin that has Flang's libraries registers it again.
void releaseFlangOptions();

} // namespace irlens::compat
