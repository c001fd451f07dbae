/// `irlens/reproducer`: cuts down the input of a pass for as long as it fails in the same way.
#include "passes/pipeline/Cuts.h"
#include "passes/pipeline/Flags.h"
#include "passes/pipeline/Plan.h"
#include "server/features/pipeline/Candidates.h"
#include "server/features/pipeline/Chunks.h"
#include "server/features/pipeline/Methods.h"
#include "server/features/pipeline/PrintedOps.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace irlens::pipeline {
namespace {

using llvm::StringRef;
using passes::pipeline::Element;
using protocol::Expected;

constexpr const char *candidatePart = "irlens/reproducer/candidate";
constexpr std::size_t mostCandidates = 3000;

/// Cuts renumber values and move lines, which a message may quote.
std::string withoutPlaces(StringRef message) {
  std::string rest;
  while (!message.empty()) {
    const char next = message.front();
    rest += next;
    message = message.drop_front();
    if (next == '%' || next == '^')
      message = message.drop_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
    else if (next == ':')
      message = message.drop_while(llvm::isDigit);
  }
  return rest;
}

std::string oneLine(StringRef text) {
  llvm::SmallVector<StringRef> lines;
  llvm::SplitString(text, lines, "\r\n");
  return llvm::join(lines, " ");
}

/// As one word of a RUN line.
std::string shellWord(StringRef text) {
  if (llvm::all_of(text, [](char c) { return llvm::isAlnum(c) || StringRef("-_.").contains(c); }))
    return text.str();
  std::string word = "'";
  for (const char c : oneLine(text))
    word += c == '\'' ? R"('"'"')" : std::string(c == '%' ? 2 : 1, c);
  return word + "'";
}

/// Flags nest a pass where it fits, as a pipeline without an anchor does.
std::string flagsOf(const std::string &pipeline) {
  passes::pipeline::PipelineOutline outline = llvm::cantFail(passes::pipeline::outline(pipeline));
  std::string flags;
  if (!outline.anchored &&
      llvm::all_of(outline.elements, [](const Element &each) { return each.anchors.empty(); })) {
    for (const Element &element : outline.elements)
      flags += " --" + shellWord(element.name) +
               (element.options.empty() ? "" : '=' + shellWord(element.options));
    return flags;
  }
  std::vector<std::string> steps;
  steps.reserve(outline.elements.size());
  for (const Element &element : outline.elements)
    steps.push_back(element.alone());
  const std::string joined = passes::pipeline::joinPipelines(steps);
  return " --pass-pipeline=" +
         shellWord(steps.size() == 1 ? joined : "builtin.module(" + joined + ")");
}

/// A compiler that does not spell out its steps has one for each element of the pipeline.
std::string stepAlone(const std::string &pipeline, const protocol::RunPipelineResult &ran,
                      std::size_t step) {
  if (ran.steps[step].pipeline)
    return *ran.steps[step].pipeline;
  const passes::pipeline::PipelineOutline outline =
      llvm::cantFail(passes::pipeline::outline(pipeline));
  if (outline.elements.size() != ran.steps.size())
    return pipeline;
  const Element &element = outline.elements[step];
  if (outline.anchored || !element.anchors.empty())
    return element.alone();
  return element.options.empty() ? element.name : element.name + '{' + element.options + '}';
}

/// For each kind of cut in turn, tries runs of places that halve in length. Starts over until no
/// cut succeeds.
class Reduction : public std::enable_shared_from_this<Reduction> {
public:
  Reduction(MethodCall &call, protocol::ReproducerParams params)
      : call(call), params(std::move(params)) {}

  void start() {
    protocol::RunPipelineParams run;
    static_cast<protocol::PipelineParams &>(run) = params;
    ask<protocol::RunPipelineResult>(
        call, "irlens/runPipeline", run, [this, self = shared_from_this()](auto ran) {
          if (!ran)
            return call.reply(ran.error());
          version = ran->version;
          const std::optional<protocol::PassFailure> failure = failureOf(*ran);
          if (const auto error = failure ? std::nullopt : whyIncomplete(*ran))
            return call.reply(*error);
          if (!failure)
            return call.reply(protocol::encode(protocol::ReproducerResult{version}));
          static_cast<protocol::PassFailure &>(found) = *failure;
          pipeline = stepAlone(params.pipeline, *ran, failure->step);
          askForInput();
        });
  }

private:
  void askForInput() {
    const View view = call.view();
    if (view.version != version)
      return call.reply(protocol::Error{protocol::ErrorCode::contentModified, "the text changed"});
    const text::Offset place = view.offset(found.error.range.start);
    const auto chunks = chunksIn(view.source, text::Span{place, place});
    original = view.source.text(
        chunkExtent(view.source, chunks.empty() ? *view.source.chunks().front() : *chunks.back()));
    call.switchTo(original);
    protocol::PipelineStepParams step;
    static_cast<protocol::PipelineParams &>(step) = params;
    step.range.reset();
    step.step = found.step;
    ask<protocol::PipelineStepResult>(call, "irlens/pipelineStep", step,
                                      [this, self = shared_from_this()](auto sides) {
                                        if (!sides)
                                          return call.reply(sides.error());
                                        text = found.input = std::move(sides->before.text);
                                        confirm();
                                      });
  }

