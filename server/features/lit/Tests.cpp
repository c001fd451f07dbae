/// `irlens/listTests`, `irlens/runTests` and `irlens/writeChecks`.
#include "passes/pipeline/Flags.h"
#include "server/features/Features.h"
#include "server/features/lit/Runner.h"
#include "server/features/lit/Writer.h"
#include "server/features/pipeline/Methods.h"
#include "server/ir/Snapshot.h"
#include "server/text/OpSyntax.h"

#include "llvm/ADT/StringExtras.h"

namespace irlens::lit {

/// An op of the test that a failing CHECK may be looking for.
struct Suspect {
  std::uint32_t diagnostic = 0;
  protocol::Position position;
  std::string pipeline;
};
BOOST_DESCRIBE_STRUCT(Suspect, (), (diagnostic, position, pipeline))

/// The worker's part of the result.
struct Verdict {
  protocol::TestResult result;
  std::vector<Suspect> suspects;
};
BOOST_DESCRIBE_STRUCT(Verdict, (), (result, suspects))

namespace {

using llvm::StringRef;
using protocol::TestStatus;

constexpr const char *runTestsMethod = "irlens/runTests";
/// Each costs a run of the passes.
constexpr std::size_t mostSuspects = 24;
constexpr std::size_t mostSuspectsOfOneCheck = 4;

std::vector<protocol::TestChunk> describe(const View &view, const std::vector<ChunkLines> &chunks) {
  std::vector<protocol::TestChunk> described;
  described.reserve(chunks.size());
  for (const ChunkLines &chunk : chunks)
    described.push_back(
        {chunk.functions.empty() ? "chunk " + std::to_string(described.size() + 1)
                                 : '@' + chunk.functions.front().name,
         view.range(view.span({{chunk.firstLine, 0}, {chunk.endLine - 1, UINT32_MAX}}))});
  return described;
}

std::vector<protocol::TestChunk> listTests(const View &view, const protocol::DocumentParams &) {
  return !Script(headOf(view.source)).commands.empty() ? describe(view, chunksOf(view.source))
                                                       : std::vector<protocol::TestChunk>();
}

class Judge {
public:
  explicit Judge(const Runner &runner)
      : snapshot(runner.snapshot), lines(linesOf(snapshot.source)), script(lines, !runner.tool),
        chunks(chunksOf(snapshot.source)), directives(directivesOf(lines, checksOf(script))),
        results(runner.run(lines, script)) {}

  bool needsTool() const { return llvm::any_of(results, std::mem_fn(&CommandResult::needsTool)); }

  Verdict judge() {
    protocol::TestResult &result = verdict.result;
    result.version = snapshot.version;
    if (script.commands.empty()) {
      result.reason = "it has no RUN line";
      return verdict;
    }
    bool hasFailed = false;
    for (const auto [command, ran] : llvm::zip(script.commands, results)) {
      result.runs.push_back({rangeOf(command.place), command.text, ran.status, ran.reason});
      hasFailed = hasFailed || ran.status == TestStatus::failed;
      result.reason = result.reason ? result.reason : ran.reason;
    }
    if (hasFailed)
      result.reason.reset();
    const bool isAsExpected = hasFailed == script.expectedFailure.has_value();
    result.status = result.reason  ? TestStatus::notRun
                    : isAsExpected ? TestStatus::passed
                                   : TestStatus::failed;
    if (result.status == TestStatus::failed)
      addDiagnostics();
    result.chunks = describe(snapshot, chunks);
    for (auto [described, chunk] : llvm::zip(result.chunks, chunks))
      described.status = result.status == TestStatus::failed ? statusOf(chunk) : result.status;
    return std::move(verdict);
  }

private:
  protocol::Range rangeOf(LineSpan place) const {
    return snapshot.range(spanOf(snapshot.source, place));
  }

  void addDiagnostics() {
    std::vector<protocol::Diagnostic> &diagnostics = verdict.result.diagnostics;
    if (script.expectedFailure)
      diagnostics.push_back({.range = rangeOf(*script.expectedFailure),
                             .code = "run",
                             .message = "the test passes, but is marked as one that fails"});
    std::vector<std::pair<const Failure *, const Command *>> failures;
    for (const auto [command, ran] : llvm::zip(script.commands, results))
      for (const Failure &failure : ran.failures)
        failures.emplace_back(&failure, &command);
    std::ranges::stable_sort(failures, {}, [](const auto &each) { return each.first->place.line; });
    std::set<std::pair<std::uint32_t, StringRef>> seen;
    for (const auto &[failure, command] : failures) {
      if (!seen.emplace(failure->place.line, StringRef(failure->message).split('\n').first).second)
        continue;
      if (failure->code == "check")
        addSuspects(failure->place.line, *command);
      protocol::Diagnostic &added = diagnostics.emplace_back();
      added = {
          .range = rangeOf(failure->place), .code = failure->code, .message = failure->message};
      if (failure->code == "staleExpectation")
        added.severity = protocol::Severity::warning;
      if (!failure->notes.empty())
        added.relatedInformation.emplace();
      for (const auto &[place, note] : failure->notes)
        added.relatedInformation->push_back({{snapshot.client.uri, rangeOf(place)}, note});
    }
  }

