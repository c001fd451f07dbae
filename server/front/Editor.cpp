#include "server/front/Editor.h"

#include "protocol/Diagnostics.h"
#include "server/front/Log.h"
#include "server/text/Difference.h"

namespace irlens {

using protocol::Expected;
using protocol::Json;
using protocol::RawJson;

/// The pause in typing after which hints, lenses and tokens are refreshed.
static constexpr std::chrono::milliseconds typingPause{300};
static constexpr std::string_view publishMethod = "textDocument/publishDiagnostics";

/// Unlike the key of any request, which is JSON.
static std::string checkKey(const std::string &uri) { return "check " + uri; }

static std::string fileNameOf(const std::string &uri) {
  const std::string path = pathOfUri(uri).value_or(uri);
  return path.substr(path.rfind('/') + 1);
}

void Editor::open(const std::string &uri, text::Source source, std::int64_t version) {
  abandonCheck(uri);
  dispatcher.opened.erase(uri);
  if (const std::optional<protocol::Error> refusal = server.shared.admit()) {
    peer.showError("cannot open " + uri + ": " + refusal->message);
    return;
  }
  dispatcher.opened[uri] = server.makeResident(uri, Origin::opened, std::move(source), version);
  check(uri);
}

void Editor::change(const protocol::DidChangeParams &params) {
  const std::string &uri = params.textDocument.uri;
  const auto found = dispatcher.opened.find(uri);
  if (found == dispatcher.opened.end()) {
    log(LogLevel::error, "ignoring a change to a document that is not open:", uri);
    return;
  }
  Document &document = found->second->document;
  const std::int64_t version = params.textDocument.version.value_or(document.version());
  for (const protocol::ContentChange &change : params.contentChanges) {
    if (change.range)
      document.edit(spanOf(document, *change.range), change.text, version);
    else
      document.replaceText(change.text, version);
  }
  if (params.contentChanges.empty())
    document.edit({}, "", version);
  edited = true;
  nextRefresh.reset();
  check(uri);
}

text::Span Editor::spanOf(const Document &document, protocol::Range range) const {
  return View{document.source(), document.version(), {.encoding = dispatcher.encoding}}.span(range);
}

std::optional<std::string>
Editor::textAfterHugeChange(const protocol::DidChangeParams &params) const {
  if (params.contentChanges.size() != 1 || params.contentChanges[0].text.size() <= largestEdit)
    return std::nullopt;
  const auto found = dispatcher.opened.find(params.textDocument.uri);
  if (found == dispatcher.opened.end())
    return std::nullopt;
  const auto &[range, text] = params.contentChanges[0];
  const text::Source &source = found->second->document.source();
  if (!range && text::replacementBytes(text::difference(source, text)) <= largestEdit)
    return std::nullopt;
  const text::Span replaced =
      range ? spanOf(found->second->document, *range) : text::Span{0, source.size()};
  return source.text({0, replaced.begin}).append(text) + source.text({replaced.end, source.size()});
}

void Editor::close(const std::string &uri) {
  abandonCheck(uri);
  if (const auto closed = dispatcher.opened.extract(uri))
    peer.notify(publishMethod, protocol::encode(protocol::DiagnosticsResult{
                                   uri, closed.mapped()->document.version(), {}}));
}

void Editor::check(const std::string &uri) {
  if (!peer.canBeTold())
    return;
  const auto [entry, isNew] = checks.try_emplace(uri);
  if (!isNew) {
    entry->second.outdated = true;
    return;
  }
  entry->second.progress =
      board.start("Checking " + fileNameOf(uri), [this, uri] { cancelCheck(uri); });
  askDiagnostics(uri);
}

void Editor::askDiagnostics(const std::string &uri) {
  const std::string method = "irlens/diagnostics";
  Expected<MethodTable::Prepared> prepared =
      prepareRequest(server.methods, method, protocol::encode(protocol::DocumentParams{{uri}}));
  if (!prepared) {
    publish(uri, prepared.error());
    return;
  }
  dispatcher.start({checkKey(uri), method, std::move(*prepared),
                    [this, uri](const Expected<RawJson> &result) { publish(uri, result); },
                    [progress = checks[uri].progress](std::size_t done, std::size_t total) {
                      progress->report(done, total);
                    }});
}

void Editor::publish(const std::string &uri, const Expected<RawJson> &result) {
  const auto found = checks.find(uri);
  if (found == checks.end())
    return;
  if (std::exchange(found->second.outdated, false)) {
    askDiagnostics(uri);
    return;
  }
  found->second.progress->end();
  checks.erase(found);
  if (result) {
    peer.notify(publishMethod, *result);
  } else {
    const bool wasWanted = result.error().code == protocol::ErrorCode::requestCancelled;
    const protocol::Diagnostic failure{
        .severity = wasWanted ? protocol::Severity::information : protocol::Severity::error,
        .code = "notChecked",
        .message = "the text was not checked: " + result.error().message};
    peer.notify(publishMethod, protocol::encode(protocol::DiagnosticsResult{
                                   uri, dispatcher.opened[uri]->document.version(), {failure}}));
  }
  if (edited)
    nextRefresh = server.loop.after(typingPause, [this] { refresh(); });
  onChecked();
}

void Editor::abandonCheck(const std::string &uri) {
  if (const auto check = checks.extract(uri)) {
    check.mapped().progress->end();
    dispatcher.cancel(checkKey(uri), {protocol::ErrorCode::requestCancelled, ""});
  }
}

/// The errors of an earlier version must not stand, so the client is told that there was no check.
void Editor::cancelCheck(const std::string &uri) {
  checks.at(uri).outdated = false;
  dispatcher.cancel(checkKey(uri), {protocol::ErrorCode::requestCancelled,
                                    "the check was cancelled; the next edit starts another"});
}

void Editor::stop() {
  while (!checks.empty())
    abandonCheck(std::string(checks.begin()->first));
  nextRefresh.reset();
}

void Editor::refresh() {
  edited = false;
  for (const std::string &method : dispatcher.abilities.refreshes)
    peer.request(method, {});
}

bool Editor::applySettings(const Json &given) {
  using protocol::codec::Reader;
  const Json *section = Reader::member(given, "irlens");
  protocol::codec::forEachMember<protocol::Settings>([&](auto member) {
    if (section == nullptr && Reader::member(given, member.name) != nullptr)
      section = &given;
  });
  if (section == nullptr || Reader::isNull(*section))
    return false;
  Expected<protocol::Settings> settings = protocol::decode<protocol::Settings>(*section);
  if (!settings) {
    const std::string &problem = settings.error().message;
    peer.showError("the settings were not taken: irlens" +
                   problem.substr(problem.find_first_of(". ")));
    return true;
  }
  const bool changed =
      protocol::encode(*settings).text != protocol::encode(dispatcher.settings).text;
  dispatcher.settings = std::move(*settings);
  if (changed && !dispatcher.opened.empty())
    refresh();
  return true;
}

void Editor::changeSettings(const Json &given) {
  if (!applySettings(given))
    pullSettings();
}

void Editor::followSettings() {
  if (dispatcher.abilities.servesSettings && dispatcher.abilities.registersSettings)
    peer.request(
        "client/registerCapability",
        {R"({"registrations":[{"id":"settings","method":"workspace/didChangeConfiguration"}]})"});
  pullSettings();
}

void Editor::pullSettings() {
  if (!dispatcher.abilities.servesSettings)
    return;
  peer.request("workspace/configuration", {R"({"items":[{"section":"irlens"}]})"},
               [this](const Json &sections) {
                 protocol::codec::Reader().elements(
                     sections, [this](const Json &section) { return applySettings(section); });
               });
}

} // namespace irlens
