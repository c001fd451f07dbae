#pragma once

#include "tests/documents/Documents.h"

namespace irlens::test {

/// An open document, and its text as the editor has it.
class Buffer {
public:
  Buffer(LspClient &client, std::string initial)
      : text(std::move(initial)), uri(client.open(text)), client(client) {
    client.diagnostics(uri);
  }

  void replace(std::size_t offset, std::size_t size, const std::string &replacement) {
    client.change(uri, {positionAt(text, offset), positionAt(text, offset + size)}, replacement);
    text.replace(offset, size, replacement);
  }

  struct Cost {
    std::int64_t parsed;
    std::int64_t verified;
    bool operator==(const Cost &) const = default;
    friend std::ostream &operator<<(std::ostream &out, Cost cost) {
      return out << cost.parsed << " parsed, " << cost.verified << " verified";
    }
  };
  /// Replaces the first `old`, and waits for the diagnostics.
  Cost edit(const std::string &old, const std::string &replacement) {
    const Cost before{counter(client, "parsedUnits"), verified()};
    replace(text.find(old), old.size(), replacement);
    client.diagnostics(uri);
    return {counter(client, "parsedUnits") - before.parsed, verified() - before.verified};
  }

  std::string text;
  std::string uri;

private:
  std::int64_t verified() {
    return client.request("irlens/status")["perDocument"][0]["verifiedUnits"];
  }
  LspClient &client;
};

/// Without what tells one document from another.
inline std::string comparable(Json answer, const std::string &uri) {
  if (answer.is_object())
    answer.erase("version");
  std::string text = answer.dump(1);
  for (std::size_t at = text.find(uri); at != std::string::npos; at = text.find(uri))
    text.erase(at, uri.size());
  return text;
}

/// Opens the buffer's text afresh, requires the same diagnostics, and gives the new URI.
inline std::string openAndCompare(LspClient &client, const Buffer &buffer, bool asksMlir) {
  std::string fresh = client.open(buffer.text);
  const Json diagnostics = client.diagnostics(buffer.uri);
  REQUIRE(comparable(diagnostics, buffer.uri) == comparable(client.diagnostics(fresh), fresh));
  if (const auto rejected = isRejected(diagnostics); rejected && asksMlir)
    REQUIRE(*rejected == mlirRejects(buffer.text));
  return fresh;
}

} // namespace irlens::test
