#pragma once

#include "protocol/Error.h"

#include <cstdint>

namespace irlens {

/// Where a daemon listens.
struct Address {
  /// `unix:PATH`, or `tcp://`, `tls://`, `http://` or `https://` and then `HOST:PORT`.
  static protocol::Expected<Address> parse(const std::string &text);
  /// The socket in the user's private folder.
  static protocol::Expected<Address> byDefault();

  std::string text() const;
  std::string hostAndPort() const;

  enum class Kind : std::uint8_t { local, tcp, http };
  Kind kind = Kind::local;
  bool tls = false;
  /// Of a local socket.
  std::string path;
  /// An IPv6 address has no brackets here.
  std::string host;
  std::uint16_t port = 0;
};

/// A path in a folder that only this user can enter, which is made if need be.
protocol::Expected<std::string> privatePath(const std::string &name);

} // namespace irlens
