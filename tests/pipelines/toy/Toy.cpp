#include "tests/pipelines/toy/Toy.h"

#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>
#include <thread>

namespace toy {
namespace {

struct TwiceOp : mlir::Op<TwiceOp, mlir::OpTrait::OneOperand, mlir::OpTrait::OneResult,
                          mlir::MemoryEffectOpInterface::Trait> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(TwiceOp)
  using Op::Op;
  static llvm::StringRef getOperationName() { return "toy.twice"; }
  static llvm::ArrayRef<llvm::StringRef> getAttributeNames() { return {}; }
  void getEffects(llvm::SmallVectorImpl<mlir::MemoryEffects::EffectInstance> &) {}

  static mlir::ParseResult parse(mlir::OpAsmParser &parser, mlir::OperationState &state) {
    mlir::OpAsmParser::UnresolvedOperand operand;
    mlir::Type &type = state.types.emplace_back();
    return mlir::failure(parser.parseOperand(operand) || parser.parseColonType(type) ||
                         parser.resolveOperand(operand, type, state.operands));
  }
  void print(mlir::OpAsmPrinter &printer) {
    if ((*this)->hasAttr("unprintable"))
      std::abort();
    printer << ' ' << getOperand() << " : " << getOperand().getType();
  }
};

struct ActPass : mlir::PassWrapper<ActPass, mlir::OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ActPass)
  ActPass() = default;
  ActPass(const ActPass &other) : PassWrapper(other) {}
  llvm::StringRef getArgument() const override { return "toy-act"; }

  void runOnOperation() override {
    if (action == "remark")
      getOperation()->walk([](TwiceOp op) { op.emitRemark("could be a shift"); });
    if (action == "print")
      llvm::outs() << "hello from a pass\n";
    if (action == "thread")
      std::thread([] {}).join();
    if (action == "crash")
      std::abort();
    if (action == "choke")
      getOperation()->walk([](TwiceOp) { std::abort(); });
    if (action == "vanish")
      std::raise(SIGKILL);
    for (std::atomic<bool> forever = action == "hang"; forever;) {
    }
    for (const std::clock_t end = std::clock() + (seconds * CLOCKS_PER_SEC); std::clock() < end;) {
    }
    const pid_t child = action == "spawn" ? fork() : 1;
    if (child == 0)
      _exit(0);
    if (action == "fail" || child < 0)
      signalPassFailure();
  }

  Option<std::string> action{*this, "do"};
  /// Of processor time, to spend.
  Option<double> seconds{*this, "seconds"};
};

} // namespace

ToyDialect::ToyDialect(mlir::MLIRContext *context)
    : Dialect(getDialectNamespace(), context, mlir::TypeID::get<ToyDialect>()) {
  addOperations<TwiceOp>();
}

void registerPasses() { mlir::PassRegistration<ActPass>(); }

} // namespace toy

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "toy", "1",
          [](mlir::DialectRegistry *registry) { registry->insert<toy::ToyDialect>(); }};
}

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "toy", "1", toy::registerPasses};
}
