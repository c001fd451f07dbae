#include "passes/compat/Support.h"

#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Support/LSP/Protocol.h"
namespace lsp = llvm::lsp;
#else
#include "mlir/Tools/lsp-server-support/Protocol.h"
namespace lsp = mlir::lsp;
#endif

namespace irlens::compat {

std::optional<std::string> fileUri(llvm::StringRef absolutePath) {
  const auto uri = llvm::expectedToOptional(lsp::URIForFile::fromFile(absolutePath));
  return uri ? std::optional(uri->uri().str()) : std::nullopt;
}

} // namespace irlens::compat
