#include "server/platform/Socket.h"

#include <algorithm>
#include <cerrno>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace irlens::platform {

static_assert(longestSocketPath == sizeof(sockaddr_un::sun_path) - 1);

ErrorOr<std::array<Descriptor, 2>> makeSocketPair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return lastError();
  return std::array{Descriptor(ends[0]), Descriptor(ends[1])};
}

bool isReadable(int socket) {
  pollfd wanted{socket, POLLIN, 0};
  return poll(&wanted, 1, 0) > 0;
}

bool receiveAll(int socket, std::span<std::byte> buffer) {
  while (!buffer.empty()) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(recv(socket, buffer.data(), buffer.size(), MSG_WAITALL));
    if (count <= 0)
      return false;
    buffer = buffer.subspan(count);
  }
  return true;
}

bool sendAll(int socket, std::span<std::byte> first, std::span<std::byte> second) {
  while (!first.empty() || !second.empty()) {
    std::array<iovec, 2> parts{{{first.data(), first.size()}, {second.data(), second.size()}}};
    const msghdr both{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
    const ssize_t count = TEMP_FAILURE_RETRY(sendmsg(socket, &both, MSG_NOSIGNAL));
    if (count <= 0)
      return false;
    const std::size_t ofFirst = std::min<std::size_t>(count, first.size());
    first = first.subspan(ofFirst);
    second = second.subspan(count - ofFirst);
  }
  return true;
}

} // namespace irlens::platform
