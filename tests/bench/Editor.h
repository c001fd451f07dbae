#pragma once

#include "tests/bench/Measure.h"
#include "tests/bench/RandomEdits.h"
#include "tests/bench/Workloads.h"
#include "tests/support/LspClient.h"

namespace irlens::bench {

enum class Server { irlens, upstream };

/// A new server with one workload, driven as an editor would drive it. Times are in milliseconds,
/// and run from the first byte of the last `open` or `edit` to the last byte of what was awaited.
class Editor {
public:
  Editor(const Workload &workload, Server server);

  Editor &open();
  /// Sends the next random edit, in the form of sync that the server advertises.
  Editor &edit();
  /// Sends the next key, after `unsent` keys that only a server which takes whole texts can miss.
  Editor &press(int unsent = 0);
  /// Throws unless they hold an error just when the edit leaves one.
  double untilDiagnostics();
  /// Throws if the result is null.
  double untilAnswer(std::string_view method, Json params = Json::object());
  double untilHover() {
    return untilAnswer("textDocument/hover", {{"position", text.cursor().onName}});
  }
  /// The time of one request by itself.
  double timeOf(std::string_view method, Json params = Json::object());
  /// Throws unless a broken op gets an error, which shows that the server is following the edits.
  void checkThatItSeesErrors();

  /// The lines around the last edit.
  protocol::Range view() const { return text.viewAround(editedLine); }
  protocol::Range editedRange() const { return {{editedLine, 0}, {editedLine + 1, 0}}; }
  double memory() { return memoryOf(client.process()); }

  RandomEdits text;
  /// Just before the server was started.
  const Clock::time_point launched = Clock::now();
  LspClient client;
  const std::string uri;

private:
  void send(const Edit &edit);
  double elapsed() const { return millisecondsBetween(changedAt, client.receivedAt()); }

  Clock::time_point changedAt;
  std::uint32_t editedLine = 0;
  std::optional<bool> expectsError = false;
};

/// What upstream's server does with a workload. Measured once, when first asked for.
struct Upstream {
  double open;
  double edit;
  double key;
  double memory;
};
const Upstream &upstreamOn(const Workload &workload);

} // namespace irlens::bench
