#pragma once

#include "server/front/EventLoop.h"
#include "server/text/Source.h"

#include "protocol/Error.h"

namespace irlens {

class Server;

/// Gives the text of a file: calls `read` off the event loop, and has a worker print what it gives
/// if that is MLIR bytecode or LLVM IR.
[[nodiscard]] Task loadText(Server &server, std::function<protocol::Expected<std::string>()> read,
                            std::function<void(protocol::Expected<std::string>)> then);

/// Lexes a text off the event loop.
[[nodiscard]] Task buildSource(EventLoop &loop, std::string text,
                               std::function<void(text::Source)> then);

} // namespace irlens
