#include "server/Main.h"
#include "server/ir/Dialects.h"

#include "mlir/IR/DialectRegistry.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  irlens::registerUpstreamDialects(registry);
  return irlens::main(argc, argv, registry);
}
