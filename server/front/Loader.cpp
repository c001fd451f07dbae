#include "server/front/Loader.h"

#include "server/front/Server.h"

namespace irlens {

using protocol::Expected;

Task loadText(Server &server, std::function<Expected<std::string>()> read,
              std::function<void(Expected<std::string>)> then) {
  return server.loop.offload(std::move(read), std::move(then));
}

Task buildSource(EventLoop &loop, std::string text, std::function<void(text::Source)> then) {
  return loop.offload<text::Source>([text = std::move(text)] { return text::Source(text); },
                                    std::move(then));
}

} // namespace irlens
