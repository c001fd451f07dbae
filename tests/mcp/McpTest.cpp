#include "tests/support/LspClient.h"
#include "tests/support/Test.h"

using namespace irlens::test;

namespace {

/// The messages that answer `lines`, in order.
std::vector<Json> repliesTo(const std::string &lines) {
  const Outcome outcome =
      runIrlens({"mcp"}, {.input = lines, .folder = sourceFolder() / "docs/examples"});
  CHECK_MESSAGE(outcome.status == 0, outcome.err);
  std::vector<Json> replies;
  for (const std::string_view line : split(outcome.out))
    replies.push_back(Json::parse(line));
  return replies;
}

Json request(const Json &id, const std::string &method, const Json &params = Json::object()) {
  return {{"jsonrpc", "2.0"}, {"id", id}, {"method", method}, {"params", params}};
}

const Json checkTour = {{"name", "check"}, {"arguments", {{"path", "tour.mlir"}}}};

} // namespace

TEST_CASE("the protocol's official client gets its answers") {
  const Path folder = sourceFolder() / "tests/mcp";
  const std::optional<std::string> node = findProgram("node");
  if (!node || !std::filesystem::exists(folder / "node_modules"))
    return sayNotInstalled("the tests with the MCP client, for want of Node.js or its packages");
  const Outcome outcome =
      run({*node, "client.test.mjs"},
          {.folder = folder,
           .environment = {{"IRLENS", irlensProgram()}, {"IRLENS_CLANG", llvmTool("clang")}}});
  CHECK_MESSAGE(outcome.status == 0, outcome.out, outcome.err);
}

TEST_CASE("a bad line gets an error, and the lines after it their answers") {
  const std::vector<Json> replies =
      repliesTo("{\n\r\n" + std::string(3'000'000, 'x') + "\n" + request(nullptr, "ping").dump() +
                "\n" + request(1, "resources/list").dump() + "\r\n" +
                request(2, "tools/call", {{"name", "fix"}}).dump() + "\n" +
                R"({"jsonrpc":"2.0","method":"notifications/other"})" + "\n" +
                request("last", "tools/call", checkTour).dump());
  std::vector<int> codes;
  codes.reserve(replies.size());
  for (const Json &reply : replies)
    codes.push_back(reply.contains("error") ? reply["error"]["code"].get<int>() : 0);
  REQUIRE(codes == std::vector{-32700, -32600, -32600, -32601, -32602, 0});
  CHECK(replies.back()["id"] == "last");
  CHECK(replies.back()["result"]["isError"] == false);
}

TEST_CASE("a version is agreed on, or refused with those that there are") {
  const auto versionFor = [](const char *wanted) {
    return repliesTo(request(1, "initialize", {{"protocolVersion", wanted}}).dump())
        .at(0)["result"]["protocolVersion"];
  };
  CHECK(versionFor("2024-11-05") == "2024-11-05");
  CHECK(versionFor("1999-01-01") == "2025-11-25");
  const Json meta = {{"io.modelcontextprotocol/protocolVersion", "2099-01-01"}};
  const Json error = repliesTo(request(1, "tools/list", {{"_meta", meta}}).dump()).at(0)["error"];
  CHECK(error["code"] == -32022);
  CHECK(error["data"] == Json{{"requested", "2099-01-01"}, {"supported", {"2026-07-28"}}});
}

TEST_CASE("a cancelled call gets no reply, even in a batch") {
  const Json cancel = {
      {"jsonrpc", "2.0"}, {"method", "notifications/cancelled"}, {"params", {{"requestId", 1}}}};
  const std::vector<Json> replies =
      repliesTo(Json::array({request(1, "tools/call", checkTour), cancel,
                             request(2, "tools/call", checkTour)})
                    .dump());
  REQUIRE(replies.size() == 1);
  REQUIRE(replies[0].size() == 1);
  CHECK(replies[0][0]["id"] == 2);
}

TEST_CASE("an error with no known id has a null there only in the revisions that allow it") {
  const auto hasId = [](const char *version) {
    return repliesTo(request(1, "initialize", {{"protocolVersion", version}}).dump() + "\n{")
        .at(1)
        .contains("id");
  };
  CHECK(hasId("2025-06-18"));
  CHECK_FALSE(hasId("2025-11-25"));
}

TEST_CASE("a whole number may be written with a point, as its schema allows") {
  const auto isRefused = [](double line) {
    const Json arguments = {{"path", "tour.mlir"}, {"line", line}};
    return repliesTo(
               request(1, "tools/call", {{"name", "explain"}, {"arguments", arguments}}).dump())
        .at(0)["result"]["isError"];
  };
  CHECK(isRefused(75.0) == false);
  CHECK(isRefused(75.5) == true);
}
