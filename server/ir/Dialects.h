#pragma once

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace irlens {

/// Every upstream dialect and extension, and the test dialect if it was there at build time.
void registerUpstreamDialects(mlir::DialectRegistry &registry);

} // namespace irlens
