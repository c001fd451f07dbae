#pragma once

#include "server/front/Document.h"

#include <chrono>

namespace irlens {

/// A request that the front is answering. Event loop only. Once it has its reply, or has been
/// cancelled, no callback of it runs and its worker requests are cancelled.
class Call {
public:
  virtual ~Call() = default;

  /// The document that the params name, as it is now. Only for params that name one.
  virtual Document &document() = 0;
  virtual View view() = 0;
  /// The documents that this connection has open.
  virtual void forEachOpenDocument(const std::function<void(const View &)> &visit) = 0;
  /// What the client said in `initialize`; `{}` if it sent none.
  virtual const protocol::Json &clientCapabilities() = 0;

  using OnReply = std::function<void(protocol::Expected<protocol::RawJson>)>;
  /// Asks one of the document's workers, and passes its progress on to the client.
  virtual void ask(Lane lane, std::string method, protocol::RawJson params, OnReply onReply) = 0;
  virtual void after(std::chrono::milliseconds delay, std::function<void()> then) = 0;
  virtual void reply(protocol::Expected<protocol::RawJson> result) = 0;
};

} // namespace irlens
