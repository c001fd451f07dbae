#include "passes/common/Names.h"

#include "passes/common/Clip.h"
#include "passes/common/RustNames.h"
#include "passes/compat/Demangle.h"

namespace irlens::passes {
namespace {

/// The demangler recurses once for each level of a name.
constexpr std::size_t longestMangled = 4096;
constexpr std::size_t longestMentioned = 80;

std::optional<std::string> demangle(llvm::StringRef symbol, compat::NameLength length) {
  if (symbol.size() > longestMangled)
    return std::nullopt;
  if (symbol.starts_with("_Q"))
    return compat::demangleFortran(symbol.str());
  if (isRustSymbol(symbol))
    return demangleRust(symbol, length);
  return symbol.starts_with("_Z") ? compat::demangleItanium(symbol.str(), length) : std::nullopt;
}

} // namespace

std::optional<std::string> demangledName(llvm::StringRef symbol) {
  return demangle(symbol, compat::NameLength::brief);
}

std::optional<std::string> fullDemangledName(llvm::StringRef symbol) {
  std::optional<std::string> name = demangle(symbol, compat::NameLength::full);
  return name ? name : demangledName(symbol);
}

std::string mention(llvm::StringRef symbol) {
  const std::optional<std::string> name = demangledName(symbol);
  if (!name)
    return "@" + clip(symbol, longestMentioned);
  if (name->size() <= longestMentioned)
    return "'" + *name + "'";
  // A qualified name is told from others by its end.
  return "'..." + name->substr(characterStart(*name, name->size() - longestMentioned)) + "'";
}

} // namespace irlens::passes
