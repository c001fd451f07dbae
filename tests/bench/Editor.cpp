#include "tests/bench/Editor.h"

#include <algorithm>

namespace irlens::bench {
namespace {

bool isError(const Json &diagnostic) { return diagnostic.value("severity", 1) == 1; }

} // namespace

Editor::Editor(const Workload &workload, Server server)
    : text(workload.text()),
      client({.command =
                  server == Server::irlens ? workload.irlens({"lsp"}) : workload.upstreamServer()}),
      uri("file:///bench/" + workload.name + ".mlir") {}

Editor &Editor::open() {
  client.open(text.text(), uri);
  changedAt = client.sentAt();
  return *this;
}

void Editor::send(const Edit &edit) {
  constexpr int incremental = 2;
  const Json &sync = client.initializeResult().at("capabilities").at("textDocumentSync");
  if ((sync.is_object() ? sync.at("change") : sync) == incremental)
    client.change(uri, edit.range, edit.text);
  else
    client.replaceAll(uri, text.text());
  changedAt = client.sentAt();
  editedLine = edit.range.start.line;
  expectsError = edit.leavesError;
}

Editor &Editor::press(int unsent) {
  for (; unsent > 0; --unsent)
    text.nextKey();
  send(text.nextKey());
  return *this;
}

Editor &Editor::edit() {
  send(text.next());
  return *this;
}

double Editor::untilDiagnostics() {
  const Json diagnostics = client.diagnostics(uri);
  if (expectsError == !std::ranges::any_of(diagnostics, isError))
    throw std::runtime_error(*expectsError ? "no error in broken IR"
                                           : "an error in valid IR: " + diagnostics.dump());
  return elapsed();
}

double Editor::untilAnswer(std::string_view method, Json params) {
  if (client.query(method, uri, std::move(params)).is_null())
    throw std::runtime_error(std::string(method) + " gave no answer");
  return elapsed();
}

double Editor::timeOf(std::string_view method, Json params) {
  client.query(method, uri, std::move(params));
  return millisecondsBetween(client.sentAt(), client.receivedAt());
}

void Editor::checkThatItSeesErrors() {
  send(text.breakAnOp());
  if (!std::ranges::any_of(client.diagnostics(uri), [&](const Json &diagnostic) {
        return isError(diagnostic) && diagnostic["range"]["start"]["line"] == editedLine;
      }))
    throw std::runtime_error("no error on the broken line " + std::to_string(editedLine + 1));
}

const Upstream &upstreamOn(const Workload &workload) {
  static std::map<std::string, Upstream> known;
  if (!known.contains(workload.name)) {
    const double open =
        medianOfFew([&] { return Editor(workload, Server::upstream).open().untilDiagnostics(); });
    Editor editor(workload, Server::upstream);
    editor.open().untilDiagnostics();
    const Samples edits(9, std::chrono::seconds(4),
                        [&] { return editor.edit().untilDiagnostics(); });
    const double memory = editor.memory();
    // Its time depends on how far it parses before an error, so its few keys are spread out.
    const Samples keys(9, std::chrono::seconds(4),
                       [&] { return editor.press(/*unsent=*/36).untilDiagnostics(); });
    while (editor.text.isMidway())
      editor.text.nextKey();
    editor.checkThatItSeesErrors();
    known[workload.name] = {
        .open = open, .edit = edits.median(), .key = keys.median(), .memory = memory};
  }
  return known[workload.name];
}

} // namespace irlens::bench
