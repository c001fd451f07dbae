/// What messages call a symbol.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace irlens::passes {

/// For a mangled C++, Rust or Fortran name, one such as `std::vector<...>::begin`: the parameters
/// are left out, and so are template arguments, which can be exponentially longer than the symbol.
std::optional<std::string> demangledName(llvm::StringRef symbol);
/// The same with those parts, which tell overloads and instantiations apart, unless they are huge.
std::optional<std::string> fullDemangledName(llvm::StringRef symbol);

/// Such as `@main` or `'geo::area'`, shortened if it is very long.
std::string mention(llvm::StringRef symbol);

} // namespace irlens::passes
