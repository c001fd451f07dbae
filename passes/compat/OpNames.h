/// The names that ops had in older versions of MLIR.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace irlens::compat {

/// What the linked MLIR calls an op that it no longer knows by this name.
std::optional<std::string> newNameOf(std::string_view old);

/// Ops of the former standard dialect that kept their names, and the dialect that has them now.
struct Moved {
  std::string_view dialect;
  std::string_view names;
};

constexpr auto movedOps = std::to_array<Moved>({
    {"arith", "addf addi bitcast cmpf cmpi constant divf fptosi fptoui index_cast mulf muli negf "
              "remf select sitofp subf subi trunci uitofp"},
    {"cf", "assert br cond_br switch"},
    {"func", "call call_indirect func"},
    {"math", "absf atan atan2 copysign cos exp exp2 log log10 log2 powf rsqrt sin sqrt tanh"},
    {"memref", "alloc alloca assume_alignment atomic_rmw dealloc dim dma_start dma_wait load "
               "prefetch rank store subview view"},
});

/// A name without a dialect was also written with `std.` before it.
struct Renamed {
  std::string_view old;
  std::string_view now;
  /// The first version without the old name, or 20 if it was gone by then.
  int since = 20;
};

constexpr auto renamedOps = std::to_array<Renamed>({
    {"and", "arith.andi"},
    {"ceilf", "math.ceil"},
    {"divi_signed", "arith.divsi"},
    {"divi_unsigned", "arith.divui"},
    {"extract_element", "tensor.extract"},
    {"floorf", "math.floor"},
    {"fpext", "arith.extf"},
    {"fptrunc", "arith.truncf"},
    {"get_global_memref", "memref.get_global"},
    {"global_memref", "memref.global"},
    {"memref_cast", "memref.cast"},
    {"or", "arith.ori"},
    {"remi_signed", "arith.remsi"},
    {"remi_unsigned", "arith.remui"},
    {"sexti", "arith.extsi"},
    {"shift_left", "arith.shli"},
    {"shift_right_signed", "arith.shrsi"},
    {"shift_right_unsigned", "arith.shrui"},
    {"splat", "vector.broadcast"},
    {"subtensor", "tensor.extract_slice"},
    {"subtensor_insert", "tensor.insert_slice"},
    {"tensor_cast", "tensor.cast"},
    {"tensor_from_elements", "tensor.from_elements"},
    {"tensor_load", "bufferization.to_tensor"},
    {"tensor_to_memref", "bufferization.to_memref"},
    {"xor", "arith.xori"},
    {"zexti", "arith.extui"},
    {"arith.maxf", "arith.maximumf"},
    {"arith.minf", "arith.minimumf"},
    {"bufferization.to_memref", "bufferization.to_buffer", 21},
    {"builtin.func", "func.func"},
    {"linalg.batch_matmul_transpose_a", "linalg.batch_matmul", 22},
    {"linalg.batch_matmul_transpose_b", "linalg.batch_matmul", 22},
    {"linalg.elemwise_binary", "linalg.elementwise", 21},
    {"linalg.elemwise_unary", "linalg.elementwise", 21},
    {"linalg.indexed_generic", "linalg.generic"},
    {"linalg.init_tensor", "tensor.empty"},
    {"linalg.matmul_transpose_a", "linalg.matmul", 22},
    {"linalg.matmul_transpose_b", "linalg.matmul", 22},
    {"linalg.pad_tensor", "tensor.pad"},
    {"linalg.tensor_collapse_shape", "tensor.collapse_shape"},
    {"linalg.tensor_expand_shape", "tensor.expand_shape"},
    {"llvm.mlir.cast", "builtin.unrealized_conversion_cast"},
    {"llvm.mlir.null", "llvm.mlir.zero"},
    {"loop.for", "scf.for"},
    {"loop.if", "scf.if"},
    {"loop.parallel", "scf.parallel"},
    {"math.abs", "math.absf"},
    {"memref.buffer_cast", "bufferization.to_memref"},
    {"memref.clone", "bufferization.clone"},
    {"memref.tensor_load", "bufferization.to_tensor"},
    {"memref.tensor_store", "bufferization.materialize_in_destination"},
    {"omp.reduction.declare", "omp.declare_reduction"},
    {"scf.foreach_thread", "scf.forall"},
    {"spv.func", "spirv.func"},
    {"spv.module", "spirv.module"},
    {"std.return", "func.return"},
    {"tensor.pack", "linalg.pack", 21},
    {"tensor.unpack", "linalg.unpack", 21},
    {"tosa.div", "tosa.int_div"},
    {"tosa.int_div", "tosa.intdiv", 21},
    {"transform.structured.masked_vectorize", "transform.structured.vectorize"},
    {"transform.structured.tile", "transform.structured.tile_using_for"},
    {"transform.structured.tile_to_forall_op", "transform.structured.tile_using_forall"},
    {"vector.extractelement", "vector.extract", 22},
    {"vector.flat_transpose", "llvm.intr.matrix.transpose", 22},
    {"vector.insertelement", "vector.insert", 22},
    {"vector.matrix_multiply", "llvm.intr.matrix.multiply", 22},
    {"vector.splat", "vector.broadcast", 22},
    {"vector.warp_execute_on_lane_0", "gpu.warp_execute_on_lane_0"},
});

} // namespace irlens::compat
