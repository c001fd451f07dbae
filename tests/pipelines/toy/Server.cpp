#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "server/Main.h"
#include "tests/pipelines/toy/Toy.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry); // Such as the inliner's interface for `func`.
  registry.insert<toy::ToyDialect>();
  return irlens::main(argc, argv, registry);
}
