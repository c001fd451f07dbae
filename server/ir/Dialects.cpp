#include "server/ir/Dialects.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"

#ifdef IRLENS_TEST_DIALECT
// These libraries are packaged without their headers.
namespace test {
void registerTestDialect(mlir::DialectRegistry &registry);
void registerTestDynDialect(mlir::DialectRegistry &registry);
void registerTestTransformDialectExtension(mlir::DialectRegistry &registry);
void registerTestTransformsTransformDialectExtension(mlir::DialectRegistry &registry);
void registerTestTilingInterfaceTransformDialectExtension(mlir::DialectRegistry &registry);
} // namespace test
#endif

namespace irlens {

void registerUpstreamDialects(mlir::DialectRegistry &registry) {
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  // The passes that serialise GPU modules need these.
  mlir::registerAllGPUToLLVMIRTranslations(registry);
#ifdef IRLENS_TEST_DIALECT
  test::registerTestDialect(registry);
  test::registerTestDynDialect(registry);
  test::registerTestTransformDialectExtension(registry);
  test::registerTestTransformsTransformDialectExtension(registry);
  test::registerTestTilingInterfaceTransformDialectExtension(registry);
#endif
}

} // namespace irlens
