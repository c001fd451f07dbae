#pragma once

#include "tests/support/LspClient.h"
#include "tests/support/Test.h"

namespace irlens::test {

inline std::string toyPlugin() { return buildFolder() / "lib/toy.so"; }

inline CommandLine toyArguments() {
  return {"--load-dialect-plugin", toyPlugin(), "--load-pass-plugin=" + toyPlugin()};
}

inline std::string script(const TempFolder &folder, const std::string &body,
                          const std::string &name = "my opt") {
  const std::string path = folder.write(name, "#!/bin/sh\n" + body + '\n');
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  return path;
}

/// One member of each object in an array.
inline Json column(const Json &objects, const std::string &key) {
  Json values = Json::array();
  for (const Json &object : objects)
    values.push_back(object.value(key, Json()));
  return values;
}

inline std::string messageOf(const Json &object) { return object.at("message"); }

inline Json runPipeline(LspClient &client, const std::string &uri, const std::string &pipeline,
                        Json params = Json::object()) {
  params["pipeline"] = pipeline;
  return client.query("irlens/runPipeline", uri, params);
}

/// The message of the error that a request on a document ends in.
inline std::string refusal(LspClient &client, std::string_view method, const std::string &uri,
                           Json params = Json::object()) {
  params["textDocument"] = {{"uri", uri}};
  return messageOf(client.errorOf(method, params));
}

inline Outcome runMlirOptOn(const std::string &pipeline, const std::string &text) {
  return runMlirOpt(
      {"--split-input-file", "--allow-unregistered-dialect", "--pass-pipeline=" + pipeline}, text);
}

inline std::string mlirOptOutput(const std::string &pipeline, const std::string &text) {
  return runMlirOptOn(pipeline, text).out;
}

} // namespace irlens::test
