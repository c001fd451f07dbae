#include "passes/misuse/Run.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/Interfaces/CallInterfaces.h"

namespace irlens::passes::misuse {

Observations Run::of(const access::Body &body) {
  const std::size_t ops = FunctionFacts::of(program, body).ops;
  limit = 8192 + 128 * ops;
  spareLimit = thorough ? 1024 + 4 * ops : 512 + 2 * ops;
  calleeBudget = 512 + 4 * ops;
  grantBudget = 4096 + 16 * ops;
  values.reserve(ops);
  Edge entry{{{}, token}};
  entry.path.memory.isIntact = thorough;
  for (const mlir::BlockArgument argument : body.function->getRegion(0).getArguments()) {
    const auto source =
        argument.getType().isInteger(1) ? Input::Source::flag : Input::Source::argument;
    entry.values.push_back(open ? input(argument.getAsOpaquePointer(), -1, source, argument)
                                : Datum());
  }
  const Meeting returned = enter(body, {}, std::move(entry));
  outcome.isOverBudget = outcome.steps > limit;
  if (returned.joined && !mustStop())
    findLeaks(returned.joined->path.memory);
  outcome.hasDoubts = hasDoubts();
  return std::move(outcome);
}

std::vector<ObjectId> Run::objectsOf(const access::Body &body) {
  std::vector<ObjectId> objects(body.bases.size());
  if (of(body).isOverBudget || hasLostPath)
    return objects;
  for (const auto [base, object] : llvm::zip(body.bases, objects))
    if (base.value && isFollowed(base.value.getType()) && !body.isInLoop(base.value))
      object = datumOf(base.value).object;
  return objects;
}

Run::Data Run::dataOf(mlir::ValueRange range) const {
  return llvm::map_to_vector<4>(range, [&](mlir::Value value) { return datumOf(value); });
}

Datum Run::foreign(mlir::Value origin) {
  nextObject += 2;
  return {
      .kind = Datum::Kind::address, .isStart = true, .object = nextObject - 2, .origin = origin};
}

void Run::bind(mlir::Value value, Datum datum) {
  if (datum.kind == Datum::Kind::unknown && isFollowed(value.getType())) {
    const std::uint64_t mask = datum.inputs;
    datum = foreign(value);
    datum.inputs = mask;
  }
  if (datum.kind != Datum::Kind::unknown || datum.inputs != 0)
    values[value] = datum;
  else if (const auto known = values.find(value); known != values.end())
    known->second = {};
}

void Run::bindAll(mlir::ValueRange range, llvm::ArrayRef<Datum> data) {
  for (const auto [at, value] : llvm::enumerate(range))
    bind(value, at < data.size() ? data[at] : Datum());
}

Datum Run::input(const void *owner, std::int64_t part, Input::Source source, mlir::Value value) {
  const mlir::Type type = value.getType();
  const bool isPointer = isFollowed(type) && !llvm::isa<mlir::BaseMemRefType>(type);
  const bool isFloat = isChoosableFloat(type);
  const unsigned width = isFloat ? 64 : widthOf(type);
  const std::optional<unsigned> number =
      isPointer || width != 0 ? inputs.find(owner, part, source, width <= 1) : std::nullopt;
  if (!number)
    return {};
  const std::optional<std::int64_t> chosen = inputs.all[*number].value;
  if (!chosen)
    return Datum::unknown(std::uint64_t{1} << *number);
  if (isFloat)
    return Datum::of(std::clamp(*chosen, -largestFloat, largestFloat));
  if (!isPointer)
    return Datum::of(llvm::SignExtend64(*chosen, width));
  if (*chosen == 0)
    return isMarked(value, "llvm.nonnull") ? Datum() : Datum{.kind = Datum::Kind::null};
  Datum address = foreign(value);
  address.isNonNull = true;
  return address;
}

bool Run::isOpenArgument(const Datum &address) const {
  auto argument = llvm::dyn_cast_if_present<mlir::BlockArgument>(address.origin);
  return open && argument && argument.getOwner()->isEntryBlock() &&
         argument.getOwner()->getParentOp() == frames.front().body->function;
}

void Run::sight(Fault fault, Visit site, const Datum &address, mlir::Value name, Visit since) {
  Sighting sighting{{.fault = fault, .op = site.op, .value = name, .use = site.op}};
  sighting.isCertain = isCertain();
  sighting.isAssumed = isAssumed;
  sighting.origin = address.origin;
  if (isOwn(address.object))
    sighting.allocation = sighting.origin.getDefiningOp();
  if (fault == Fault::useAfterFree || fault == Fault::doubleFree)
    sighting.free = since.op;
  sighting.key = llvm::hash_combine(fault, site.op);
  for (const Frame *inner = site.frame; inner->call.op; inner = inner->call.frame) {
    const Frame *around = since.frame;
    while (around && around != inner)
      around = around->call.frame;
    if (around || address.object >= inner->firstObject)
      sighting.within.push_back(sighting.op);
    sighting.op = inner->call.op;
    sighting.key = llvm::hash_combine(sighting.key, sighting.op);
    sighting.value = {};
    for (const auto [argument, datum] : llvm::zip(
             llvm::cast<mlir::CallOpInterface>(sighting.op).getArgOperands(), inner->arguments))
      if (datum.isAddress() && datum.object == address.object)
        sighting.value = argument;
  }
  const auto [entry, isNew] = sighted.try_emplace(sighting.key, outcome.sightings.size());
  if (isNew)
    outcome.sightings.push_back(std::move(sighting));
  else if (Sighting &known = outcome.sightings[entry->second];
           sighting.isCertain && (!known.isCertain || sighting.within.size() < known.within.size()))
    known = std::move(sighting);
}

} // namespace irlens::passes::misuse
