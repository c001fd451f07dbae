#pragma once

#include "server/cli/mcp/Tool.h"

namespace irlens::mcp {

/// One client's conversation in the Model Context Protocol. It speaks the revisions that start with
/// `initialize`, and the later one in which each request carries its version.
class McpSession {
public:
  struct Link {
    std::function<void(std::string)> send;
    /// Called when a tool's call has ended. It must not destroy the session.
    std::function<void()> onChange;
  };
  McpSession(Server &server, Link link);

  /// Takes a message or a batch.
  void receive(std::string_view text);
  bool isIdle() const { return calls.empty(); }
  /// The response with an error. `id` may be null.
  std::string refusal(const protocol::RawJson &id, const protocol::Error &why) const;

private:
  /// Gets the response to one message; nothing if none is due.
  using Respond = std::function<void(std::optional<std::string>)>;
  struct Running {
    std::unique_ptr<ToolCall> call;
    Respond respond;
  };

  void handle(const protocol::Message &message, const Respond &respond);
  protocol::Expected<protocol::RawJson> answer(const protocol::Message &request);
  void callTool(const protocol::Message &request, const Respond &respond);
  void end(const std::string &id, std::optional<std::string> response);

  Server &server;
  Link link;
  std::vector<Tool> tools;
  /// Empty without a handshake.
  std::string agreedVersion;
  ToolCall::Versions pagedVersions;
  /// By the JSON of their requests' ids.
  std::map<std::string, Running> calls;
};

} // namespace irlens::mcp
