#include "passes/common/OpFacts.h"

#include "passes/common/Foreign.h"

#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace irlens::passes {
namespace {

struct Row {
  Fact fact;
  /// Separated by spaces. A name without a dot stands for a whole dialect.
  const char *names;
};

constexpr Row rows[] = {
    {Fact::alloca, "cir.alloca fir.alloca llvm.alloca memref.alloca"},
    {Fact::constant, "cir.const"},
    {Fact::noAddress, "llvm.mlir.poison llvm.mlir.undef llvm.mlir.zero ub.poison"},
    // Flang has its own interface for views. A descriptor stands for the memory that it describes.
    {Fact::view,
     "fir.array_coor fir.box_addr fir.convert fir.coordinate_of fir.declare fir.embox "
     "fir.rebox hlfir.declare hlfir.designate llvm.bitcast "
     "llvm.intr.threadlocal.address memref.transpose tt.addptr tt.advance tt.bitcast tt.broadcast "
     "tt.expand_dims tt.make_tensor_ptr tt.splat"},
    {Fact::inspects, "llvm.icmp llvm.intr.is.constant llvm.intr.lifetime.end memref.dim "
                     "memref.rank"},
    {Fact::wrapsAddress,
     "amdgpu.make_dma_base amdgpu.make_dma_descriptor amdgpu.make_gather_dma_base "
     "amdgpu.make_gather_dma_descriptor arith.bitcast arith.index_cast arith.index_castui "
     "builtin.unrealized_conversion_cast llvm.freeze llvm.insertelement llvm.insertvalue "
     "llvm.intr.ptrmask llvm.intr.ssa.copy llvm.ptrtoaddr llvm.ptrtoint "
     "memref.extract_aligned_pointer_as_index memref.extract_strided_metadata ptr.get_metadata "
     "ptr.to_ptr rocdl.make.buffer.rsrc xegpu.create_mem_desc xegpu.create_nd_tdesc "
     "xegpu.create_tdesc"},
    {Fact::leavesMemoryAlone,
     "cf.assert gpu.printf llvm.intr.assume llvm.intr.dbg.declare llvm.intr.dbg.label "
     "llvm.intr.dbg.value llvm.intr.eh.typeid.for llvm.intr.experimental.noalias.scope.decl "
     "llvm.intr.invariant.end llvm.intr.invariant.start llvm.intr.lifetime.start "
     "llvm.intr.prefetch llvm.intr.stackrestore llvm.intr.stacksave llvm.intr.trap "
     "llvm.landingpad vector.print"},
    // The constrained conversions read the rounding mode and set the floating-point flags.
    {Fact::hidesEffects,
     "emitc.literal llvm.inline_asm llvm.intr.experimental.constrained.fpext "
     "llvm.intr.experimental.constrained.fptrunc llvm.intr.experimental.constrained.sitofp "
     "llvm.intr.experimental.constrained.uitofp"},
    {Fact::makesObject, "async.create_group bufferization.to_buffer bufferization.to_memref"},
    {Fact::atomicUpdate, "llvm.atomicrmw llvm.cmpxchg"},
    {Fact::mayBeFence, "llvm.load llvm.store"},
    {Fact::accessesLastOperand, "cir.load cir.store fir.load fir.store"},
    {Fact::fillsTemporary, "hlfir.copy_in"},
    {Fact::asynchronousAccess, "affine.dma_start affine.dma_wait affine.prefetch memref.dma_start "
                               "memref.dma_wait memref.prefetch"},
    {Fact::indexed, "affine.load affine.store affine.vector_load affine.vector_store memref.load "
                    "memref.store vector.load vector.store vector.transfer_read "
                    "vector.transfer_write"},
    {Fact::masks, "vector.mask"},
    {Fact::startsLifetime, "llvm.intr.lifetime.start"},
    {Fact::endsLifetime, "llvm.intr.lifetime.end"},
    {Fact::savesStack, "llvm.intr.stacksave"},
    {Fact::restoresStack, "llvm.intr.stackrestore"},
    {Fact::allocaScope, "cir.scope memref.alloca_scope"},
    {Fact::mayAbort, "cf.assert llvm.intr.trap"},
    {Fact::halts, "llvm.unreachable spirv.Unreachable ub.unreachable"},
    {Fact::loop, "cir.do cir.for cir.while fir.do_concurrent.loop fir.do_loop fir.iterate_while "
                 "hlfir.elemental hlfir.forall linalg omp.canonical_loop omp.loop_nest "
                 "tensor.generate tensor.pad"},
    {Fact::countedLoop, "affine.for scf.for"},
    {Fact::mayNotEnd,
     "cir.do cir.for cir.while mhlo.while onnx.Loop scf.while spirv.mlir.loop stablehlo.while "
     "tf.WhileRegion tfl.while torch.prim.Loop tosa.while_loop vhlo.while_v1"},
    {Fact::parallel,
     "acc affine.parallel async cuf fir.do_concurrent fir.do_concurrent.loop gpu hlfir.elemental "
     "hlfir.forall linalg omp.loop omp.parallel omp.simd omp.teams omp.workdistribute scf.forall "
     "scf.parallel tensor.generate tensor.pad"},
    {Fact::concurrent, "acc async gpu omp"},
    {Fact::waitsForTeam, "omp.workshare omp.wsloop"},
    {Fact::outlastsOp, "acc async gpu omp.target omp.target_enter_data omp.target_exit_data "
                       "omp.target_update omp.task omp.taskloop"},
    {Fact::runsRegionsNow, "cir fir hlfir omp"},
};

llvm::StringMap<std::uint64_t> indexRows() {
  llvm::StringMap<std::uint64_t> table;
  for (const Row &row : rows)
    for (const llvm::StringRef name : llvm::split(row.names, ' '))
      table[name] |= std::uint64_t{1} << static_cast<unsigned>(row.fact);
  for (auto &entry : table)
    entry.second |= table.lookup(entry.first().split('.').first);
  return table;
}

/// Has regions, of which no interface says when they run.
bool hasUndescribedRegions(mlir::Operation *op) {
  return op->getNumRegions() != 0 && !op->hasTrait<mlir::OpTrait::HasRecursiveMemoryEffects>() &&
         !llvm::isa<mlir::MemoryEffectOpInterface, mlir::RegionBranchOpInterface>(op);
}

} // namespace

