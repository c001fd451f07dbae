#include "server/front/Editor.h"

#include "protocol/Diagnostics.h"
#include "server/text/Difference.h"

namespace irlens {

using protocol::Expected;
using protocol::Json;
using protocol::RawJson;

/// The pause in typing after which hints, lenses and tokens are refreshed.
static constexpr std::chrono::milliseconds typingPause{300};
static constexpr std::string_view publishMethod = "textDocument/publishDiagnostics";

/// The key for cancelling a check. No request has such a key, since theirs are JSON.
static std::string checkKey(const std::string &uri) { return "check " + uri; }

static std::string fileNameOf(const std::string &uri) {
  const std::string path = pathOfUri(uri).value_or(uri);
  return path.substr(path.rfind('/') + 1);
}

void Editor::open(const std::string &uri, text::Source source, std::int64_t version) {
  abandonCheck(uri);
  dispatcher.outOfSync.erase(dispatcher.asOpened(uri));
  dispatcher.opened.erase(uri);
  if (const std::optional<protocol::Error> refusal = server.shared.admit()) {
    loseDocument(uri, refusal->message, version);
    return;
  }
  dispatcher.opened[uri] =
      server.makeStoredDocument(uri, Origin::opened, std::move(source), version);
  check(uri);
}

text::Combiner Editor::change(protocol::DidChangeParams params) {
  const auto &[uri, givenVersion] = params.textDocument;
  std::vector<protocol::ContentChange> &changes = params.contentChanges;
  const auto found = dispatcher.opened.find(uri);
  if (found == dispatcher.opened.end()) {
    if (std::ranges::any_of(changes, [](const auto &change) { return !change.range; }) &&
        dispatcher.outOfSync.contains(uri))
      return text::makeCombiner(text::Source(""), std::move(changes), dispatcher.encoding);
    loseDocument(uri, "it was changed without being opened", givenVersion);
    return nullptr;
  }
  Document &document = found->second->document;
  const text::Source &source = document.source();
  // A few small changes are applied one by one. Combining them would cost all the text between
  // them, on each keystroke.
  const auto isSmall = [](const protocol::ContentChange &change) {
    return change.range && change.text.size() <= largestEdit / text::maxHunks;
  };
  if (changes.size() > text::maxHunks || !std::ranges::all_of(changes, isSmall))
    return text::makeCombiner(source, std::move(changes), dispatcher.encoding);
  const std::int64_t version = givenVersion.value_or(document.version());
  const ClientContext client{.encoding = dispatcher.encoding};
  for (const protocol::ContentChange &change : changes)
    document.edit(View{source, version, client}.span(*change.range), change.text, version);
  if (changes.empty())
    document.edit({}, version);
  noteEdit(uri);
  return nullptr;
}

std::optional<std::string> Editor::apply(const protocol::ChangedDocument &changed,
                                         text::Edit edit) {
  const auto found = dispatcher.opened.find(changed.uri);
  if (found == dispatcher.opened.end())
    return std::move(edit.text);
  Document &document = found->second->document;
  const text::Source &source = document.source();
  const std::vector<text::Hunk> hunks = text::difference(source, edit.span, edit.text);
  if (text::replacementBytes(hunks) > largestEdit)
    return source.text({0, edit.span.begin}).append(edit.text) +
           source.text({edit.span.end, source.size()});
  document.edit(hunks, changed.version.value_or(document.version()));
  noteEdit(changed.uri);
  return std::nullopt;
}

void Editor::noteEdit(const std::string &uri) {
  edited = true;
  nextRefresh.reset();
  check(uri);
}

void Editor::lose(const protocol::LostText &lost, const std::string &cause,
                  std::optional<std::int64_t> version) {
  if (lost.uri) {
    loseDocument(dispatcher.asOpened(*lost.uri), cause, version);
    return;
  }
  if (dispatcher.opened.empty())
    peer.showError("the text of a document was not taken: " + cause);
  while (!dispatcher.opened.empty())
    loseDocument(std::string(dispatcher.opened.begin()->first), cause, std::nullopt);
}

void Editor::loseDocument(const std::string &uri, const std::string &cause,
                          std::optional<std::int64_t> version) {
  abandonCheck(uri);
  const auto was = dispatcher.opened.extract(uri);
  const auto [entry, isNew] = dispatcher.outOfSync.try_emplace(
      uri, protocol::Error{protocol::ErrorCode::contentModified,
                           fileNameOf(uri) + " is out of sync, as its text was not taken (" +
                               cause + "); close it and open it again"});
  if (isNew)
    peer.showError(entry->second.message);
  publishNotChecked(uri, version.value_or(was ? was.mapped()->document.version() : 0),
                    entry->second);
  // A client must not be able to grow this without limit.
  if (!was && isNew && dispatcher.outOfSync.size() > server.limits.documents)
    dispatcher.outOfSync.erase(entry);
}

void Editor::close(const std::string &uri) {
  abandonCheck(uri);
  const auto closed = dispatcher.opened.extract(uri);
  if (dispatcher.outOfSync.erase(uri) != 0 || closed)
    peer.notify(publishMethod, protocol::encode(protocol::DiagnosticsResult{
                                   uri, closed ? closed.mapped()->document.version() : 0, {}}));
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
  if (result)
    peer.notify(publishMethod, *result);
  else
    publishNotChecked(uri, dispatcher.opened[uri]->document.version(), result.error());
  if (edited)
    nextRefresh = server.loop.after(typingPause, [this] { refresh(); });
  onChecked();
}

void Editor::publishNotChecked(const std::string &uri, std::int64_t version,
                               const protocol::Error &why) {
  const bool wasWanted = why.code == protocol::ErrorCode::requestCancelled;
  const protocol::Diagnostic failure{.severity = wasWanted ? protocol::Severity::information
                                                           : protocol::Severity::error,
                                     .code = "notChecked",
                                     .message = "the text was not checked: " + why.message};
  peer.notify(publishMethod,
              protocol::encode(protocol::DiagnosticsResult{uri, version, {failure}}));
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
