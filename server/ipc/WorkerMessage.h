/// What the front and a worker say to each other. Both are the same program, so a message is a
/// plain header followed by raw bytes.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace irlens {

struct WorkerMessage {
  enum class Kind : std::uint64_t {
    /// To a worker. The body is some of the document's pieces, which spares it cutting them.
    pieces,
    /// Follows the last `pieces`. `id` is the version, `first` the lane, and `second` whether to
    /// meter memory. The body is a `WorkerSetup` in JSON.
    open,
    /// `id` is the version, `first` and `second` the replaced span; the body is the new text.
    edit,
    /// Drops all IR and its contexts, so that the next text is read as by a new worker.
    forget,
    /// The body is the method's name, the client's context and the params; `first` and `second`
    /// are the sizes of the first two.
    request,
    cancel,
    /// `id` is a step's key, `first` the cause; the body is the message.
    setAside,
    /// To the front. The body is JSON.
    result,
    /// `first` is the error code; the body is the message.
    error,
    /// `first` of `second` are done.
    progress,
  };
  struct Header {
    Kind kind = Kind::open;
    std::uint64_t id = 0;
    std::uint64_t first = 0;
    std::uint64_t second = 0;
    std::uint64_t bodySize = 0;
  };

  WorkerMessage() = default;
  WorkerMessage(Header header, std::string body = {}) : header(header), body(std::move(body)) {
    this->header.bodySize = this->body.size();
  }

  Header header;
  std::string body;
};

} // namespace irlens
