#pragma once

#include "server/ipc/WorkerMessage.h"
#include "server/platform/Socket.h"

#include <cstdlib>

namespace irlens {

/// The worker's end of its socket. The process ends when the front's end closes.
class Channel {
public:
  explicit Channel(int socket) : socket(socket) {}

  bool isReadable() const { return platform::isReadable(socket); }

  WorkerMessage receive() const {
    WorkerMessage message;
    exitUnless(platform::receiveAll(socket, bytesOf(message.header)));
    message.body.resize(message.header.bodySize);
    exitUnless(platform::receiveAll(socket, bytesOf(message.body)));
    return message;
  }

  void send(WorkerMessage message) const {
    exitUnless(platform::sendAll(socket, bytesOf(message.header), bytesOf(message.body)));
  }

private:
  static std::span<std::byte> bytesOf(WorkerMessage::Header &header) {
    return std::as_writable_bytes(std::span(&header, 1));
  }
  static std::span<std::byte> bytesOf(std::string &body) {
    return std::as_writable_bytes(std::span(body));
  }
  static void exitUnless(bool isConnected) {
    if (!isConnected)
      std::_Exit(EXIT_SUCCESS);
  }

  int socket;
};

} // namespace irlens
