#include "server/ir/Parse.h"

#include "passes/common/Clip.h"
#include "server/text/Lexer.h"

#include "mlir/AsmParser/AsmParser.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

#include <thread>

namespace irlens::ir {
namespace {

std::optional<Problem::FileLocation> foreignFile(mlir::Location location) {
  const auto file = location->findInstanceOf<mlir::FileLineColRange>();
  if (!file || file.getFilename() == bufferName)
    return std::nullopt;
  return Problem::FileLocation{file.getFilename().str(), file.getStartLine(),
                               file.getStartColumn()};
}

Problem::Level levelOf(mlir::DiagnosticSeverity severity) {
  if (severity == mlir::DiagnosticSeverity::Error)
    return Problem::Level::error;
  return severity == mlir::DiagnosticSeverity::Warning ? Problem::Level::warning
                                                       : Problem::Level::remark;
}

/// Messages quote whole attributes, which can be megabytes long.
std::string messageOf(const mlir::Diagnostic &diagnostic) {
  constexpr std::size_t maxBytes = 4000;
  return passes::clip(diagnostic.str(), maxBytes);
}

} // namespace

std::vector<mlir::Diagnostic> diagnosticsOf(mlir::MLIRContext &context,
                                            llvm::function_ref<void()> work) {
  std::vector<mlir::Diagnostic> diagnostics;
  const std::thread::id thread = std::this_thread::get_id();
  const mlir::ScopedDiagnosticHandler handler(&context, [&](mlir::Diagnostic &diagnostic) {
    if (std::this_thread::get_id() != thread)
      return mlir::failure();
    diagnostics.push_back(std::move(diagnostic));
    return mlir::success();
  });
  work();
  return diagnostics;
}

Problem toProblem(Problem::Kind kind, const mlir::Diagnostic &diagnostic, Locator locate,
                  text::Span fallback) {
  Problem problem{kind, levelOf(diagnostic.getSeverity()),
                  locate(diagnostic.getLocation()).value_or(fallback), messageOf(diagnostic)};
  for (const mlir::Diagnostic &note : diagnostic.getNotes()) {
    const std::optional<text::Span> span = locate(note.getLocation());
    problem.notes.push_back({messageOf(note), span.value_or(problem.span),
                             span ? std::nullopt : foreignFile(note.getLocation())});
  }
  if (auto file = foreignFile(diagnostic.getLocation()))
    problem.notes.push_back({"the op's location", problem.span, std::move(file)});
  return problem;
}

Problem toProblem(const passes::StepFailure &stepFailure, text::Span span) {
  using Cause = passes::StepFailure::Cause;
  Problem problem{.kind = Problem::Kind::crashed,
                  .span = span,
                  .message = stepFailure.message + "; this is set aside until it is edited"};
  if (stepFailure.cause != Cause::crashed)
    problem.kind =
        stepFailure.cause == Cause::memory ? Problem::Kind::memory : Problem::Kind::deadline;
  return problem;
}

void ParseInput::define(std::string_view name, AliasValue value) {
  (text += name) += " = ";
  if (value.type)
    carryOver.spell(text, value.type);
  else
    carryOver.spell(text, value.attribute);
  text += ' ';
}

std::string &ParseInput::startBody() {
  text += '\n';
  bodySpan.begin = text.size();
  return text;
}

void ParseInput::endBody() {
  bodySpan.end = text.size();
  text += '\n';
}

std::vector<DistinctAttributes::Use> ParseInput::distinctUses() const {
  std::vector<DistinctAttributes::Use> uses;
  for (const auto &[start, use] : carryOver.distinctUses)
    uses.emplace_back(use).offset = static_cast<text::Offset>(start - body());
  return uses;
}

std::optional<text::Span> ParseInput::locate(mlir::Location location) const {
  if (!isPlaceInInput(location))
    return std::nullopt;
  const auto file = llvm::cast<mlir::FileLineColLoc>(location);
  text::Offset offset = 0;
  for (unsigned line = 1; line < file.getLine() && offset < text.size(); ++line)
    offset = std::min(text.find('\n', offset), text.size() - 1) + 1;
  offset += std::max(file.getColumn(), 1U) - 1;
  if (offset < bodySpan.begin)
    return std::nullopt;
  const std::string_view bodyText(body(), bodySpan.size());
  offset -= bodySpan.begin;
  const text::Token token = text::Lexer(bodyText, std::min(offset, bodyText.size())).next();
  return token.offset == offset ? token.span() : text::Span{offset, offset};
}

std::vector<Problem> ParseInput::parse(mlir::Block &block, mlir::AsmParserState *state,
                                       mlir::AsmParserCodeCompleteContext *completion) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, bufferName), {});
  mlir::FallbackAsmResourceMap otherResources;
  const mlir::ParserConfig config(&context, /*verifyAfterParse=*/false, &otherResources);
  bool failed = false;
  const std::vector<mlir::Diagnostic> diagnostics = diagnosticsOf(context, [&] {
    failed = mlir::failed(mlir::parseAsmSourceFile(sources, &block, config, state, completion));
  });
  std::vector<Problem> problems;
  problems.reserve(diagnostics.size());
  for (const mlir::Diagnostic &diagnostic : diagnostics)
    problems.push_back(toProblem(Problem::Kind::parse, diagnostic,
                                 [&](mlir::Location at) { return locate(at); }, {}));
  if (failed && !hasError(problems))
    problems.push_back({.message = "MLIR's parser rejected this without giving a reason"});

  // Unfinished text runs on into the aliases after it, and the error should not be about them.
  const bool ranOn = !problems.empty() && problems[0].span.begin > bodySpan.size();
  if (failed && ranOn && !completion && text.size() > bodySpan.end + 1) {
    text.resize(bodySpan.end + 1);
    return parse(block);
  }
  return problems;
}

} // namespace irlens::ir
