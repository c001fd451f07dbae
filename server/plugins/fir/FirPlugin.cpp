/// Flang's dialects as a plugin, for irlens or `mlir-opt`. It uses nothing of irlens, so it serves
/// as a pattern for any other project's.
#include "flang/Optimizer/Dialect/CUF/CUFDialect.h"
#include "flang/Optimizer/Dialect/FIRDialect.h"
#include "flang/Optimizer/Dialect/MIF/MIFDialect.h"
#include "flang/Optimizer/HLFIR/HLFIRDialect.h"
#include "flang/Optimizer/OpenMP/Support/RegisterOpenMPExtensions.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"

static void registerFlangDialects(mlir::DialectRegistry *registry) {
  registry->insert<fir::FIROpsDialect, hlfir::hlfirDialect, cuf::CUFDialect, mif::MIFDialect>();
  fir::addFIRInlinerExtension(*registry);
  fir::omp::registerOpenMPExtensions(*registry);
}

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "FIR", LLVM_VERSION_STRING, registerFlangDialects};
}
