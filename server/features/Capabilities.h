#pragma once

#include "protocol/JsonRpc.h"

namespace irlens {

/// Whether the client has the capability `textDocument.FEATURE.NAME`. One that describes no feature
/// at all, such as a script, is taken to have them all.
inline bool clientHas(const protocol::Json &capabilities, std::string_view feature,
                      std::string_view name) {
  using protocol::codec::Reader;
  const protocol::Json &features = protocol::memberAt(capabilities, {"textDocument"});
  const protocol::Json &given = protocol::memberAt(features, {feature, name});
  const protocol::Expected<bool> flag = protocol::decode<bool>(given);
  return flag ? *flag : Reader::isNull(features) || !Reader::isNull(given);
}

} // namespace irlens