  void confirm() {
    if (found.status == protocol::StepStatus::deadline ||
        found.status == protocol::StepStatus::memory)
      return finish("each try would run into the limit again");
    test(text, [this](bool fails) {
      if (fails)
        return nextCandidate();
      // Printing loses locations and the order of uses, on which a pass may depend.
      if (std::exchange(pipeline, params.pipeline) == params.pipeline && text == original)
        return finish("the pass does not fail in the same way each time");
      text = original;
      confirm();
    });
  }

  void test(const std::string &candidate, std::function<void(bool)> then) {
    // A cut may make the pass hang. The first test is of a text on which it is known to end.
    const std::optional<double> timeout =
        candidates == 0 || params.timeout.value_or(0) > 0 ? params.timeout : trialSeconds;
    tryPipeline(call, candidate, pipeline, timeout,
                [this, self = shared_from_this(), then = std::move(then)](auto ran) {
                  const auto failure = ran ? failureOf(*ran) : std::nullopt;
                  then(failure && failure->pass == found.pass && failure->status == found.status &&
                       withoutPlaces(failure->error.message) == withoutPlaces(found.error.message));
                });
  }

  void nextCandidate() {
    if (++candidates > mostCandidates)
      return finish("it has had " + std::to_string(mostCandidates) + " tries");
    seen.insert(llvm::xxh3_64bits(text));
    ask<Candidate>(call, candidatePart, CandidateParams{text, cut, first, count},
                   [this, self = shared_from_this()](auto candidate) {
                     if (!candidate)
                       return finish(candidate.error().message);
                     places = candidate->places;
                     count = std::min(count, places);
                     if (first >= places || !candidate->text ||
                         !seen.insert(llvm::xxh3_64bits(*candidate->text)).second)
                       return advance();
                     test(*candidate->text, [this, smaller = *candidate->text](bool fails) {
                       if (!fails)
                         return advance();
                       text = smaller;
                       hasCut = true;
                       nextCandidate();
                     });
                   });
  }

  void advance() {
    first += count;
    if (first < places)
      return nextCandidate();
    first = 0;
    if (count > 1) {
      count = (count + 1) / 2;
      return nextCandidate();
    }
    count = UINT32_MAX;
    cut = (cut + 1) % passes::pipeline::cutCount;
    if (cut == 0 && !std::exchange(hasCut, false))
      return finish(std::nullopt);
    nextCandidate();
  }

  void finish(std::optional<std::string> stopped) {
    const std::vector<PrintedOp> ops = printedOps(text);
    found.stopped = std::move(stopped);
    found.opsBefore = printedOps(found.input).size();
    found.opsAfter = ops.size();
    const bool hasGenericOps = llvm::any_of(ops, [](const PrintedOp &op) { return op.isGeneric; });
    found.text = "// RUN: " + shellWord(params.program.value_or("mlir-opt")) + " %s" +
                 (hasGenericOps ? " --allow-unregistered-dialect" : "") + flagsOf(pipeline) +
                 "\n// " + oneLine(StringRef(found.error.message).split('\n').first) + "\n\n" +
                 StringRef(text).trim().str() + '\n';
    call.reply(protocol::encode(protocol::ReproducerResult{version, std::move(found)}));
  }

  MethodCall &call;
  const protocol::ReproducerParams params;
  std::int64_t version = 0;
  protocol::Reproducer found;
  /// The chunk that failed, as it is written.
  std::string original;
  /// The smallest text so far on which `pipeline` fails.
  std::string text;
  std::string pipeline;
  /// The next cut.
  std::uint32_t cut = 0;
  std::uint32_t first = 0;
  std::uint32_t count = UINT32_MAX;
  std::uint32_t places = 0;
  bool hasCut = false;
  std::size_t candidates = 0;
  llvm::DenseSet<std::uint64_t> seen;
};

} // namespace

void addReproducer(MethodTable &methods) {
  methods.addPart(candidatePart, makeCandidate, Sandboxing::always);
  addWithPipeline<protocol::ReproducerParams>(methods, "irlens/reproducer",
                                              [](MethodCall &call, const auto &params) {
                                                std::make_shared<Reduction>(call, params)->start();
                                              });
}

} // namespace irlens::pipeline
