#pragma once

#include "passes/compat/Demangle.h"

#include "llvm/ADT/StringRef.h"

namespace irlens::passes {

/// In Rust's own scheme, or in its older one, which is C++'s with a hash as the last part.
bool isRustSymbol(llvm::StringRef symbol);
std::optional<std::string> demangleRust(llvm::StringRef symbol, compat::NameLength length);

} // namespace irlens::passes
