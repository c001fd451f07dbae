#include "server/ir/Extensions.h"

#include "passes/compat/Demangle.h"

#include "mlir/Dialect/IRDL/IR/IRDL.h"
#include "mlir/Dialect/IRDL/IRDLLoading.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/ExtensibleDialect.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"

#include "llvm/Support/SourceMgr.h"

namespace irlens {
namespace {

mlir::OwningOpRef<mlir::ModuleOp> parseIrdl(const llvm::MemoryBuffer &file,
                                            mlir::MLIRContext &context) {
  context.loadDialect<mlir::irdl::IRDLDialect>();
  return mlir::parseSourceString<mlir::ModuleOp>(file.getBuffer(), &context,
                                                 file.getBufferIdentifier());
}

/// The names of the file's dialects, after a trial in a context that is thrown away.
llvm::Expected<std::vector<std::string>> checkIrdl(const llvm::MemoryBuffer &file,
                                                   const mlir::DialectRegistry &registry) {
  mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  std::string errors;
  llvm::raw_string_ostream stream(errors);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(file.getMemBufferRef()), {});
  const mlir::SourceMgrDiagnosticHandler handler(sources, &context, stream);

  mlir::OwningOpRef<mlir::ModuleOp> module = parseIrdl(file, context);
  if (!module)
    return llvm::createStringError(llvm::StringRef(errors).trim());
  std::vector<std::string> names;
  for (mlir::irdl::DialectOp dialect : module->getOps<mlir::irdl::DialectOp>()) {
    names.push_back(dialect.getName().str());
    if (registry.getDialectAllocator(names.back()) || context.getLoadedDialect(names.back()))
      return llvm::createStringError("there is a dialect named '" + names.back() + "' already");
  }
  if (names.empty())
    return llvm::createStringError("it has no irdl.dialect");
  if (mlir::failed(mlir::irdl::loadDialects(*module)))
    return llvm::createStringError(llvm::StringRef(errors).trim());
  return names;
}

/// IRDL dialects are made in a context. The registry learns to do so when one is first named.
llvm::Error loadIrdl(const std::string &path, mlir::DialectRegistry &registry) {
  auto opened = llvm::MemoryBuffer::getFileAsStream(path);
  if (!opened)
    return llvm::errorCodeToError(opened.getError());
  const std::shared_ptr<const llvm::MemoryBuffer> file = std::move(*opened);
  llvm::Expected<std::vector<std::string>> names = checkIrdl(*file, registry);
  if (!names)
    return names.takeError();
  for (const std::string &name : *names)
    registry.insert(mlir::TypeID::get<void>(), name, [file, name](mlir::MLIRContext *context) {
      (void)mlir::irdl::loadDialects(*parseIrdl(*file, *context));
      return context->getLoadedDialect(name);
    });
  return llvm::Error::success();
}

std::string blame(const std::string &option, const std::string &path, llvm::Error error) {
  return option + " " + path + ": " + llvm::toString(std::move(error));
}

} // namespace

std::optional<std::string> loadExtensions(const Extensions &extensions,
                                          mlir::DialectRegistry &registry) {
  compat::releaseFlangOptions();
  for (const std::string &path : extensions.dialectPlugins) {
    llvm::Expected<mlir::DialectPlugin> plugin = mlir::DialectPlugin::load(path);
    if (!plugin)
      return blame("--load-dialect-plugin", path, plugin.takeError());
    plugin->registerDialectRegistryCallbacks(registry);
  }
  for (const std::string &path : extensions.passPlugins) {
    llvm::Expected<mlir::PassPlugin> plugin = mlir::PassPlugin::load(path);
    if (!plugin)
      return blame("--load-pass-plugin", path, plugin.takeError());
    plugin->registerPassRegistryCallbacks();
  }
  for (const std::string &path : extensions.irdlFiles)
    if (llvm::Error error = loadIrdl(path, registry))
      return blame("--irdl-file", path, std::move(error));
  return std::nullopt;
}

} // namespace irlens
