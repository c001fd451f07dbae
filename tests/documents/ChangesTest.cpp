// Many changes in one message, and changes that are refused.
#include "tests/documents/Documents.h"

#include <random>

using namespace irlens::test;

namespace {

constexpr std::string_view goodText = "func.func private @f()\n";
constexpr int contentModified = -32801;

std::string rangeText(std::size_t line, std::size_t begin, std::size_t end) {
  const auto position = [&](std::size_t column) {
    return R"({"line":)" + std::to_string(line) + R"(,"character":)" + std::to_string(column) + "}";
  };
  return R"("range":{"start":)" + position(begin) + R"(,"end":)" + position(end) + "}";
}

/// With the URI last, as Lua's tables may have it.
std::string changeMessage(const std::string &uri, const std::string &changes) {
  return R"({"jsonrpc":"2.0","params":{"contentChanges":[)" + changes +
         R"(],"textDocument":{"version":2,"uri":")" + uri +
         R"("}},"method":"textDocument/didChange"})";
}

Json named(const std::string &uri) { return {{"textDocument", {{"uri", uri}}}}; }

/// One function, with `count` lines that end in `old`, and one change to each, in the given order.
void checkReplaceAll(std::size_t count,
                     const std::function<void(std::vector<std::size_t> &)> &order) {
  const std::string line = "  // " + std::string(60, '.') + "old\n";
  std::string text = "func.func @f() {\n";
  std::vector<std::size_t> lines;
  while (lines.size() < count) {
    text += line;
    lines.push_back(lines.size() + 1);
  }
  text += "  return\n}\n";
  order(lines);
  std::string changes;
  for (const std::size_t number : lines)
    changes += "{" + rangeText(number, 65, 68) + R"(,"text":"newer"},)";
  // Half a surrogate pair, which only the slower way of reading JSON takes.
  changes += "{" + rangeText(1, 5, 6) + R"(,"text":"\ud83d"},)";
  changes += "{" + rangeText(count + 1, 2, 8) + R"(,"text":"broken"})";

  LspClient client;
  const std::string uri = client.open(text);
  REQUIRE(client.diagnostics(uri).empty());
  client.sendBody(changeMessage(uri, changes));
  const Json result = client.query("irlens/diagnostics", uri);
  CHECK(result["version"] == 2);
  REQUIRE(result["diagnostics"].size() == 1);
  CHECK(result["diagnostics"][0]["range"]["start"]["line"] == count + 1);
  CHECK(client.request("irlens/status")["perDocument"][0]["textBytes"] ==
        text.size() + (2 * count) + 2);
}

/// `refused` sends a message that loses an edit of the document.
void checkRefused(const std::string &cause,
                  const std::function<void(LspClient &, const std::string &uri)> &refused) {
  CAPTURE(cause);
  LspClient client;
  const TempFolder folder;
  const std::string uri = client.open(goodText, fileUri(folder.write("saved.mlir", goodText)));
  const std::string other = client.open(goodText);
  REQUIRE(client.diagnostics(uri).empty());
  refused(client, uri);
  client.change(uri, {}, " ");
  client.change(uri, {}, " ");
  const Json diagnostics = client.diagnostics(uri);
  REQUIRE(diagnostics.size() == 1);
  CHECK(diagnostics[0]["code"] == "notChecked");
  const std::string shown = client.notification("window/showMessage")["message"];
  CHECK(contains(shown, "saved.mlir is out of sync"));
  CHECK(contains(shown, cause));
  for (const char *method : {"irlens/diagnostics", "textDocument/documentSymbol"})
    CHECK(client.errorOf(method, named(uri))["code"] == contentModified);
  const std::string respelled = uri.substr(0, uri.size() - 1) + "%72";
  CHECK(client.errorOf("irlens/diagnostics", named(respelled))["code"] == contentModified);
  CHECK(client.query("textDocument/documentSymbol", other).size() == 1);

  client.replaceAll(uri, "func.func private @a()\nfunc.func private @b()");
  CHECK(client.diagnostics(uri).empty());
  CHECK(client.query("textDocument/documentSymbol", uri).size() == 2);
}

} // namespace

