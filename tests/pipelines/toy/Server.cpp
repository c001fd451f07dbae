#include "mlir/InitAllDialects.h"
#include "server/Main.h"
#include "tests/pipelines/toy/Toy.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  registry.insert<toy::ToyDialect>();
  return irlens::main(argc, argv, registry);
}
