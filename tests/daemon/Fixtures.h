#pragma once

#include "tests/support/Daemon.h"
#include "tests/support/Test.h"

#include <csignal>

namespace irlens::test {

constexpr std::string_view goodText = "func.func @f() {\n  return\n}\n";
constexpr std::string_view badText = "func.func @f() -> i32 {\n  return %x : i32\n}\n";
constexpr std::string_view diagnosticsMethod = "irlens/diagnostics";

inline Json named(const std::string &uri) { return {{"textDocument", {{"uri", uri}}}}; }
inline Json sent(std::string_view text, const std::string &uri = "untitled:sent") {
  return {{"textDocument", {{"uri", uri}, {"text", text}}}};
}

inline std::string messageOf(const Json &reply) { return reply.at("error").at("message"); }

/// `count` functions of three lines each.
inline std::string manyFunctions(int count) {
  std::string text;
  for (int index = 0; index < count; ++index)
    text += "func.func @f" + std::to_string(index) + "() {\n  return\n}\n";
  return text;
}

/// Makes a self-signed certificate, and its key at the same path with `.key` added.
inline std::string certify(const TempFolder &folder, const std::string &name,
                           const std::string &hosts) {
  std::string path = folder.path() / name;
  outputOf({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
            "-nodes", "-subj", "/CN=" + name, "-addext", "subjectAltName=" + hosts, "-out", path,
            "-keyout", path + ".key"});
  return path;
}

/// Stops the workers that a document has so far, so that requests to them last until they are
/// thawed, or replaced five seconds later.
class FrozenWorkers {
public:
  FrozenWorkers(LspClient &client, const std::string &uri) {
    for (const Json status = client.request("irlens/status");
         const Json &document : status["perDocument"])
      if (document.value("uri", "") == uri)
        document["workerPids"].get_to(pids);
    REQUIRE(!pids.empty());
    send(SIGSTOP);
  }
  void thaw() const { send(SIGCONT); }

private:
  void send(int signal) const {
    for (const pid_t pid : pids)
      kill(pid, signal);
  }
  std::vector<pid_t> pids;
};

/// A document that is open and checked, and whose checker is then frozen.
struct StuckDocument {
  explicit StuckDocument(LspClient &client)
      : uri(client.open(goodText)), workers(checked(client), uri) {}
  LspClient &checked(LspClient &client) const {
    client.diagnostics(uri);
    return client;
  }

  std::string uri;
  FrozenWorkers workers;
};

} // namespace irlens::test
