#include "server/ir/Dialects.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"

#ifdef IRLENS_TEST_DIALECT
// The library is packaged without its headers.
namespace test {
void registerTestDialect(mlir::DialectRegistry &registry);
} // namespace test
#endif

namespace irlens {

void registerUpstreamDialects(mlir::DialectRegistry &registry) {
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
#ifdef IRLENS_TEST_DIALECT
  test::registerTestDialect(registry);
#endif
}

} // namespace irlens
