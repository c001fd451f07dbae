#include "passes/compat/Messages.h"
#include "server/compiler/Compilers.h"
#include "server/compiler/Confinement.h"
#include "server/features/compiler/Steps.h"
#include "server/features/pipeline/Chunks.h"
#include "server/ir/foreign/Answers.h"
#include "server/ir/foreign/DialectUse.h"

#include "mlir/IR/Operation.h"

namespace irlens::steps {

using passes::pipeline::Element;

struct ChunkRuns {
  std::string written;
  std::vector<text::Offset> lineStarts{0};
  std::string pipeline;
  States states;
};

static std::string spell(const Element &element) {
  std::string passes;
  for (const passes::pipeline::Anchor &anchor : element.anchors)
    passes += anchor.name + '(';
  passes += element.name + (element.options.empty() ? "" : '{' + element.options + '}');
  return passes + std::string(element.anchors.size(), ')');
}

static Expected<std::shared_ptr<const State>>
stateAfter(const ForeignChunk &chunk, std::string_view text, const std::string &passes) {
  Expected<compiler::Output> output = chunk.run(text, passes, compiler::Form::custom);
  if (!output)
    return output.error();
  const auto state = std::make_shared<State>(State{passes, std::move(*output)});
  if (state->output.succeeded())
    state->plain = state->listing.emplace(state->output.ir).plain();
  return std::shared_ptr<const State>(state);
}

static Expected<std::shared_ptr<const State>> runStep(const ForeignChunk &chunk, Element element,
                                                      bool mayNest, std::string_view text) {
  auto state = stateAfter(chunk, text, spell(element));
  if (!state || (*state)->listing || !mayNest)
    return state;
  // Only the compiler knows which op a pass is for, and it says so when it refuses another.
  const std::string said = (*state)->output.log + (*state)->output.failure;
  const std::string_view wanted = compat::subjectOf(said, compat::Message::passRestricted);
  if (wanted.empty())
    return state;
  element.anchors.push_back({std::string(wanted)});
  return runStep(chunk, std::move(element), false, text);
}

Expected<compiler::Output> ForeignChunk::run(std::string_view text, const std::string &passes,
                                             compiler::Form form) const {
  // Even without passes, a compiler quotes the files that locations name.
  const bool isSandboxed = !passes.empty() || compiler::isConfined();
  compiler::Output output =
      compiler.run({text, passes, form, isSandboxed, [&] { return snapshot.checkpoint(0, 1); }});
  if (output.end == compiler::Output::End::cancelled)
    return protocol::Error{protocol::ErrorCode::requestCancelled, "cancelled"};
  if (output.end == compiler::Output::End::unusable)
    return protocol::Error{protocol::ErrorCode::requestFailed, output.failure};
  return output;
}

text::Offset ForeignChunk::offsetOf(std::uint32_t line, std::uint32_t column) const {
  if (line == 0 || line > runs->lineStarts.size())
    return extent.begin;
  return std::min(extent.end, extent.begin + runs->lineStarts[line - 1] + std::max(column, 1U) - 1);
}

llvm::DenseMap<text::Offset, text::Span> ForeignChunk::opSpans() const {
  llvm::DenseMap<text::Offset, text::Span> spans;
  const auto add = [&](mlir::Operation *op) {
    if (!snapshot.isWritten(op))
      return;
    // A custom parser may place its op behind the name.
    for (const text::Offset place : {snapshot.nameSpan(op).begin, snapshot.nameSpan(op).end})
      spans.try_emplace(place, snapshot.span(op));
  };
  snapshot.forEachUnit(extent, [&](passes::Program &, passes::ParsedUnit &unit) {
    for (mlir::Operation *root : unit.ops)
      root->walk(add);
    for (mlir::Operation *op = unit.ops.front()->getParentOp(); op->getParentOp();
         op = op->getParentOp())
      add(op);
  });
  return spans;
}

Expected<States> Pipeline::statesOf(const ForeignChunk &chunk, std::size_t count) const {
  States states = chunk.runs->pipeline == text ? chunk.runs->states : States();
  while (states.size() <= count && (states.empty() || states.back()->listing)) {
    auto next = states.empty()
                    ? stateAfter(chunk, compiler::withoutLocations(chunk.runs->written), "")
                    : runStep(chunk, outline.elements[states.size() - 1], !outline.anchored,
                              states.back()->output.ir);
    if (!next)
      return next.error();
    states.push_back(std::move(*next));
  }
  chunk.runs->pipeline = text;
  chunk.runs->states = states;
  return states;
}

static compiler::Compiler *compilerFor(Snapshot &snapshot, bool namesUnknownPass) {
  const auto find = [&]() -> compiler::Compiler * {
    for (const auto &chunk : snapshot.source.chunks())
      if (compiler::Compiler *found = ir::compilerOf(snapshot, *chunk))
        return found;
    return nullptr;
  };
  if (compiler::Compiler *found = find(); found || !compiler::isNamed())
    return found;
  if (namesUnknownPass) {
    ir::DialectUse use;
    use.add(snapshot.source.text(), snapshot.registry());
    use.known.emplace("builtin");
    return compiler::choose({}, use.known, [&] { return snapshot.checkpoint(0, 1); }).compiler;
  }
  // Text that is for another version of MLIR shows only when it is parsed.
  snapshot.problems();
  return find();
}

Expected<std::optional<Pipeline>> pipelineForCompiler(Snapshot &snapshot, const std::string &text) {
  llvm::Expected<passes::pipeline::PipelineOutline> outline = passes::pipeline::outline(text);
  if (!outline)
    return protocol::Error{protocol::ErrorCode::invalidParams, llvm::toString(outline.takeError())};
  compiler::Compiler *compiler =
      compilerFor(snapshot, llvm::any_of(outline->elements, [](const Element &element) {
                    return !passes::pipeline::isRegistered(element.name);
                  }));
  if (!compiler)
    return std::optional<Pipeline>();

  Pipeline made{snapshot, text, std::move(*outline)};
  auto &all = snapshot.caches().get<pipeline::PerChunk<ChunkRuns>>(passes::DependsOn::owner());
  for (const auto &chunk : snapshot.source.chunks()) {
    const text::Span extent = pipeline::chunkExtent(snapshot.source, *chunk);
    std::shared_ptr<ChunkRuns> &runs = all.slot(snapshot.source, *chunk);
    if (std::string written = snapshot.source.text(extent); !runs || runs->written != written) {
      runs = std::make_shared<ChunkRuns>(ChunkRuns{std::move(written)});
      for (const auto [offset, byte] : llvm::enumerate(runs->written))
        if (byte == '\n')
          runs->lineStarts.push_back(offset + 1);
    }
    compiler::Compiler *own = ir::compilerOf(snapshot, *chunk);
    made.chunks.push_back({snapshot, own ? *own : *compiler, extent, runs});
  }
  return std::optional(std::move(made));
}

} // namespace irlens::steps
