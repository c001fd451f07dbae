#pragma once

#include "server/worker/Messages.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace irlens {

/// The worker's end of its socket. The process ends when the front's end closes.
class Channel {
public:
  explicit Channel(int socket) : socket(socket) {}

  bool isReadable() const {
    pollfd wanted{socket, POLLIN, 0};
    return poll(&wanted, 1, 0) > 0;
  }

  Message receive() const {
    Message message;
    receiveAll(&message.header, sizeof(message.header));
    message.body.resize(message.header.bodySize);
    receiveAll(message.body.data(), message.body.size());
    return message;
  }

  void send(Message message) const {
    std::array<iovec, 2> parts{
        {{&message.header, sizeof(message.header)}, {message.body.data(), message.body.size()}}};
    const msghdr both{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
    while (parts[0].iov_len + parts[1].iov_len > 0) {
      std::size_t sent = transferred(sendmsg(socket, &both, MSG_NOSIGNAL));
      for (iovec &part : parts) {
        const std::size_t taken = std::min(sent, part.iov_len);
        part = {static_cast<char *>(part.iov_base) + taken, part.iov_len - taken};
        sent -= taken;
      }
    }
  }

private:
  static std::size_t transferred(ssize_t result) {
    if (result == 0 || (result < 0 && errno != EINTR))
      _exit(EXIT_SUCCESS);
    return static_cast<std::size_t>(std::max<ssize_t>(result, 0));
  }

  void receiveAll(void *buffer, std::size_t size) const {
    for (std::size_t done = 0; done < size;)
      done +=
          transferred(recv(socket, static_cast<char *>(buffer) + done, size - done, MSG_WAITALL));
  }

  int socket;
};

} // namespace irlens
