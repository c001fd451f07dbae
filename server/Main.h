#pragma once

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace irlens {

/// The whole program, for the dialects in `registry`. Call it before any thread exists.
int main(int argc, char **argv, mlir::DialectRegistry &registry);

} // namespace irlens
