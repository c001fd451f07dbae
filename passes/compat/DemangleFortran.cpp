#include "passes/compat/Demangle.h"

#ifdef IRLENS_HAS_FLANG
#include "flang/Optimizer/Support/InternalNames.h"
#endif

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Regex.h"

namespace irlens::compat {

std::optional<std::string> demangleFortran([[maybe_unused]] const std::string &mangled) {
#ifdef IRLENS_HAS_FLANG
  // Flang's code never returns from a symbol with a letter that it does not know.
  static const llvm::Regex wellFormed("^_Q([MSF][a-z0-9_$]*|B[0-9]{1,9})*(P|EC?)[a-z][a-z0-9_$]*$");
  if (!wellFormed.match(mangled))
    return std::nullopt;
  const auto parts = fir::NameUniquer::deconstruct(mangled).second;
  std::string name;
  for (const std::string &scope : llvm::concat<const std::string>(parts.modules, parts.procs))
    name += scope.empty() ? "" : scope + "::";
  return name + parts.name;
#else
  return std::nullopt;
#endif
}

void releaseFlangOptions() {
  if (llvm::cl::Option *option = llvm::cl::getRegisteredOptions().lookup("main-entry-name"))
    option->removeArgument();
}

} // namespace irlens::compat
