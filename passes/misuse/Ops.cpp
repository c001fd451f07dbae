#include "passes/misuse/Run.h"
#include "passes/nextaccess/Places.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Interfaces/VectorInterfaces.h"
#include "llvm/ADT/StringExtras.h"

namespace irlens::passes::misuse {

enum class Run::Special : std::uint8_t {
  none,
  call,
  load,
  store,
  select,
  offset,
  stackSlot,
  null,
  affineApply,
  dimension,
  assertion,
  trap,
  launch,
  deallocation,
  insertion,
  extraction,
  /// Nothing that it does matters here.
  inert,
};

namespace {

namespace LLVM = mlir::LLVM; // NOLINT(readability-identifier-naming)

bool isPlainAccess(mlir::Operation *op) {
  if (auto load = llvm::dyn_cast<LLVM::LoadOp>(op))
    return !load.getVolatile_() && load.getOrdering() == LLVM::AtomicOrdering::not_atomic;
  auto store = llvm::dyn_cast<LLVM::StoreOp>(op);
  return !store ||
         (!store.getVolatile_() && store.getOrdering() == LLVM::AtomicOrdering::not_atomic);
}

mlir::OpOperand *sourceOf(mlir::OpResult result) {
  mlir::Operation *op = result.getOwner();
  mlir::OpOperand *source = isNamed(op, {"memref.extract_strided_metadata"})
                                ? &op->getOpOperand(0)
                                : viewedOperand(result);
  return source && isFollowed(source->get().getType()) ? source : nullptr;
}

bool keepsIndices(mlir::Operation *view) {
  if (auto gep = llvm::dyn_cast<LLVM::GEPOp>(view))
    return llvm::all_of(gep.getRawConstantIndices(), [](std::int32_t index) { return index == 0; });
  return isNamed(view, {"llvm.bitcast", "memref.assume_alignment", "memref.cast"});
}

Datum viewOf(mlir::Operation *view, Datum source) {
  if (keepsIndices(view))
    return source;
  source.isStart = false;
  return source.isAddress() ? source : Datum();
}

bool isEmpty(mlir::Type type) {
  const auto memref = llvm::dyn_cast<mlir::MemRefType>(type);
  return memref && llvm::is_contained(memref.getShape(), 0);
}

/// Compilers load unwritten bytes on purpose: to set a bit-field, and to pass on a struct that has
/// padding or an idle member. So in LLVM it depends on what is done with the value.
bool needsContents(LLVM::LoadOp load, mlir::Value origin, bool isPartlyWritten) {
  auto alloca = origin.getDefiningOp<LLVM::AllocaOp>();
  const bool isScalar = !isAggregate(alloca ? alloca.getElemType() : load.getType());
  const bool mayBeCopy = isPartlyWritten || !isScalar;
  const auto computes = [&](mlir::Operation *user) {
    // What goes from the heap into a variable, or to the caller, is no copy of a struct.
    auto store = llvm::dyn_cast<LLVM::StoreOp>(user);
    auto variable = store ? store.getAddr().getDefiningOp<LLVM::AllocaOp>() : nullptr;
    if (!alloca && isScalar &&
        (llvm::isa<LLVM::ReturnOp>(user) || (variable && !isAggregate(variable.getElemType()))))
      return true;
    if (isNamed(user, {"llvm.and", "llvm.freeze", "llvm.insertelement", "llvm.insertvalue",
                       "llvm.or", "llvm.select", "llvm.shufflevector"}))
      return false;
    return !mayBeCopy || isNamed(user, {"llvm.add", "llvm.fadd", "llvm.fcmp", "llvm.fdiv",
                                        "llvm.fmul", "llvm.fsub", "llvm.getelementptr", "llvm.icmp",
                                        "llvm.load", "llvm.mul", "llvm.sub", "llvm.switch"});
  };
  return load->use_empty() ? !alloca && isScalar : llvm::any_of(load->getUsers(), computes);
}

/// Such a transfer gives only its padding.
bool startsOutOfBounds(mlir::Operation *op) {
  auto transfer = llvm::dyn_cast<mlir::VectorTransferOpInterface>(op);
  if (!transfer)
    return false;
  for (const auto [index, size] :
       llvm::zip(transfer.getIndices(), transfer.getShapedType().getShape()))
    if (!mlir::ShapedType::isDynamic(size) && mlir::getConstantIntValue(index).value_or(0) >= size)
      return true;
  return false;
}

/// Whether an op that declares a read is sure to look at the contents.
bool readsContents(mlir::OpOperand &operand, const Datum &address, const Object &object) {
  mlir::Operation *op = operand.getOwner();
  if (auto load = llvm::dyn_cast<LLVM::LoadOp>(op))
    return isPlainAccess(op) && needsContents(load, address.origin, !object.isUnwritten());
  // Pooling takes a buffer only for its shape.
  if (op->getName().getDialectNamespace() == "linalg")
    return op->getNumRegions() == 1 && op->getRegion(0).getNumArguments() == op->getNumOperands() &&
           !op->getRegion(0).getArgument(operand.getOperandNumber()).use_empty();
  const auto isMask = [](mlir::Type type) {
    const auto vector = llvm::dyn_cast<mlir::VectorType>(type);
    return vector && vector.getElementType().isInteger(1);
  };
  if (has(op, Fact::indexed))
    return !has(op->getParentOp(), Fact::masks) && llvm::none_of(op->getOperandTypes(), isMask) &&
           !startsOutOfBounds(op);
  if (auto update = llvm::dyn_cast<mlir::memref::AtomicRMWOp>(op))
    return update.getKind() != mlir::arith::AtomicRMWKind::assign;
  return isNamed(op, {"gpu.memcpy", "memref.copy"});
}

} // namespace

Run::Meaning Run::meaningOf(mlir::Operation *op) {
  const auto [entry, isNew] = meanings.byName.try_emplace(op->getName());
  if (!isNew || !op->isRegistered())
    return entry->second;
  static constexpr std::pair<Special, const char *> names[] = {
      {Special::load, "affine.load llvm.load memref.load"},
      {Special::store, "affine.store llvm.store memref.store"},
      {Special::select, "arith.select llvm.select"},
      {Special::offset, "llvm.getelementptr"},
      {Special::stackSlot, "llvm.alloca memref.alloca"},
      {Special::null, "llvm.mlir.zero"},
      {Special::affineApply, "affine.apply affine.max affine.min"},
      {Special::dimension, "memref.dim"},
      {Special::assertion, "cf.assert llvm.intr.assume"},
      {Special::trap, "llvm.intr.trap llvm.intr.ubsantrap"},
      {Special::launch, "gpu.launch_func"},
      {Special::deallocation, "bufferization.dealloc"},
      {Special::insertion, "llvm.insertvalue"},
      {Special::extraction, "llvm.extractvalue"},
      {Special::inert, "affine.prefetch llvm.intr.dbg.declare llvm.intr.dbg.value "
                       "llvm.intr.lifetime.end llvm.intr.lifetime.start memref.prefetch"},
  };
  const llvm::StringRef name = op->getName().getStringRef();
  Meaning meaning{isPlainCall(op) ? Special::call : Special::none, operatorNamed(name)};
  for (const auto &[special, spellings] : names)
    if (llvm::is_contained(llvm::split(spellings, ' '), name))
      meaning.special = special;
  return entry->second = meaning;
}

bool Run::execute(mlir::Operation *op, Path &path) {
  const Meaning meaning = meaningOf(op);
  if (meaning.which != Operator::none && !mayHoldAddress(op->getResult(0).getType())) {
    const Data operands = dataOf(op->getOperands());
    if (meaning.which == Operator::compare)
      for (const unsigned side : {0, 1})
        if (operands[side].isNumber())
          inputs.noteBoundary(operands[1 - side].inputs, operands[side].number);
    if (meaning.which == Operator::compareFloats && (operands[0].inputs | operands[1].inputs) != 0)
      for (const unsigned side : {0, 1})
        if (const std::optional<std::int64_t> near = roundedConstant(op->getOperand(side)))
          inputs.noteBoundary(operands[1 - side].inputs, *near);
    if (dividesByZero(meaning.which, operands))
      return halt();
    bind(op->getResult(0), compute(op, meaning.which, operands));
    return true;
  }
  if (bool goesOn = true; executeSpecial(op, meaning.special, path, goesOn))
    return goesOn;
  if (op->getNumRegions() != 0)
    return runRegionsOf(op, path);
  applyEffects(op, path.memory);
  for (const mlir::OpResult result : op->getOpResults())
    bind(result, isFollowed(result.getType()) ? resultOf(result, path.memory) : Datum());
  // An op of an unknown dialect that is given nothing is like an external function.
  if (!op->isRegistered() && op->getNumOperands() == 0 && op->getNumResults() == 1 &&
      op->getAttrs().empty() && op->getResult(0).getType().isInteger(1))
    bind(op->getResult(0),
         input(op->getName().getAsOpaquePointer(), 0, Input::Source::outside, op->getResult(0)));
  return true;
}

/// False if the op is left to its declared effects.
bool Run::executeSpecial(mlir::Operation *op, Special special, Path &path, bool &goesOn) {
  const Datum first =
      special == Special::none || op->getNumOperands() == 0 ? Datum() : datumOf(op->getOperand(0));
  switch (special) {
  case Special::none:
    return false;
  case Special::call:
    goesOn = call(op, path);
    break;
  case Special::load:
  case Special::store:
    if (isNearNull(op->getOperand(special == Special::load ? 0 : 1)))
      goesOn = halt();
    else if (!isPlainAccess(op))
      return false;
    else
      special == Special::load ? load(op, path.memory) : store(op, path.memory);
    break;
  case Special::select: {
    Datum chosen = datumOf(op->getOperand(first.isNumber() && first.number == 0 ? 2 : 1));
    if (!first.isNumber()) {
      path.memory.join(chosen, datumOf(op->getOperand(2)), outcome.loss);
      chosen.inputs |= chosen.isNumber() ? 0 : first.inputs;
      inputs.noteBranchOn(isFollowed(op->getResult(0).getType()) ? first.inputs : 0);
    }
    bind(op->getResult(0), chosen);
    break;
  }
  case Special::offset:
    if (!isFollowed(op->getResult(0).getType()))
      return false;
    bind(op->getResult(0), viewOf(op, first));
    break;
  case Special::stackSlot:
    bind(op->getResult(0),
         allocate(op->getResult(0), /*isHeap=*/false, /*isWritten=*/false, path.memory));
    break;
  case Special::null: {
    const auto pointer = llvm::dyn_cast<LLVM::LLVMPointerType>(op->getResult(0).getType());
    const bool isNull = pointer && pointer.getAddressSpace() == 0;
    bind(op->getResult(0), {isNull ? Datum::Kind::null : Datum::Kind::unknown});
    break;
  }
  case Special::affineApply:
    bind(op->getResult(0), compute(op->getAttrOfType<mlir::AffineMapAttr>("map").getValue(),
                                   dataOf(op->getOperands()), isNamed(op, {"affine.max"})));
    break;
  case Special::dimension: {
    const Datum index = datumOf(op->getOperand(1));
    const auto type = llvm::dyn_cast<mlir::MemRefType>(op->getOperand(0).getType());
    Datum size;
    if (type && index.isNumber() && index.number >= 0 && index.number < type.getRank()) {
      if (!type.isDynamicDim(index.number))
        size = Datum::of(type.getDimSize(index.number));
      else if (isOpenArgument(first) && first.origin == op->getOperand(0))
        size = input(first.origin.getAsOpaquePointer(), -2 - index.number, Input::Source::argument,
                     op->getResult(0));
    }
    goesOn = size.number >= 0 || halt();
    bind(op->getResult(0), size);
    break;
  }
  case Special::assertion:
    inputs.noteBranchOn(first.inputs);
    isAssumed |= !first.isNumber();
    goesOn = !first.isNumber() || first.number != 0 || halt();
    break;
  case Special::trap:
    goesOn = halt();
    break;
  case Special::launch:
    return launchKernel(op, path.memory);
  case Special::deallocation:
    deallocate(op, path.memory);
    break;
  case Special::insertion:
    insertMember(op, path.memory);
    break;
  case Special::extraction:
    extractMember(op, path.memory);
    break;
  case Special::inert:
    break;
  }
  return true;
}

void Run::applyEffects(mlir::Operation *op, Memory &memory) {
  if (llvm::none_of(op->getOperandTypes(), mayHoldAddress)) {
    if (memory.knowsSharedMemory() && !mlir::isMemoryEffectFree(op) &&
        !isNamed(op, {"memref.alloc"}))
      memory.clobber();
    return;
  }
  if (llvm::isa<LLVM::MemcpyOp, LLVM::MemmoveOp, LLVM::MemsetOp>(op) &&
      datumOf(op->getOperand(2)).isSameAs(Datum::of(0)))
    return;
  const OpEffects effects = effectsOf(op);
  llvm::SmallVector<mlir::OpOperand *, 1> viewed;
  for (const mlir::OpResult result : op->getOpResults())
    if (isFollowed(result.getType()))
      viewed.push_back(sourceOf(result));
  for (const auto &[operand, use] : effects.operands)
    if ((use.reads || use.writes) && !use.frees)
      check(*operand, extentOf(*operand, datumOf(operand->get()), {}), use.reads, memory);
  for (const auto &[operand, use] : effects.operands) {
    const Datum address = datumOf(operand->get());
    if (!address.isAddress()) {
      if (use.writes)
        memory.clobber();
      continue;
    }
    if (use.reads)
      memory.read(address.object, std::nullopt);
    if (use.writes)
      write(op, address, extentOf(*operand, address, {}), {}, memory);
    if (use.frees)
      free(op, operand->get(), memory);
    // The token of an asynchronous op of the GPU dialect is no address.
    if (use.escapes() && !llvm::is_contained(viewed, operand) &&
        !(use.accesses() && op->getName().getDialectNamespace() == "gpu"))
      memory.share(address);
  }
  if (effects.opaque || effects.fence)
    memory.clobber();
}

Datum Run::resultOf(mlir::OpResult result, Memory &memory) {
  mlir::Operation *op = result.getOwner();
  if (mlir::OpOperand *source = sourceOf(result))
    return viewOf(op, datumOf(source->get()));
  if (isNamed(op, {"memref.realloc"}))
    return allocate(result, /*isHeap=*/true,
                    !memory[datumOf(op->getOperand(0)).object].isUnwritten(), memory);
  if (isNamed(op, {"bufferization.clone", "gpu.alloc", "memref.alloc"}))
    return allocate(result, /*isHeap=*/true, isNamed(op, {"bufferization.clone"}), memory);
  const mlir::SymbolRefAttr symbol = op->getNumOperands() == 0 ? addressedSymbol(op) : nullptr;
  if (!symbol)
    return {};
  Datum &global = globals[{symbol, frame->body->function->getParentOp()}];
  return global.isAddress() ? global : global = foreign(result);
}

std::optional<Extent> Run::extentOf(mlir::OpOperand &operand, const Datum &address,
                                    mlir::Type type) {
  if (!address.isAddress())
    return std::nullopt;
  if (!type || llvm::isa<mlir::BaseMemRefType>(operand.get().getType()) ||
      operand.get().getDefiningOp<LLVM::GEPOp>())
    return placedExtentOf(operand, address, type);
  if (!address.isStart)
    return std::nullopt;
  const auto [entry, isNew] = firstExtents.try_emplace(type);
  return isNew ? entry->second = placedExtentOf(operand, address, type) : entry->second;
}

std::optional<Extent> Run::placedExtentOf(mlir::OpOperand &operand, const Datum &address,
                                          mlir::Type type) {
  const access::Place &place = access::Places::of(program).of(operand);
  const Datum anchor = place.anchor ? datumOf(place.anchor) : Datum();
  if (!anchor.isStart || anchor.object != address.object || place.isWhole || !place.isOneToOne)
    return std::nullopt;
  // Each index gets its share of the bits, so that the shape need not be known.
  const unsigned bits = 60 / std::max<std::size_t>(place.extents.size(), 1);
  Extent extent{.type = type};
  for (const access::IndexRange &range : place.extents) {
    std::int64_t first = range.start.constant;
    for (const auto &[value, factor] : range.start.terms) {
      const Datum term = datumOf(value);
      if (!term.isNumber() || !llvm::isInt<28>(term.number))
        return std::nullopt;
      first += term.number * factor;
    }
    const std::int64_t last = first + (range.count - 1) * range.step;
    if (first < 0 || last < first || !llvm::isUIntN(bits, last) ||
        (range.bounds && first > range.bounds->second))
      return std::nullopt;
    extent.begin = extent.begin << bits | first;
    extent.end = extent.end << bits | last;
  }
  ++extent.end;
  return extent;
}

void Run::check(mlir::OpOperand &operand, const std::optional<Extent> &extent, bool reads,
                const Memory &memory) {
  const Datum address = datumOf(operand.get());
  if (!address.isAddress())
    return;
  const Object &object = memory[address.object];
  const Visit site{operand.getOwner(), frame};
  const auto mayHaveIt = [&](const Cell &cell) { return !extent || cell.extent.overlaps(*extent); };
  if (object.life == Object::Life::freed && !isEmpty(operand.get().getType()))
    sight(Fault::useAfterFree, site, address, operand.get(), object.freedAt);
  else if (reads && object.life == Object::Life::live && !object.isWrittenAnywhere &&
           llvm::none_of(object.cells, mayHaveIt) && !isEmpty(operand.get().getType()) &&
           readsContents(operand, address, object))
    sight(Fault::uninitialisedRead, site, address, operand.get(), {});
  else if (thorough && site.op->getNumRegions() == 0 && !isNamed(site.op, {"memref.copy"}))
    outcome.soundAccesses.insert(site.op);
}

void Run::write(mlir::Operation *op, const Datum &address, const std::optional<Extent> &extent,
                const Datum &datum, Memory &memory) {
  if (thorough)
    outcome.writes.insert({op, address.origin});
  const bool toArgument = memory.isIntact && isOpenArgument(address);
  const bool staysIntact = toArgument || (memory.isIntact && isOwn(address.object));
  if (toArgument)
    writtenArguments.insert(address.object);
  memory.write(address.object, extent, coarsened(datum), epochs);
  memory.isIntact = staysIntact;
  Visit site{op, frame};
  while (site.frame->call.op && address.object < site.frame->firstObject)
    site = site.frame->call;
  hold(datum, site, memory);
}

bool Run::isNearNull(mlir::Value address) const {
  auto offset = address.getDefiningOp<LLVM::GEPOp>();
  return datumOf(offset ? offset.getBase() : address).kind == Datum::Kind::null;
}

/// What a load gives that no cell holds: an input, if that is still as the caller left it.
Datum Run::contentsOf(mlir::Operation *load, const std::optional<Extent> &extent,
                      const Memory &memory) {
  const Datum address = datumOf(load->getOperand(0));
  if (!isOpenArgument(address) ||
      !(memory.isPristine || (memory.isIntact && !writtenArguments.contains(address.object))))
    return {};
  Datum contents;
  // The same bytes under another type are another input, since one value cannot stand for both.
  if (extent)
    contents =
        input(address.origin.getAsOpaquePointer(), llvm::hash_combine(extent->begin, extent->type),
              Input::Source::outside, load->getResult(0));
  else if (thorough)
    for (const Datum &index : dataOf(load->getOperands().drop_front()))
      contents.inputs |= index.inputs;
  // After a write to another argument, it takes the two to be different memory.
  isAssumed |= !memory.isPristine && contents.kind != Datum::Kind::unknown;
  return contents;
}

void Run::load(mlir::Operation *op, Memory &memory) {
  mlir::OpOperand &operand = op->getOpOperand(0);
  const mlir::Value result = op->getResult(0);
  const Datum address = datumOf(operand.get());
  if (!address.isAddress())
    return bind(result, Datum());
  const bool isShared = memory[address.object].isShared;
  const bool isAddress = isFollowed(result.getType());
  const auto isComparison = [&](mlir::Operation *user) {
    return meaningOf(user).which == Operator::compareFloats;
  };
  const bool isFutile = isShared && !isAddress &&
                        (!memory.knowsSharedMemory() ||
                         (widthOf(result.getType()) == 0 &&
                          !(thorough && llvm::any_of(result.getUsers(), isComparison))));
  const std::optional<Extent> extent =
      isFutile ? std::nullopt : extentOf(operand, address, result.getType());
  check(operand, extent, /*reads=*/true, memory);
  if (isFutile)
    return bind(result, Datum());
  if (const std::optional<Datum> known = memory.read(address.object, extent))
    return bind(result, *known);
  bind(result, contentsOf(op, extent, memory));
  if (isShared && isAddress && extent)
    memory.remember(address.object, {*extent, datumOf(result)}, epochs);
}

void Run::store(mlir::Operation *op, Memory &memory) {
  mlir::OpOperand &operand = op->getOpOperand(1);
  const Datum address = datumOf(operand.get());
  const Datum stored = datumOf(op->getOperand(0));
  if (!address.isAddress()) {
    memory.share(stored);
    return memory.clobber();
  }
  const Object &object = memory[address.object];
  const bool isFutile =
      stored.kind == Datum::Kind::unknown && object.isWrittenAnywhere && object.cells.empty();
  check(operand, std::nullopt, /*reads=*/false, memory);
  write(op, address,
        isFutile ? std::nullopt : extentOf(operand, address, op->getOperand(0).getType()), stored,
        memory);
}

void Run::shareAllIn(mlir::Operation *op, Memory &memory) {
  op->walk([&](mlir::Operation *inner) {
    outcome.steps += inner != op;
    for (const mlir::Value operand : inner->getOperands())
      if (mayHoldAddress(operand.getType()))
        memory.share(datumOf(operand));
  });
}

} // namespace irlens::passes::misuse
