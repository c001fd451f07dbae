#include "server/cli/mcp/ToolCall.h"

#include "passes/common/Names.h"
#include "server/cli/OtherFiles.h"
#include "server/cli/SourceText.h"
#include "server/cli/Terminal.h"
#include "server/cli/check/Functions.h"
#include "server/features/Wording.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <filesystem>

namespace irlens::mcp {

using protocol::Diagnostic;
using protocol::Expected;

std::string OpenFile::name() const { return documentName(path, isLlvmPath(path)); }

Answer choiceAmong(const OpenFile &file) {
  Answer answer{{counted(file.symbols.size(), "function") +
                 " have that name. Repeat the call with the symbol of one."}};
  for (const auto &[range, symbol] : llvm::zip(file.ranges, file.symbols)) {
    const std::optional<std::string> name = passes::fullDemangledName(symbol);
    answer.entries.push_back(lineOf(*range) + ": @" + symbol + (name ? " is " + *name : ""));
  }
  return answer;
}

ToolCall::ToolCall(Server &server, Versions &paged, OnReply onReply,
                   std::function<void()> onProgress)
    : server(server), paged(paged), onReply(std::move(onReply)), onProgress(std::move(onProgress)),
      dispatcher(server) {
  dispatcher.encoding = protocol::Encoding::utf8;
  dispatcher.checksInAnalyser = true;
}

std::string ToolCall::absolute(const std::string &path) {
  return pathOfUri(path).value_or(std::filesystem::path(baseFolder()) / path);
}

void ToolCall::open(const std::string &path, const std::optional<std::string> &function,
                    const std::function<void(const OpenFile &)> &then) {
  const std::string uri = uriOfPath(absolute(path));
  leases.push_back(server.shared.lease({uri}, [=, this](Expected<SharedDocuments::Lease> lease) {
    if (!lease)
      return fail((isReadError(lease.error()) ? "" : path + ": ") + lease.error().message);
    dispatcher.opened[uri] = *lease;
    const std::int64_t version = (*lease)->document.version();
    std::int64_t &first = paged.try_emplace((*lease)->uri, version).first->second;
    if (page.offset.value_or(0) == 0)
      first = version;
    hasChangedSinceFirstPage |= first != version;
    OpenFile file{path, uri, &(*lease)->document.source()};
    if (const auto complaint = complaintIfBinary(path, *file.source))
      return fail(*complaint);
    if (function) {
      const check::FunctionMatch match = check::matchFunction(*file.source, *function);
      if (match.definitions.empty())
        return fail(check::noSuchFunction(*function, match.similar));
      for (const auto &[range, symbol] : match.definitions) {
        file.ranges.emplace_back(range);
        file.symbols.push_back(symbol);
      }
    } else {
      file.ranges.emplace_back();
    }
    then(file);
  }));
}

void ToolCall::send(const std::string &method, const protocol::RawJson &params,
                    std::function<void(const protocol::RawJson &)> then) {
  Expected<MethodTable::Prepared> prepared = prepareRequest(server.methods, method, params);
  if (!prepared)
    return fail(prepared.error().message);
  const auto take = [this, then = std::move(then)](const Expected<protocol::RawJson> &result) {
    if (!finishing)
      result ? then(*result) : fail(result.error().message);
  };
  dispatcher.start(
      {"", method, std::move(*prepared), take, [this](std::size_t, std::size_t) { onProgress(); }});
}

void ToolCall::diagnose(const OpenFile &file, std::function<void(std::vector<Diagnostic>)> then) {
  ask<protocol::DiagnosticsResult>(
      "irlens/diagnostics", protocol::DocumentParams{{file.uri}},
      [this, file, then = std::move(then)](protocol::DiagnosticsResult result) {
        const auto complaint = complaintIfOtherText(file.path, *file.source, result.diagnostics);
        complaint ? fail(*complaint) : then(std::move(result.diagnostics));
      });
}

void ToolCall::replyAbout(const OpenFile &file, Answer answer) {
  diagnose(file, [this, answer = std::move(answer)](const std::vector<Diagnostic> &all) mutable {
    if (const auto errors =
            std::ranges::count(all, protocol::Severity::error, &Diagnostic::severity))
      answer.head.push_back("The file has " + counted(errors, "error") + ", which check lists.");
    reply(answer);
  });
}

void ToolCall::reply(const Answer &answer) {
  if (hasChangedSinceFirstPage)
    return fail("the file has changed since the first page, so start again without offset");
  finish(pageOf(answer, page));
}

void ToolCall::fail(const std::string &message) { finish(protocol::Error{.message = message}); }

/// The dispatcher's callbacks must not destroy it, so the reply comes from the event loop.
void ToolCall::finish(Expected<std::string> text) {
  if (!finishing)
    finishing = server.loop.soon([then = onReply, text = std::move(text)] { then(text); });
}

} // namespace irlens::mcp
