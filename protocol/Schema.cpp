#include "protocol/Schema.h"

namespace irlens::protocol {

std::optional<Error> findUnknownMember(const Json &json, const Schema &schema) {
  constexpr std::size_t longestName = 100;
  std::optional<Error> error;
  if (!schema.properties)
    return error;
  codec::Reader().entries(json, [&](const std::string &name, const Json &value) {
    if (const auto found = schema.properties->find(name); found != schema.properties->end()) {
      error = findUnknownMember(value, *decodeText<Schema>(found->second.text));
      return !error;
    }
    error = {ErrorCode::invalidParams, "'" + name.substr(0, longestName) + "' is none of:"};
    for (const auto &[known, field] : *schema.properties)
      error->message += ' ' + known;
    return false;
  });
  return error;
}

} // namespace irlens::protocol