Facts factsOf(mlir::Operation *op) {
  static const llvm::StringMap<std::uint64_t> table = indexRows();
  const llvm::StringRef dialect = dialectOf(op);
  // What is said of these relies on the types and attributes that their verifiers demand.
  if (llvm::is_contained({"affine", "llvm", "memref", "scf", "vector"}, dialect) && isForeign(op))
    return Facts();
  const auto found = table.find(op->getName().getStringRef());
  return Facts(found != table.end() ? found->second : table.lookup(dialect));
}

bool isNamed(mlir::Operation *op, std::initializer_list<llvm::StringRef> names) {
  return llvm::is_contained(names, op->getName().getStringRef());
}

bool isAlloca(mlir::Operation *op) { return op->getNumResults() == 1 && has(op, Fact::alloca); }

bool isConstant(mlir::Operation *op) {
  return op->getNumOperands() == 0 &&
         (op->hasTrait<mlir::OpTrait::ConstantLike>() || has(op, Fact::constant));
}

bool runsInParallel(mlir::Operation *op) {
  return op->hasTrait<mlir::OpTrait::HasParallelRegion>() || has(op, Fact::parallel) ||
         (op->getName().getStringRef() == "fir.do_loop" && op->hasAttr("unordered"));
}

bool runsLater(mlir::Operation *op) {
  return has(op, Fact::concurrent) || llvm::isa<mlir::CallableOpInterface>(op) ||
         hasUndescribedRegions(op);
}

bool mayOutlastOp(mlir::Operation *op) {
  const Facts facts = factsOf(op);
  return facts.has(Fact::outlastsOp) || (runsLater(op) && !facts.has(Fact::runsRegionsNow));
}

bool isPlainCall(mlir::Operation *op) {
  return llvm::isa<mlir::CallOpInterface>(op) && !runsLater(op);
}

bool isOwnScope(mlir::Operation *op) {
  return op->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>() &&
         (op->hasTrait<mlir::OpTrait::SymbolTable>() || llvm::isa<mlir::CallableOpInterface>(op));
}

bool hasLlvmAttribute(mlir::Operation *function, llvm::StringRef name) {
  const auto passed = function->getAttrOfType<mlir::ArrayAttr>("passthrough");
  return passed && llvm::any_of(passed, [&](mlir::Attribute attribute) {
           const auto word = llvm::dyn_cast<mlir::StringAttr>(attribute);
           return word && word.getValue() == name;
         });
}

bool returnsTwiceByName(llvm::StringRef name) {
  return llvm::is_contained(
      {"getcontext", "llvm.eh.sjlj.setjmp", "savectx", "setjmp", "setjmpex", "sigsetjmp", "vfork"},
      name.ltrim('_'));
}

} // namespace irlens::passes
