#include "passes/pipeline/Flags.h"
#include "server/features/ExpectedErrors.h"
#include "server/features/editor/WorkspaceEdit.h"
#include "server/features/lit/Directives.h"
#include "server/features/lit/Lit.h"
#include "server/features/lit/Variables.h"
#include "server/features/lit/Writer.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <map>

namespace irlens::lit {
namespace {

using llvm::StringRef;

constexpr std::string_view checksKind = "checks";

/// Whether a RUN line holds the text to its `expected-error` comments, chunk by chunk.
bool verifies(const Invocation &stage, bool hasChunks) {
  const auto has = [&](StringRef name) {
    return llvm::any_of(stage.arguments, [&](StringRef each) {
      return Flag(each).name == name && !Flag(each).value;
    });
  };
  return stage.program == "mlir-opt" && !stage.isNegated && has("verify-diagnostics") &&
         (has("split-input-file") || !hasChunks) &&
         (stage.input == "%s" || llvm::is_contained(stage.arguments, "%s"));
}

/// Whether its only errors are the parser's and the verifier's, which irlens knows without a run.
bool hasOnlyQuietPasses(const Invocation &stage) {
  std::vector<std::string> others;
  for (const std::string &argument : stage.arguments)
    if (argument != "%s" && !llvm::is_contained({"verify-diagnostics", "split-input-file",
                                                 "allow-unregistered-dialect"},
                                                Flag(argument).name))
      others.push_back(argument);
  if (llvm::any_of(others,
                   [](StringRef each) { return passes::pipeline::isDriverFlag(Flag(each).name); }))
    return false;
  const std::string pipeline = passes::pipeline::pipelineOfFlags(others);
  llvm::SmallVector<StringRef> names;
  llvm::SplitString(pipeline, names, "(), ");
  return llvm::all_of(names, [](StringRef name) {
    return llvm::is_contained({"builtin.module", "func.func", "canonicalize", "cse", "sccp",
                               "loop-invariant-code-motion"},
                              name);
  });
}

/// A chunk with an error gets no passes, so there the words can be compared whatever they are.
bool missesItsError(const std::string &comment, std::int64_t line,
                    llvm::ArrayRef<const protocol::Diagnostic *> found) {
  return llvm::any_of(found,
                      [&](const protocol::Diagnostic *each) {
                        return each->severity == protocol::Severity::error &&
                               announcesLine(comment, each->range.start.line - line);
                      }) &&
         llvm::none_of(found, [&](const protocol::Diagnostic *each) {
           return announcesWords(comment, each->message);
         });
}

void addStaleExpectations(const View &view, const std::vector<protocol::Diagnostic> &found,
                          std::vector<protocol::Diagnostic> &warnings) {
  const Lines lines = linesOf(view.source);
  bool isVerified = false;
  bool isQuiet = false;
  for (const Command &command : Script(lines).commands)
    if (const Invocation &stage = command.pipes.front().front();
        verifies(stage, view.source.chunks().size() > 1)) {
      isVerified = true;
      isQuiet = isQuiet || hasOnlyQuietPasses(stage);
    }
  if (!isVerified)
    return;
  const std::vector<ChunkLines> chunks = chunksOf(view.source);
  std::map<const ChunkLines *, std::vector<const protocol::Diagnostic *>> foundIn;
  for (const protocol::Diagnostic &diagnostic : found) {
    // An unknown dialect is reported once, for all chunks.
    if (diagnostic.code == "unknownDialect")
      return;
    foundIn[&chunkAt(chunks, diagnostic.range.start.line)].push_back(&diagnostic);
  }
  for (const auto [index, line] : llvm::enumerate(lines)) {
    const std::size_t at = line.find("expected-error");
    if (at == std::string::npos || !StringRef(line).rtrim().ends_with("}}"))
      continue;
    const std::vector<const protocol::Diagnostic *> &near = foundIn[&chunkAt(chunks, index)];
    if (near.empty() ? isQuiet : missesItsError(line, static_cast<std::int64_t>(index), near))
      warnings.push_back(
          {.range = view.range(spanOf(view.source, restOfLine(lines, index, at))),
           .severity = protocol::Severity::warning,
           .code = "staleExpectation",
           .message = near.empty()
                          ? "This error does not come: the chunk is valid"
                          : "This error does not come: the one on its line has other words"});
  }
}

std::string fingerprintOf(const View &view) {
  return std::to_string(llvm::xxh3_64bits(view.source.text()));
}

} // namespace

std::vector<protocol::Diagnostic> warningsOf(const View &view,
                                             const std::vector<protocol::Diagnostic> &found) {
  if (!looksLikeTest(view.source))
    return {};
  std::vector<protocol::Diagnostic> warnings = undefinedVariables(view);
  addStaleExpectations(view, found, warnings);
  return warnings;
}

std::vector<protocol::CodeAction> checkActions(const View &view, protocol::Position position) {
  if (!view.client.abilities.resolvesEdits || !looksLikeTest(view.source) ||
      checksOf(Script(linesOf(view.source))).empty())
    return {};
  std::vector<protocol::CodeAction> actions;
  const auto add = [&](std::string title, bool isForFunction) {
    actions.push_back({std::move(title), "refactor.rewrite", std::nullopt,
                       protocol::ActionData{{view.client.uri, view.version},
                                            fingerprintOf(view),
                                            static_cast<std::int64_t>(view.offset(position)),
                                            {std::string(checksKind)},
                                            isForFunction}});
  };
  const std::vector<ChunkLines> chunks = chunksOf(view.source);
  const std::vector<FunctionLines> &functions = chunkAt(chunks, position.line).functions;
  if (!functions.empty() && position.line <= functions.back().lastLine)
    add("Write the CHECK lines of this function", true);
  add(chunks.size() > 1 ? "Write the CHECK lines of this chunk"
                        : "Write the CHECK lines of this file",
      false);
  return actions;
}

bool isCheckAction(const protocol::CodeAction &action) {
  return action.data && llvm::is_contained(action.data->kinds, checksKind);
}

void resolveCheckAction(MethodCall &call, const protocol::CodeAction &action) {
  const protocol::Error outdated{protocol::ErrorCode::contentModified,
                                 "the document has changed since this action was offered"};
  const View view = call.view();
  if (fingerprintOf(view) != action.data->fingerprint)
    return call.reply(outdated);
  protocol::WriteChecksParams params;
  params.textDocument.uri = view.client.uri;
  params.position = view.position(std::min<text::Offset>(action.data->offset, view.source.size()));
  params.wholeChunk = !action.data->wholeFunction;
  askForRun<protocol::WriteChecksResult>(
      call, writeChecksMethod, params, [&call, action, outdated](auto written) {
        if (!written || written->version != call.view().version)
          return call.reply(written ? outdated : written.error());
        protocol::CodeAction resolved = action;
        resolved.edit = toWorkspaceEdit(call.view(), std::move(written->edits));
        call.reply(protocol::encode(resolved));
      });
}

} // namespace irlens::lit
