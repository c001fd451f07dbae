#include "tests/support/Stream.h"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <memory>
#include <system_error>

namespace irlens::test {
namespace {

Descriptor connectTo(const sockaddr *address, socklen_t size) {
  Descriptor socket(::socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket");
  if (::connect(socket.get(), address, size) != 0)
    throw std::system_error(errno, std::generic_category(), "connect");
  return socket;
}

Descriptor connectLocal(std::string_view path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof(address.sun_path) - 1);
  return connectTo(reinterpret_cast<const sockaddr *>(&address), sizeof(address));
}

Descriptor connectTcp(std::string_view hostAndPort) {
  const std::size_t colon = hostAndPort.rfind(':');
  std::string host(hostAndPort.substr(0, colon));
  if (host.starts_with('['))
    host = host.substr(1, host.size() - 2);
  const std::string port(hostAndPort.substr(colon + 1));
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo *found = nullptr;
  if (const int failure = getaddrinfo(host.c_str(), port.c_str(), &hints, &found))
    throw std::runtime_error(host + ": " + gai_strerror(failure));
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  Descriptor socket = connectTo(found->ai_addr, found->ai_addrlen);
  const int on = 1;
  setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
  return socket;
}

} // namespace

Descriptor::Descriptor(int number, const char *what) : number(number) {
  if (number < 0)
    throw std::system_error(errno, std::generic_category(), what);
}

Descriptor::~Descriptor() {
  if (number >= 0)
    close(number);
}

int millisecondsUntil(Clock::time_point deadline) {
  const auto left = std::max(deadline - Clock::now(), Clock::duration::zero());
  return static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(left).count());
}

Stream::Stream(Descriptor input, Descriptor output)
    : input(std::move(input)), output(std::move(output)) {
  std::signal(SIGPIPE, SIG_IGN);
  fcntl(this->output.get(), F_SETFL, O_NONBLOCK);
}

Stream Stream::connect(std::string_view address) {
  Descriptor socket = address.starts_with("unix:")
                          ? connectLocal(address.substr(address.find(':') + 1))
                          : connectTcp(address.substr(address.find("//") + 2));
  Descriptor copy(fcntl(socket.get(), F_DUPFD_CLOEXEC, 0), "dup");
  return {std::move(socket), std::move(copy)};
}

void Stream::await(bool writing, Clock::time_point deadline) {
  std::array<pollfd, 2> watched{{{.fd = ended ? -1 : input.get(), .events = POLLIN},
                                 {.fd = writing ? output.get() : -1, .events = POLLOUT}}};
  if (poll(watched.data(), watched.size(), millisecondsUntil(deadline)) == 0)
    throw std::runtime_error("timed out waiting for the peer");
  if (watched[0].revents == 0)
    return;
  std::array<char, 1 << 16> block;
  const ssize_t count = ::read(input.get(), block.data(), block.size());
  if (count > 0)
    buffer.append(block.data(), count);
  else
    ended = count == 0 || (errno != EAGAIN && errno != EINTR);
}

bool Stream::write(std::string_view bytes) {
  const auto deadline = Clock::now() + timeout;
  while (!bytes.empty()) {
    const ssize_t count = ::write(output.get(), bytes.data(), bytes.size());
    if (count >= 0)
      bytes.remove_prefix(count);
    else if (errno == EAGAIN || errno == EINTR)
      await(true, deadline);
    else
      return false;
  }
  return true;
}

void Stream::closeOutput() {
  shutdown(output.get(), SHUT_WR); // A socket stays open through `input`.
  output = {};
}

void Stream::readMore(Clock::time_point deadline) {
  if (ended)
    throw std::runtime_error("the peer closed the stream; unread: " + buffer.substr(0, 500));
  await(false, deadline);
}

std::string Stream::readUntil(std::string_view delimiter) {
  const auto deadline = Clock::now() + timeout;
  while (buffer.find(delimiter) == std::string::npos)
    readMore(deadline);
  std::string bytes = read(buffer.find(delimiter));
  buffer.erase(0, delimiter.size());
  return bytes;
}

std::string Stream::read(std::size_t count) {
  const auto deadline = Clock::now() + timeout;
  while (buffer.size() < count)
    readMore(deadline);
  std::string bytes = buffer.substr(0, count);
  buffer.erase(0, count);
  return bytes;
}

std::string Stream::readToEnd() {
  const auto deadline = Clock::now() + timeout;
  while (!ended)
    await(false, deadline);
  return std::exchange(buffer, {});
}

bool Stream::atEnd() {
  const auto deadline = Clock::now() + timeout;
  while (buffer.empty() && !ended)
    await(false, deadline);
  return buffer.empty();
}

} // namespace irlens::test
