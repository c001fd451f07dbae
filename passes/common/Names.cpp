#include "passes/common/Names.h"

#include "passes/common/Clip.h"
#include "passes/compat/Demangle.h"

namespace irlens::passes {
namespace {

/// The demangler recurses once for each level of a name.
constexpr std::size_t longestMangled = 4096;
constexpr std::size_t longestMentioned = 80;

} // namespace

std::optional<std::string> demangledName(llvm::StringRef symbol) {
  if (!symbol.starts_with("_Z") || symbol.size() > longestMangled)
    return std::nullopt;
  return compat::shortDemangle(symbol.str());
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
