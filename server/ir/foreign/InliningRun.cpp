#include "server/ir/foreign/InliningRun.h"

#include "passes/common/UnitReport.h"
#include "passes/inlining/Refusal.h"
#include "server/compiler/Listing.h"
#include "server/ir/ChunkIr.h"
#include "server/ir/foreign/InliningProbes.h"

#include "mlir/Interfaces/CallInterfaces.h"

namespace irlens::ir {
namespace {

using mlir::Operation;
using passes::Reason;
using passes::inlining::Options;

/// A unit, and where in it an op's name is.
using Place = std::pair<const text::Unit *, text::Offset>;

class InliningRun : public passes::inlining::CompilerInlining {
public:
  InliningRun(ChunkIr &chunk, const Options &options)
      : chunk(chunk), pass(inlinerPass(options)),
        namesPasses(options.defaultPipeline != Options().defaultPipeline) {}

  const Reason *failure() override {
    if (!std::exchange(hasRun, true))
      run();
    return trouble ? &*trouble : nullptr;
  }

  CallFate fateOf(Operation *call, bool isCopy) override {
    if (failure())
      return CallFate::unknown;
    const Trace trace = traces.lookup(placeOf(call));
    const bool stays = trace.names.contains(call->getName().getStringRef());
    const bool copyStays = trace.copyNames.contains(call->getName().getStringRef());
    Operation *caller = call->getParentOfType<mlir::CallableOpInterface>();
    const bool callerStays = !caller || sizeOf(caller);
    if (isCopy || !callerStays ? copyStays || stays : stays)
      return CallFate::kept;
    if (trace.wasInlinedAt)
      return CallFate::inlined;
    if (!callerStays && !unitsLeft.contains(placeOf(call).first))
      return CallFate::unknown;
    return foldsAway(call) ? CallFate::removed : CallFate::gone;
  }

  const Reason *objectionTo(Operation *call, Operation *callee) override {
    const auto [known, isNew] = objections.try_emplace(call);
    if (compiler::Compiler *compiler = chunk.resident.foreign.chunkCompiler(); isNew && compiler)
      known->second =
          findObjection(chunk, *compiler, chunk.resident.foreign.proceed(), call, callee);
    return known->second ? &*known->second : nullptr;
  }

  const Reason *unexplained(CallFate fate) override {
    const std::string why = fate == CallFate::kept ? " keeps this call, and does not say why."
                                                   : " simplifies this call away.";
    return &others
                .try_emplace(fate, Reason{passes::inlining::Refusal::Code::toolDecided, name + why})
                .first->second;
  }

  std::optional<std::uint64_t> sizeOf(Operation *function) override {
    const Trace trace = failure() ? Trace() : traces.lookup(placeOf(function));
    return trace.names.contains(function->getName().getStringRef()) ? std::optional(trace.size)
                                                                    : std::nullopt;
  }

private:
  /// What the output has of one place.
  struct Trace {
    /// The ops that are from there: those that stayed, and those that were inlined elsewhere.
    std::set<std::string, std::less<>> names;
    std::set<std::string, std::less<>> copyNames;
    bool wasInlinedAt = false;
    /// How many ops are inside the first.
    std::uint64_t size = 0;
  };

  Place placeOf(Operation *op) const {
    UnitIr &unit = *chunk.resident.tree.unitOf(op);
    const Positions::OpText *written = chunk.resident.positions(unit).find(op);
    return {&unit.unit, written ? written->nameBegin : SIZE_MAX - 2};
  }

  /// Gives each op of the output, with its places and the number of ops inside it.
  bool
  list(const std::string &passes,
       llvm::function_ref<void(std::string_view, llvm::ArrayRef<Place>, std::uint64_t)> visit) {
    std::vector<const text::Unit *> members;
    for (const passes::ParsedUnit *unit : chunk.units())
      members.push_back(&chunk.resident.tree.unitOf(unit->ops.front())->unit);
    compiler::Compiler *compiler = chunk.resident.foreign.chunkCompiler();
    if (!compiler)
      return false;
    name = compiler->name();
    const auto [input, output] =
        chunk.resident.foreign.run(*compiler, members, passes, namesPasses);
    if (!output.succeeded()) {
      const compiler::PrintedMessage *error = output.firstError();
      const passes::NoAnswer code = output.end == compiler::Output::End::failed
                                        ? passes::NoAnswer::optToolFailed
                                        : codeOf(failureOf(output));
      if (passes == pass)
        trouble = {code, "During inlining, " +
                             (error ? name + " reports: " + error->text : output.failure) + "."};
      return false;
    }
    const compiler::Listing listing(output.ir);
    std::vector<std::uint64_t> sizes(listing.ops.size());
    for (const std::size_t index : llvm::reverse(llvm::seq(sizes.size()))) {
      const compiler::ListedOp &op = listing.ops[index];
      if (op.parent)
        sizes[*op.parent] += sizes[index] + 1;
      llvm::SmallVector<Place> places;
      for (const compiler::PrintedLocation &printed : op.places)
        if (const auto place = input.locate(printed.line, printed.column);
            place.unit && place.role == CompilerInput::Role::member)
          places.emplace_back(place.unit, place.offset);
      if (!places.empty())
        visit(op.name, places, sizes[index]);
    }
    return true;
  }

  void run() {
    list(pass, [&](std::string_view op, llvm::ArrayRef<Place> places, std::uint64_t size) {
      Trace &trace = traces[places.front()];
      (places.size() == 1 ? trace.names : trace.copyNames).emplace(op);
      trace.size = size;
      for (const Place &call : places.drop_front())
        traces[call].wasInlinedAt = true;
      for (const Place &place : places)
        unitsLeft.insert(place.first);
    });
  }

  bool foldsAway(Operation *call) {
    if (!simplified) {
      simplified.emplace();
      canSimplify = list("canonicalize", [&](std::string_view, llvm::ArrayRef<Place> places, auto) {
        simplified->insert(places.front());
      });
    }
    return canSimplify && !namesPasses && !simplified->contains(placeOf(call));
  }

  ChunkIr &chunk;
  std::string pass;
  bool namesPasses;
  std::string name;

  bool hasRun = false;
  std::optional<Reason> trouble;
  llvm::DenseMap<Place, Trace> traces;
  llvm::DenseSet<const text::Unit *> unitsLeft;
  /// The places that are left after `canonicalize` alone.
  std::optional<llvm::DenseSet<Place>> simplified;
  bool canSimplify = false;
  std::map<Operation *, std::optional<Reason>> objections;
  std::map<CallFate, Reason> others;
};

} // namespace

std::string inlinerPass(const Options &options) {
  const Options usual;
  std::string given;
  if (options.threshold)
    given += " inlining-threshold=" + std::to_string(*options.threshold);
  if (options.maxIterations != usual.maxIterations)
    given += " max-iterations=" + std::to_string(options.maxIterations);
  if (options.defaultPipeline != usual.defaultPipeline)
    given += " default-pipeline={" + options.defaultPipeline + "}";
  return given.empty() ? "inline" : "inline{" + given.substr(1) + "}";
}

std::shared_ptr<passes::inlining::CompilerInlining> makeInliningRun(ChunkIr &chunk,
                                                                    const Options &options) {
  return std::make_shared<InliningRun>(chunk, options);
}

} // namespace irlens::ir