TEST_CASE("a replace-all of any size is applied") {
  checkReplaceAll(130'000, [](auto &lines) { std::ranges::reverse(lines); });
}

TEST_CASE("changes in one function do not each cost that function, in any order") {
  // At the cost of the function for each, this would outlast the client's patience.
  checkReplaceAll(95'000, [](auto &lines) { std::ranges::shuffle(lines, std::mt19937(seed())); });
}

TEST_CASE("many changes parse only the functions that they change") {
  std::string text;
  std::string changes;
  for (std::size_t index = 0; index < 200; ++index) {
    text += "func.func private @f" + std::to_string(index) + "(i8)\n";
    if (index % 5 == 0)
      changes += "{" + rangeText(index, 10, 17) + R"(,"text":"nested"},)";
  }
  changes.pop_back();
  LspClient client;
  const std::string uri = client.open(text);
  client.diagnostics(uri);
  const std::int64_t before = counter(client, "parsedUnits");
  client.sendBody("[" + changeMessage(uri, changes) + "]");
  CHECK(client.query("irlens/diagnostics", uri)["diagnostics"].empty());
  CHECK(counter(client, "parsedUnits") - before == 40);
}

TEST_CASE("after a refused change, nothing is answered until the whole text comes") {
  const auto sending = [](const std::string &changes) {
    return [changes](LspClient &client, const std::string &uri) {
      client.sendBody(changeMessage(uri, changes));
    };
  };
  const std::string good = "{" + rangeText(0, 0, 0) + R"(,"text":" "})";
  checkRefused("contentChanges.1.text is missing", sending(good + ",{" + rangeText(0, 0, 1) + "}"));
  checkRefused("ends before it starts", sending("{" + rangeText(0, 5, 1) + R"(,"text":""})"));
  checkRefused("must be an object", sending("7"));
  checkRefused("not valid JSON", sending(good + ","));
  checkRefused("nesting limit", sending(std::string(200, '[') + std::string(200, ']')));
  checkRefused("jsonrpc must be", [&](LspClient &client, const std::string &uri) {
    std::string message = changeMessage(uri, good);
    client.sendBody(message.replace(message.find("2.0"), 1, "1"));
  });
  checkRefused("Content-Length", [&](LspClient &client, const std::string &uri) {
    client.stream().write("Content-Length: many\r\n\r\n" + changeMessage(uri, good));
  });
  checkRefused("size limit", [](LspClient &client, const std::string &uri) {
    const std::string message = changeMessage(uri, R"({"text":"*"})");
    const std::string mebibyte(std::size_t{1} << 20, ' ');
    const std::size_t star = message.find('*');
    client.stream().write("Content-Length: " + std::to_string(message.size() + (1 << 30)) +
                          "\r\n\r\n" + message.substr(0, star));
    for (int count = 0; count < 1024; ++count)
      client.stream().write(mebibyte);
    client.stream().write(message.substr(star));
  });
}

TEST_CASE("a refused change that names no document puts all out of sync, until each is reopened") {
  LspClient client;
  const std::string first = client.open(goodText);
  const std::string second = client.open(goodText);
  client.notify("textDocument/didChange", {{"contentChanges", Json::array()}});
  for (const std::string &uri : {first, second}) {
    CHECK(client.errorOf("irlens/diagnostics", named(uri))["code"] == contentModified);
    client.close(uri);
    client.open(goodText, uri);
    CHECK(client.query("irlens/diagnostics", uri)["diagnostics"].empty());
  }
}

TEST_CASE("a document whose opening is refused is not answered from the disk") {
  LspClient client;
  const TempFolder folder;
  const std::string uri = fileUri(folder.write("saved.mlir", goodText));
  client.notify("textDocument/didOpen", named(uri));
  CHECK(client.errorOf("irlens/diagnostics", named(uri))["code"] == contentModified);
  client.close(uri);
  CHECK(client.query("irlens/diagnostics", uri)["diagnostics"].empty());
}
