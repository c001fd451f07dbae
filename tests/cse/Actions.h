#pragma once

#include "tests/editor/Requests.h"

namespace irlens::test {

/// The actions for a range, or for all of the text. The shared client gets their edits at once.
inline Json actionsOf(const Opened &file, Range range = {{0, 0}, {UINT16_MAX, 0}}) {
  return file.ask("codeAction", {{"range", range}, {"context", {{"diagnostics", Json::array()}}}});
}

inline std::string afterAction(const Opened &file, const Json &action) {
  return applied(file.text, action.at("edit").at("changes").at(file.uri));
}

/// What `irlens/fixAll` makes of a text once it has no more edits.
inline std::string afterAllFixes(std::string text, const Json &params = Json::object()) {
  while (true) {
    const Opened file(text);
    const Json edits = file.client.query("irlens/fixAll", file.uri, params).at("edits");
    if (edits.empty())
      return text;
    text = applied(text, edits);
    REQUIRE(text != file.text);
  }
}

} // namespace irlens::test
