#pragma once

#include "tests/support/LspClient.h"
#include "tests/support/Test.h"

namespace irlens::test {

/// A marked text that is open for as long as this lives.
struct Opened : Marked {
  explicit Opened(std::string_view marked, std::string name = {},
                  LspClient &client = sharedClient())
      : Marked(marked), client(client), uri(client.open(text, std::move(name))) {}
  Opened(const Opened &) = delete;
  Opened &operator=(const Opened &) = delete;
  ~Opened() { client.close(uri); }

  /// Both take the method without `textDocument/`.
  Json ask(const std::string &method, Json params = Json::object()) const {
    return client.query("textDocument/" + method, uri, std::move(params));
  }
  Json at(const std::string &method, Position position, Json params = Json::object()) const {
    return client.at("textDocument/" + method, uri, position, std::move(params));
  }

  LspClient &client;
  std::string uri;
};

/// One member of each element of an array.
template <typename T>
std::vector<T> each(const Json &array, const char *member) {
  std::vector<T> values;
  for (const Json &element : array)
    values.push_back(element.at(member).get<T>());
  return values;
}

/// `edits` are in text order.
inline std::string applied(std::string text, const Json &edits) {
  for (auto edit = edits.rbegin(); edit != edits.rend(); ++edit) {
    const Range range = edit->at("range");
    const std::size_t begin = offsetAt(text, range.start);
    text.replace(begin, offsetAt(text, range.end) - begin, edit->at("newText").get<std::string>());
  }
  return text;
}

} // namespace irlens::test
