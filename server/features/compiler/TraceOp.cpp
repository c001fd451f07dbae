#include "passes/pipeline/Trace.h"
#include "server/features/compiler/Steps.h"
#include "server/features/pipeline/Fates.h"
#include "server/ir/foreign/GenericForm.h"

#include "mlir/IR/Diagnostics.h"

namespace irlens::steps {

using Root = mlir::OwningOpRef<mlir::Operation *>;

static protocol::Error failure(std::string message) {
  return {protocol::ErrorCode::requestFailed, std::move(message)};
}

static Expected<Root> realIrOf(const ForeignChunk &chunk, const State &state,
                               mlir::MLIRContext &context) {
  const Expected<compiler::Output> generic =
      chunk.run(state.output.ir, "", compiler::Form::generic);
  if (!generic)
    return generic.error();
  if (!generic->succeeded())
    return failure(generic->failure);
  llvm::Expected<Root> root = ir::parseGenericForm(context, generic->ir);
  if (!root)
    return failure("what " + chunk.compiler.name() +
                   " printed cannot be read: " + llvm::toString(root.takeError()));
  return std::move(*root);
}

Expected<protocol::TraceOpResult> traceOp(const Pipeline &all,
                                          const protocol::TraceOpParams &params) {
  Snapshot &snapshot = all.snapshot;
  const text::Offset offset = snapshot.offset(params.position);
  const auto chunk = llvm::find_if(
      all.chunks, [&](const ForeignChunk &each) { return each.extent.touches(offset); });
  if (chunk == all.chunks.end())
    return failure("there is no op at this position");
  const Expected<States> states = all.statesOf(*chunk, all.outline.elements.size());
  if (!states)
    return states.error();
  if (const compiler::Output &first = states->front()->output; !first.succeeded())
    return failure("no pass can run: " +
                   (first.firstError() ? first.firstError()->text : first.failure));

  mlir::MLIRContext context(snapshot.registry(), mlir::MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  Expected<Root> root = realIrOf(*chunk, *states->front(), context);
  if (!root)
    return root.error();
  const auto written = chunk->opSpans();
  passes::pipeline::Origins origins;
  std::vector<text::Span> spans;
  std::optional<std::size_t> origin;
  for (mlir::Operation *op : ir::inPreOrder(**root)) {
    const auto place = op->getLoc()->findInstanceOf<mlir::FileLineColLoc>();
    const text::Span span =
        place && place.getLine() != 0
            ? written.lookup(chunk->offsetOf(place.getLine(), place.getColumn()))
            : text::Span();
    if (span.contains(offset) && (!origin || span != spans[*origin]))
      origin = spans.size();
    spans.push_back(span);
    origins.add(op);
  }
  if (!origin)
    return failure("there is no op at this position");

  // What an op implies has that op's place in every state, so none counts as a part of its own.
  const passes::pipeline::Traced traced(**root, origins, *origin,
                                        [](std::size_t) { return false; });
  protocol::TraceOpResult result{snapshot.version, snapshot.range(spans[*origin]), traced.name};
  root = realIrOf(*chunk, *states->front(), context);
  if (!root)
    return root.error();
  passes::pipeline::Descendants previous(**root, origins, traced);
  for (std::size_t done = 1; done < states->size() && !previous.names.empty(); ++done) {
    if (!(result.complete = (*states)[done]->listing.has_value()))
      break;
    if (root = realIrOf(*chunk, *(*states)[done], context); !root)
      return root.error();
    passes::pipeline::Descendants now(**root, origins, traced);
    const auto change = now.since(previous);
    if (const auto fate = pipeline::onTheWire(change.fate))
      result.events.push_back(
          {static_cast<std::uint32_t>(done - 1), all.outline.elements[done - 1].name, *fate,
           now.names,
           change.into ? std::optional(snapshot.range(spans[*change.into])) : std::nullopt});
    previous = std::move(now);
  }
  return result;
}

} // namespace irlens::steps
