#include "server/features/tool/Tool.h"

#include "passes/compat/Messages.h"
#include "server/features/pipeline/Chunks.h"
#include "server/ir/UnknownDialects.h"
#include "server/text/Functions.h"
#include "server/text/Lexer.h"

#include "mlir/IR/DialectRegistry.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

namespace irlens::tool {
namespace {

bool usesUnknownDialect(std::string_view text, mlir::MLIRContext &context) {
  text::Lexer lexer(text);
  text::Token previous;
  for (text::Token token = lexer.nextCode(), next; token.kind != text::TokenKind::end;
       previous = token, token = next) {
    next = lexer.nextCode();
    const bool isOp = (token.startsLine || previous.is('=') || previous.is('{')) &&
                      (token.kind == text::TokenKind::word
                           ? !next.is('=') && !next.is(',') && !next.is('}')
                           : token.kind == text::TokenKind::string && next.is('('));
    const bool hasSigil =
        token.kind == text::TokenKind::type || token.kind == text::TokenKind::attribute;
    if (!isOp && !hasSigil)
      continue;
    const auto [dialect, rest] = llvm::StringRef(token.text).ltrim("\"#!").split('.');
    if (!rest.empty() && dialect != "builtin" &&
        !context.getDialectRegistry().getDialectAllocator(dialect))
      return true;
    if (isOp && ir::isAddedByProject(context, llvm::StringRef(token.text).trim('"')))
      return true;
  }
  return false;
}

/// Of the latest text, by the hash of each chunk's.
struct Known {
  struct Entry {
    std::shared_ptr<ChunkState> state;
    bool isForeign = false;
  };
  std::map<std::uint64_t, Entry> chunks;
  /// Only to look up the names of ops.
  std::optional<mlir::MLIRContext> context;
};

std::vector<std::string> genericForm(const std::string &passes) {
  return {"--mlir-print-op-generic", "--mlir-print-debuginfo",
          "--pass-pipeline=builtin.module(" + passes + ")"};
}

} // namespace

Tool::Tool(Snapshot &snapshot, const Executable &program) : snapshot(snapshot) {
  auto &[known, context] = snapshot.caches().get<Known>(passes::DependsOn::owner());
  if (!context)
    context.emplace(snapshot.registry(), mlir::MLIRContext::Threading::DISABLED);
  auto earlier = std::exchange(known, {});
  for (const auto &chunk : snapshot.source.chunks()) {
    const text::Span extent = pipeline::chunkExtent(snapshot.source, *chunk);
    std::string text = snapshot.source.text(extent);
    const std::uint64_t hash = llvm::xxh3_64bits(text);
    known.insert(earlier.extract(hash));
    Known::Entry &entry = known[hash];
    if (!entry.state) {
      entry.isForeign = usesUnknownDialect(text, *context);
      entry.state = std::make_shared<ChunkState>();
      entry.state->input = withoutLocations(std::move(text));
    }
    isForeign = isForeign || entry.isForeign;
    chunks.push_back({snapshot, program, extent, entry.state,
                      llvm::any_of(llvm::make_pointee_range(chunk->units), text::isCutOut)});
  }
}

Expected<std::vector<ToolChunk>> Tool::validChunks(text::Span selection) const {
  std::vector<ToolChunk> valid;
  for (const ToolChunk &chunk : chunks) {
    if (!pipeline::overlaps(chunk.extent, selection))
      continue;
    const Expected<const Reading *> reading = chunk.after("");
    if (!reading)
      return reading.error();
    const Output &output = (*reading)->output;
    if ((*reading)->listing)
      valid.push_back(chunk);
    else if (output.end != Output::End::failed || chunk.diagnostics(output, "").empty())
      return protocol::Error{protocol::ErrorCode::requestFailed, output.message};
  }
  return valid;
}

void Tool::giveUpRejected(text::Span selection, Coverage &coverage, std::string_view kind) const {
  for (const ToolChunk &chunk : chunks) {
    if (!pipeline::overlaps(chunk.extent, selection))
      continue;
    const Expected<const Reading *> reading = chunk.after("");
    if (!reading || (*reading)->listing)
      continue;
    const std::vector<protocol::Diagnostic> said = chunk.diagnostics((*reading)->output, "");
    const auto error =
        std::ranges::find(said, protocol::Severity::error, &protocol::Diagnostic::severity);
    Gap gap = error == said.end() ? Gap{passes::NoAnswer::notParsed, (*reading)->output.message}
                                  : gapOfError(error->range, error->message);
    gap.why += ", so the --opt-tool rejects the whole chunk";
    coverage.giveUp(chunk.extent, gap, kind);
  }
}

std::vector<protocol::Undecided> Tool::rejected(text::Span selection) const {
  Coverage coverage(snapshot, selection);
  giveUpRejected(selection, coverage);
  return coverage.givenUp();
}

Expected<Reading> ToolChunk::run(std::vector<std::string> arguments, std::string_view input,
                                 bool sandboxed) const {
  arguments.insert(arguments.end(), {"--allow-unregistered-dialect", "--mlir-disable-threading",
                                     "--mlir-print-op-on-diagnostic=false", "-"});
  Expected<Output> output = tool::run(
      program, {std::move(arguments), input, sandboxed, [&] { return snapshot.checkpoint(0, 1); }});
  if (!output)
    return output.error();
  Reading reading{std::move(*output)};
  if (reading.output.end == Output::End::succeeded)
    reading.listing.emplace(reading.output.out, state->input);
  return reading;
}

Expected<const Reading *> ToolChunk::after(const std::string &passes, bool sandboxed) const {
  const std::vector<std::string> arguments = genericForm(passes);
  if (const auto found = state->readings.find(arguments); found != state->readings.end())
    return &found->second;
  Expected<Reading> reading = run(arguments, state->input, sandboxed);
  if (!reading)
    return reading.error();
  if (reading->listing) {
    if (reading->listing->ops.empty() || reading->listing->ops.front().name.empty())
      return protocol::Error{protocol::ErrorCode::requestFailed,
                             "the --opt-tool '" + program.path + "' printed no IR in generic form"};
    if (passes.empty())
      state->spans = findSpans(*reading->listing, snapshot.source.text(extent));
    reading->listing->plain = {};
  }
  reading->output.out = {};
  return &state->readings.try_emplace(arguments, std::move(*reading)).first->second;
}

const std::vector<ListedOp> &ToolChunk::ops() const {
  return state->readings.at(genericForm("")).listing->ops;
}

llvm::DenseMap<text::Offset, std::size_t> ToolChunk::opsByPlace() const {
  llvm::DenseMap<text::Offset, std::size_t> found;
  for (const auto [index, op] : llvm::enumerate(ops()))
    if (span(index))
      found.try_emplace(op.places.front(), index);
  return found;
}

std::optional<text::Span> ToolChunk::span(std::size_t op) const {
  const std::optional<text::Span> &span = state->spans[op];
  return span ? std::optional(span->shifted(extent.begin)) : std::nullopt;
}

protocol::Range ToolChunk::range(std::size_t op) const {
  return snapshot.range(span(op).value_or(extent));
}

std::vector<protocol::Diagnostic> ToolChunk::diagnostics(const Output &output,
                                                         const std::string &code) const {
  std::vector<protocol::Diagnostic> found;
  for (const llvm::StringRef text : llvm::split(output.err, '\n')) {
    const std::vector<std::string_view> parts =
        compat::partsOf(text, compat::Message::printedDiagnostic);
    if (parts.empty())
      continue;
    unsigned line = 1;
    unsigned column = 1;
    llvm::StringRef(parts[1]).getAsInteger(10, line);
    llvm::StringRef(parts[2]).getAsInteger(10, column);
    const protocol::Range range =
        snapshot.range(pipeline::tokenAt(snapshot.source, extent, line, column));
    if (parts[3] != "note") {
      const protocol::Severity severity = parts[3] == "error"     ? protocol::Severity::error
                                          : parts[3] == "warning" ? protocol::Severity::warning
                                                                  : protocol::Severity::information;
      found.push_back({range, severity, code, llvm::sys::path::filename(program.path).str(),
                       std::string(parts[4])});
    } else if (!found.empty()) {
      auto &notes = found.back().relatedInformation;
      (notes ? *notes : notes.emplace())
          .push_back({{snapshot.client.uri, range}, std::string(parts[4])});
    }
  }
  return found;
}

Expected<protocol::DiagnosticsResult> diagnose(const Tool &tool, const protocol::DocumentParams &) {
  protocol::DiagnosticsResult result{tool.snapshot.client.uri, tool.snapshot.version, {}};
  for (const ToolChunk &chunk : tool.chunks) {
    const Expected<const Reading *> reading = chunk.after("");
    if (!reading)
      return reading.error();
    const Output &output = (*reading)->output;
    std::vector<protocol::Diagnostic> found = chunk.diagnostics(output, "optTool");
    if (output.end != Output::End::succeeded && found.empty())
      return protocol::Error{protocol::ErrorCode::requestFailed, output.message};
    llvm::append_range(result.diagnostics, found);
  }
  return result;
}

} // namespace irlens::tool
