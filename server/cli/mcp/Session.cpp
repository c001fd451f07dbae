#include "server/cli/mcp/Session.h"

#include "passes/common/Clip.h"
#include "server/Version.h"
#include "server/cli/Terminal.h"

#include "llvm/ADT/StringExtras.h"

namespace irlens::mcp {
namespace {

using protocol::encode;
using protocol::Error;
using protocol::ErrorCode;
using protocol::Expected;
using protocol::Message;
using protocol::RawJson;
using Object = std::map<std::string, RawJson>;

constexpr std::string_view statelessVersion = "2026-07-28";
/// The latest first.
constexpr std::array<std::string_view, 4> handshakeVersions{"2025-11-25", "2025-06-18",
                                                            "2025-03-26", "2024-11-05"};
constexpr int unsupportedVersionCode = -32022;
constexpr std::size_t longestError = 800;

constexpr std::string_view instructions =
    "irlens says what MLIR's optimiser will do with a file of MLIR or LLVM IR, and why. Start with "
    "check, then explain a line. Files stay parsed, and are read again when they change. 'line N' "
    "is a line of the IR, from 1. LLVM IR and bytecode are converted to MLIR text first, so their "
    "lines are not the file's own; explain shows the op there, and takes a .ll file's own line "
    "with ownLine.";

RawJson serverInfo() {
  return encode(Object{{"name", encode("irlens")}, {"version", encode(version)}});
}

/// Only a request of the stateless revision has one.
std::optional<std::string> versionOf(const Message &request) {
  return protocol::valueAt<std::string>(*request.payload,
                                        {"_meta", "io.modelcontextprotocol/protocolVersion"});
}

RawJson resultOf(Object members, bool isStateless) {
  if (isStateless)
    members.insert(
        {{"resultType", encode("complete")},
         {"_meta", encode(Object{{"io.modelcontextprotocol/serverInfo", serverInfo()}})}});
  return encode(members);
}

std::string refuseVersion(const RawJson &id, const std::string &requested) {
  const Object data{{"supported", encode(std::vector{statelessVersion})},
                    {"requested", encode(requested)}};
  const Object error{{"code", encode(unsupportedVersionCode)},
                     {"message", encode("unsupported protocol version")},
                     {"data", encode(data)}};
  return encode(Object{{"jsonrpc", encode("2.0")}, {"id", id}, {"error", encode(error)}}).text;
}

RawJson describe(const Tool &tool) {
  return encode(Object{{"name", encode(tool.name)},
                       {"description", encode(tool.description)},
                       {"inputSchema", encode(tool.inputSchema)},
                       {"annotations", {R"({"readOnlyHint":true,"openWorldHint":false})"}}});
}

/// A tool's failure is a result, so that the model reads it and can correct its arguments.
Object contentOf(const Expected<std::string> &text) {
  const Object block{
      {"type", encode("text")},
      {"text", encode(text ? *text : printable(passes::clip(text.error().message, longestError)))}};
  return {{"content", encode(std::vector{block})}, {"isError", encode(!text)}};
}

} // namespace

McpSession::McpSession(Server &server, Link link)
    : server(server), link(std::move(link)),
      tools{checkTool(),  explainTool(),  callGraphTool(), inlineHistoryTool(),
            memoryTool(), pipelineTool(), logTool(),       diffTool()} {}

void McpSession::receive(std::string_view text) {
  struct Responses {
    std::size_t missing = 0;
    std::vector<std::string> texts;
  };
  const protocol::Packet packet = protocol::parsePacket(text);
  const auto responses = std::make_shared<Responses>(Responses{packet.messages.size()});
  for (const Message &message : packet.messages)
    handle(message, [this, responses, isBatch = packet.isBatch](std::optional<std::string> one) {
      if (one)
        responses->texts.push_back(std::move(*one));
      if (--responses->missing > 0 || responses->texts.empty())
        return;
      link.send(isBatch ? '[' + llvm::join(responses->texts, ",") + ']' : responses->texts.front());
    });
}

std::string McpSession::refusal(const RawJson &id, const Error &why) const {
  // JSON-RPC has a null where the id is not known. These revisions allow none, and leave it out.
  if (id.text != "null" || (!agreedVersion.empty() && agreedVersion < "2025-11-25"))
    return protocol::responseText(id, why);
  const Object error{{"code", encode(static_cast<int>(why.code))},
                     {"message", encode(why.message)}};
  return encode(Object{{"jsonrpc", encode("2.0")}, {"error", encode(error)}}).text;
}

void McpSession::handle(const Message &message, const Respond &respond) {
  const auto refuse = [&](const Error &why) { respond(refusal(message.id, why)); };
  if (message.kind == Message::Kind::invalid)
    return refuse(*message.error);
  if (message.kind != Message::Kind::request) {
    if (message.method == "notifications/cancelled")
      end(protocol::textAt(*message.payload, {"requestId"}).text, std::nullopt);
    return respond(std::nullopt);
  }
  if (message.id.text == "null" || calls.contains(message.id.text))
    return refuse({ErrorCode::invalidRequest, "a request needs an id that is not in use"});
  if (const std::optional<std::string> requested = versionOf(message)) {
    if (*requested != statelessVersion)
      return respond(refuseVersion(message.id, *requested));
    if (!protocol::valueAt<Object>(*message.payload,
                                   {"_meta", "io.modelcontextprotocol/clientCapabilities"}))
      return refuse({ErrorCode::invalidParams,
                     "params._meta lacks io.modelcontextprotocol/clientCapabilities"});
  }
  if (message.method == "tools/call")
    return callTool(message, respond);
  respond(protocol::responseText(message.id, answer(message)));
}

Expected<RawJson> McpSession::answer(const Message &request) {
  const bool isStateless = versionOf(request) || request.method == "server/discover";
  Object result;
  if (request.method == "ping")
    return resultOf(result, isStateless);
  if (request.method == "initialize" || request.method == "server/discover")
    result = {{"capabilities", {R"({"tools":{}})"}}, {"instructions", encode(instructions)}};

  if (request.method == "initialize") {
    const auto wanted = protocol::valueAt<std::string>(*request.payload, {"protocolVersion"});
    if (!wanted)
      return Error{ErrorCode::invalidParams, "params.protocolVersion must be a string"};
    agreedVersion = llvm::is_contained(handshakeVersions, *wanted) ? std::string_view(*wanted)
                                                                   : handshakeVersions.front();
    result["protocolVersion"] = encode(agreedVersion);
    result["serverInfo"] = serverInfo();
    return encode(result);
  }
  if (request.method == "server/discover") {
    result["supportedVersions"] = encode(std::vector{statelessVersion});
  } else if (request.method == "tools/list") {
    if (protocol::valueAt<std::string>(*request.payload, {"cursor"}))
      return Error{ErrorCode::invalidParams, "the list has one page, so no cursor is valid"};
    std::vector<RawJson> described;
    llvm::transform(tools, std::back_inserter(described), describe);
    result["tools"] = encode(described);
  } else {
    return Error{ErrorCode::methodNotFound,
                 "unknown method: " + passes::clip(request.method, longestError)};
  }
  if (isStateless)
    result.insert({{"ttlMs", encode(0)}, {"cacheScope", encode("public")}});
  return resultOf(std::move(result), isStateless);
}

void McpSession::callTool(const Message &request, const Respond &respond) {
  const protocol::Json &params = *request.payload;
  const std::string name = protocol::valueAt<std::string>(params, {"name"}).value_or("");
  const auto tool = std::ranges::find(tools, name, &Tool::name);
  if (tool == tools.end())
    return respond(protocol::responseText(
        request.id,
        Error{ErrorCode::invalidParams, "unknown tool: " + passes::clip(name, longestError)}));

  const auto onReply = [this, id = request.id, isStateless = versionOf(request).has_value()](
                           const Expected<std::string> &text) {
    end(id.text, protocol::responseText(id, resultOf(contentOf(text), isStateless)));
  };
  // A call is several requests of unknown cost, so its progress only counts up.
  const auto onProgress = [this, token = protocol::textAt(params, {"_meta", "progressToken"}),
                           steps = std::int64_t{0}]() mutable {
    if (token.text != "null")
      link.send(protocol::notificationText(
          "notifications/progress",
          encode(Object{{"progressToken", token}, {"progress", encode(++steps)}})));
  };
  Running &running = calls[request.id.text];
  running = {std::make_unique<ToolCall>(server, pagedVersions, onReply, onProgress), respond};
  const protocol::Json &arguments = protocol::memberAt(params, {"arguments"});
  tool->start(*running.call,
              protocol::codec::Reader::isNull(arguments) ? protocol::emptyObject() : arguments);
}

void McpSession::end(const std::string &id, std::optional<std::string> response) {
  if (const auto ended = calls.extract(id)) {
    ended.mapped().respond(std::move(response));
    link.onChange();
  }
}

} // namespace irlens::mcp
