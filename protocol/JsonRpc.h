/// The messages of JSON-RPC 2.0.
#pragma once

#include "protocol/LostText.h"
#include "protocol/Sync.h"

#include <memory>

namespace irlens::protocol {

struct PacketLimits {
  std::size_t depth = 128;
  /// A value costs far more in a tree than in text, so the size limit alone would not bound memory.
  /// The changes of a `didChange` do not count, as they are not kept in the tree.
  std::size_t values = 1'000'000;
  std::size_t batchSize = SIZE_MAX;
};

struct Message {
  enum class Kind : std::uint8_t { request, notification, response, invalid };
  Kind kind = Kind::invalid;
  RawJson id;
  std::string method;
  /// The params, or the result of a response; JSON's `null` if there are none. Always set.
  std::shared_ptr<const Json> payload;
  /// Why it is invalid, or the error in a response.
  std::optional<Error> error;
  /// Set if it is invalid, and seems to have been a `didOpen` or a `didChange`.
  std::optional<LostText> lost;
  /// The `contentChanges` of its params, which leave an empty array in `payload`.
  Expected<std::vector<ContentChange>> changes;
};

/// One message or a batch. Text that is neither gives one invalid message.
struct Packet {
  std::vector<Message> messages;
  bool isBatch = false;
};
Packet parsePacket(std::string_view text, const PacketLimits &limits = {});

/// The params of a `didChange`. Moves the changes out of the message.
Expected<DidChangeParams> takeChange(Message &message);

std::string responseText(const RawJson &id, const Expected<RawJson> &result);
std::string requestText(const RawJson &id, std::string_view method, const RawJson &params);
std::string notificationText(std::string_view method, const RawJson &params);
/// Valid JSON text, laid out for people.
std::string indented(std::string_view json);

/// The value at the end of a path of member names; JSON's `null` if there is none.
const Json &memberAt(const Json &json, std::initializer_list<std::string_view> path);
const Json &emptyObject();

/// Nothing if the value at that path is not a `T`.
template <typename T>
std::optional<T> valueAt(const Json &json, std::initializer_list<std::string_view> path) {
  Expected<T> value = decode<T>(memberAt(json, path));
  return value ? std::optional(std::move(*value)) : std::nullopt;
}

/// Any value, such as an id or a token, as JSON text.
inline RawJson textAt(const Json &json, std::initializer_list<std::string_view> path) {
  return *decode<RawJson>(memberAt(json, path));
}

} // namespace irlens::protocol
