// The C++ workload: thousands of small template instances, with exceptions.
#include <nlohmann/json.hpp>

#include <regex>
#include <string>

std::string redact(const std::string &text, const std::string &pattern) {
  nlohmann::json document = nlohmann::json::parse(text);
  const std::regex secret(pattern);
  for (const auto &[key, value] : document.items())
    if (std::regex_search(key, secret))
      value = "redacted";
  return document.dump(2);
}

std::vector<std::uint8_t> repack(const std::vector<std::uint8_t> &cbor) {
  return nlohmann::json::to_msgpack(nlohmann::json::from_cbor(cbor));
}

std::string applyPatch(const nlohmann::json &document, const nlohmann::json &patch) {
  return std::regex_replace(document.patch(patch).dump(), std::regex("\\s+"), " ");
}

std::vector<std::uint8_t> changes(const nlohmann::json &before, const nlohmann::json &after) {
  return nlohmann::json::to_bson({{"changes", nlohmann::json::diff(before, after).flatten()}});
}

std::vector<std::uint8_t> compact(const nlohmann::json &flat) {
  return nlohmann::json::to_ubjson(flat.unflatten());
}
