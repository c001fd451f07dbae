#pragma once

#include "protocol/Basics.h"
#include "server/ipc/Lane.h"
#include "server/text/TextFile.h"
#include "server/text/View.h"

#include <chrono>
#include <functional>

namespace irlens {

/// A request that the front is answering. Event loop only. Once it has its reply, or has been
/// cancelled, no callback of it runs and its worker requests are cancelled.
class MethodCall {
public:
  virtual ~MethodCall() = default;

  /// The document that the params name, as it is now. These three are only for params that do.
  virtual View view() = 0;
  /// The lane has requests that it has not answered.
  virtual bool isBusy(Lane lane) = 0;
  /// The checker has yet to take in the text.
  virtual bool isUnparsed() = 0;
  /// The documents that this connection has open.
  virtual void forEachOpenDocument(const std::function<void(const View &)> &visit) = 0;

  using OnReply = std::function<void(protocol::Expected<protocol::RawJson>)>;
  /// Asks one of the document's workers, and passes its progress on to the client.
  virtual void ask(Lane lane, std::string method, protocol::RawJson params, OnReply onReply) = 0;
  /// Makes all that is asked from now on be about `text`, in a document of this call's own. What
  /// was asked before must have its reply.
  virtual void switchTo(std::string_view text) = 0;
  using OnFile = std::function<void(protocol::Expected<std::string>)>;
  /// Reads a file other than the document, if the client may have it read.
  virtual void readFile(const std::string &path, std::size_t maxBytes, OnFile then) = 0;
  virtual void after(std::chrono::milliseconds delay, std::function<void()> then) = 0;
  virtual void reply(protocol::Expected<protocol::RawJson> result) = 0;

  using TextWork = std::function<protocol::Expected<protocol::RawJson>(std::vector<text::Files>)>;
  /// For work on plain text, which needs neither a worker nor an index. Reads each document, file
  /// or folder, and replies with what `work` makes of them. Both happen off the event loop.
  virtual void replyFromTexts(std::vector<protocol::TextDocument> documents, TextWork work) = 0;

  /// Makes a worker's answer the reply.
  void forward(Lane lane, std::string method, protocol::RawJson params) {
    ask(lane, std::move(method), std::move(params),
        [this](protocol::Expected<protocol::RawJson> result) { reply(std::move(result)); });
  }
};

} // namespace irlens
