// The manual and every transport against the method table.
#include "server/features/Features.h"
#include "tests/support/Daemon.h"
#include "tests/support/Manual.h"
#include "tests/support/Test.h"

#include <set>

namespace irlens::test {
namespace {

std::vector<std::string> publicMethods() {
  std::vector<std::string> names;
  for (const MethodTable table = makeMethodTable(); const auto &[name, method] : table.methods)
    if (method.prepare)
      names.push_back(name);
  return names;
}

TEST_CASE("a method needs the sandbox exactly when it may run a client's passes") {
  const MethodTable table = makeMethodTable();
  const auto needsSandbox = [&](const char *name, Json params,
                                const protocol::Settings &settings = {}) {
    params["textDocument"] = {{"uri", "file:///a.mlir"}};
    params["position"] = {{"line", 0}, {"character", 0}};
    return table.methods.at(name).needsSandbox(settings, params.dump());
  };
  const Json none = Json::object();
  for (const char *name : {"irlens/runPipeline", "irlens/pipelineStep", "irlens/traceOp"})
    CHECK(needsSandbox(name, none));
  for (const char *name : {"irlens/callGraph", "irlens/inlineHistory", "irlens/afterInlining"}) {
    CHECK(needsSandbox(name, {{"options", {{"defaultPipeline", "cse"}}}}));
    CHECK(!needsSandbox(name, {{"options", {{"threshold", 1}}}}));
  }
  CHECK(!needsSandbox("irlens/findings", none));
  CHECK(
      needsSandbox("irlens/findings", none, {protocol::InlinerOptions{.defaultPipeline = "cse"}}));
}

/// Objects in `shown` may leave members out.
bool matches(const Json &shown, const Json &actual) {
  if (shown.is_array())
    return actual.is_array() && std::ranges::equal(shown, actual, matches);
  if (!shown.is_object())
    return shown == actual;
  for (const auto &member : shown.items())
    if (!actual.contains(member.key()) || !matches(member.value(), actual[member.key()]))
      return false;
  return true;
}

TEST_CASE("the reference lists every method of irlens's own, and no other") {
  std::set<std::string> listed;
  const std::string page = readFile(sourceFolder() / "docs/protocol.md");
  for (const std::string_view line : split(page))
    if (line.starts_with("| `irlens/"))
      listed.emplace(split(line, '`').at(1));
  CHECK(listed.erase("irlens/status") == 1);
  for (const std::string &name : publicMethods())
    CHECK_MESSAGE(listed.erase(name) == (name.starts_with("irlens/") ? 1 : 0), name);
  CHECK(std::vector(listed.begin(), listed.end()) == std::vector<std::string>());
}

TEST_CASE("the reference's examples hold") {
  const std::vector<std::string> blocks = blocksOf("docs/protocol.md", "jsonrpc");
  REQUIRE(!blocks.empty());
  for (const std::string &block : blocks) {
    const std::size_t arrow = block.find("\n<-- ");
    const Json reply = Daemon().post(Json::parse(block.substr(4, arrow - 4)));
    CHECK_MESSAGE(matches(Json::parse(block.substr(arrow + 5)), reply), block, reply.dump());
  }
}

TEST_CASE("every method gives the same reply over each transport") {
  const Daemon daemon;
  // As a lit test, it gives the methods for those something to answer.
  const std::string kernel = readFile(sourceFolder() / "docs/examples/kernel.mlir") +
                             "// RUN: mlir-opt %s --cse | FileCheck %s\n";
  const std::string uri = fileUri(daemon.root.write("kernel.mlir", kernel));
  const protocol::Range range{{1, 3}, {3, 0}};
  const Json params = {{"textDocument", {{"uri", uri}}},
                       {"uri", uri},
                       {"position", range.start},
                       {"range", range},
                       {"newName", "w"},
                       {"query", ""},
                       {"context", {{"diagnostics", Json::array()}, {"includeDeclaration", true}}},
                       {"pipeline", "builtin.module(cse)"}};
  LspClient stdio;
  LspClient local = daemon.connect();
  LspClient tcp = daemon.connect(daemon.tcp);
  // Times differ from one run to the next.
  const auto steady = [](const Json &reply) {
    Json flat = reply.flatten();
    for (Json &value : flat)
      value = value.is_number_float() ? Json() : value;
    flat.erase("/id");
    return flat;
  };
  for (const std::string &method : publicMethods()) {
    CAPTURE(method);
    const Json expected = daemon.post(requestOf(method, params));
    // Those that take the result of another method cannot be asked with these params.
    if (expected.contains("error"))
      CHECK_MESSAGE(expected["error"]["code"] == -32602, expected.dump());
    for (LspClient *client : {&stdio, &local, &tcp})
      CHECK(steady(client->reply(client->send(method, params))) == steady(expected));
  }
}

} // namespace
} // namespace irlens::test