  /// The ops that have the name in the directive's pattern, in the function that it is about.
  void addSuspects(std::uint32_t line, const Command &command) {
    const ChunkLines &chunk = chunkAt(chunks, line);
    const FunctionLines *function = nullptr;
    StringRef name;
    for (const Directive &directive : directives) {
      if (!chunk.contains(directive.place.line) || directive.place.line > line)
        continue;
      if (const FunctionLines *opened = functionOpenedBy(directive, chunk))
        function = opened;
      if (directive.place.line == line && directive.suffix != "-NOT")
        name = opNameIn(directive.pattern);
    }
    const std::string pipeline = passes::pipeline::pipelineOfCommand(command.text);
    std::size_t count = 0;
    for (std::uint32_t at = function ? function->firstLine : chunk.firstLine;
         at < (function ? function->lastLine + 1 : chunk.endLine); ++at)
      if (!name.empty() && !pipeline.empty() &&
          opNameIn(StringRef(lines[at]).split("//").first) == name &&
          verdict.suspects.size() < mostSuspects && ++count <= mostSuspectsOfOneCheck)
        verdict.suspects.push_back({static_cast<std::uint32_t>(verdict.result.diagnostics.size()),
                                    rangeOf(restOfLine(lines, at)).start, pipeline});
  }

  static StringRef opNameIn(StringRef pattern) {
    text::Lexer lexer(pattern);
    for (text::Token token = lexer.nextCode(); token.kind != text::TokenKind::end;
         token = lexer.nextCode())
      if (text::isOpName(token))
        return token.text;
    return "";
  }

  /// For a test that fails.
  TestStatus statusOf(const ChunkLines &chunk) const {
    if (llvm::any_of(verdict.result.diagnostics, [&](const protocol::Diagnostic &each) {
          return chunk.contains(each.range.start.line);
        }))
      return TestStatus::failed;
    const auto isUnchecked = [&](const Checked &checked) {
      return !checked.passed && llvm::any_of(directives, [&](const Directive &each) {
        return chunk.contains(each.place.line) && each.suffix != "-NOT" &&
               llvm::is_contained(checked.prefixes, each.prefix) &&
               !checked.matched.contains(each.place.line);
      });
    };
    for (const auto [command, ran] : llvm::zip(script.commands, results)) {
      const auto isOnRunLine = [&](const Failure &failure) {
        return failure.place == command.place;
      };
      if (!ran.isComplete || llvm::any_of(ran.failures, isOnRunLine) ||
          llvm::any_of(ran.checked, isUnchecked))
        return TestStatus::notRun;
    }
    return TestStatus::passed;
  }

  Snapshot &snapshot;
  const Lines lines;
  const Script script;
  const std::vector<ChunkLines> chunks;
  const std::vector<Directive> directives;
  const std::vector<CommandResult> results;
  Verdict verdict;
};

Attempt<Verdict> judge(const Runner &runner, const protocol::TestParams &) {
  Judge judged(runner);
  return {judged.judge(), "", judged.needsTool()};
}

/// The event that tells best why a pattern no longer matches: the op's end, or else its first
/// change.
std::optional<std::string> blameOf(const protocol::TraceOpResult &trace) {
  const protocol::OpEvent *chosen = nullptr;
  for (const protocol::OpEvent &event : trace.events)
    if (!chosen ||
        (chosen->fate < protocol::OpFate::replaced && event.fate >= protocol::OpFate::replaced))
      chosen = &event;
  if (!chosen)
    return std::nullopt;
  return chosen->pass + ' ' + std::string(protocol::nameOf(chosen->fate)) + " the " + trace.name +
         " on line " + std::to_string(trace.range.start.line + 1) +
         (chosen->fate == protocol::OpFate::replaced ? " by " + llvm::join(chosen->ops, ", ") : "");
}

/// Traces the suspects from `next` on, and then replies.
void blame(MethodCall &call, const protocol::TestParams &params,
           const std::shared_ptr<Verdict> &verdict, std::size_t next) {
  if (next == verdict->suspects.size())
    return call.reply(protocol::encode(verdict->result));
  protocol::TraceOpParams trace;
  trace.textDocument = params.textDocument;
  trace.position = verdict->suspects[next].position;
  trace.pipeline = verdict->suspects[next].pipeline;
  trace.timeout = params.timeout;
  pipeline::ask<protocol::TraceOpResult>(call, "irlens/traceOp", trace, [=, &call](auto traced) {
    if (traced && traced->version == verdict->result.version)
      if (const std::optional<std::string> sentence = blameOf(*traced))
        verdict->result.diagnostics[verdict->suspects[next].diagnostic].message += '\n' + *sentence;
    blame(call, params, verdict, next + 1);
  });
}

void runTests(MethodCall &call, const protocol::TestParams &params) {
  askForRun<Verdict>(call, runTestsMethod, params, [&call, params](auto verdict) {
    if (verdict)
      blame(call, params, std::make_shared<Verdict>(std::move(*verdict)), 0);
    else
      call.reply(verdict.error());
  });
}

void answerWriteChecks(MethodCall &call, const protocol::WriteChecksParams &params) {
  askForRun<protocol::WriteChecksResult>(
      call, writeChecksMethod, params,
      [&call](const auto &written) { call.reply(MethodTable::toResult(written)); });
}

} // namespace
} // namespace irlens::lit

void irlens::addLitTests(MethodTable &methods) {
  methods.add("irlens/listTests", lit::listTests);
  lit::addRunParts<lit::judge, protocol::TestParams>(methods, lit::runTestsMethod);
  methods.addAsync<protocol::TestParams>(lit::runTestsMethod, lit::runTests);
  lit::addRunParts<lit::writeChecks, protocol::WriteChecksParams>(methods, lit::writeChecksMethod);
  methods.addAsync<protocol::WriteChecksParams>(lit::writeChecksMethod, lit::answerWriteChecks);
}
