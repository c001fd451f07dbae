#include "server/platform/StandardStreams.h"
#include "server/transport/Stream.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>

namespace irlens {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

class Stdio final : public Stream {
public:
  Stdio(EventLoop &loop, int output)
      : Stream(loop), inputFlags(platform::modeFlags(platform::standardInput)),
        outputFlags(platform::modeFlags(output)), in(loop.io()), out(loop.io()) {
    // If a descriptor is unusable, its first read or write fails and ends the session.
    error_code error;
    error = in.assign(platform::standardInput, error);
    error = out.assign(output, error);
  }

private:
  void readSome(std::span<char> bytes, Moved then) override {
    in.async_read_some(asio::buffer(bytes.data(), bytes.size()),
                       [then = std::move(then)](error_code, std::size_t count) { then(count); });
  }

  void writeSome(std::string_view bytes, Moved then) override {
    out.async_write_some(asio::buffer(bytes),
                         [then = std::move(then)](error_code, std::size_t count) { then(count); });
  }

  void shutDownOutput(std::function<void(bool)> then) override { then(false); }

  void awaitHangUp(std::function<void()> then) override {
    // Waiting on a regular file is an error, and no sign that anyone has gone.
    out.async_wait(asio::posix::descriptor_base::wait_error,
                   [then = std::move(then)](error_code error) {
                     if (!error)
                       then();
                   });
  }

  /// A terminal is shared with the shell, which expects it to block.
  void closeDescriptors() override {
    platform::setModeFlags(in.release(), inputFlags);
    platform::setModeFlags(out.release(), outputFlags);
  }

  int inputFlags;
  int outputFlags;
  asio::posix::stream_descriptor in;
  asio::posix::stream_descriptor out;
};

} // namespace

std::shared_ptr<Stream> openStdio(EventLoop &loop, int output) {
  return std::make_shared<Stdio>(loop, output);
}

} // namespace irlens
