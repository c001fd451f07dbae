#include "protocol/JsonRpc.h"

#include "protocol/LiftedStrings.h"

#include <nlohmann/json.hpp>

namespace irlens::protocol {
namespace {

constexpr std::size_t longStringBytes = 1024;

/// Builds a tree within the limits, and puts the lifted strings back.
class TreeBuilder final : public Json::json_sax_t {
public:
  TreeBuilder(Json &root, const PacketLimits &limits, std::map<std::size_t, std::string> lifted)
      : slot(&root), limits(limits), lifted(std::move(lifted)) {}

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t & /*text*/) override { return add(value); }
  bool string(string_t &value) override { return add(take(value)); }
  bool binary(binary_t & /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return enter(Json::object()); }
  bool start_array(std::size_t /*size*/) override { return enter(Json::array()); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }
  bool key(string_t &name) override {
    slot = &(*open.back())[take(name)];
    return true;
  }
  bool parse_error(std::size_t /*position*/, const std::string & /*token*/,
                   const Json::exception & /*cause*/) override {
    return false;
  }

  /// Set if the text is over a limit.
  std::optional<Error> refusal;

private:
  std::string take(std::string &parsed) {
    const auto found = lifted.find(stringCount++);
    return std::move(found == lifted.end() ? parsed : found->second);
  }
  bool add(Json value) {
    if (++count > limits.values)
      return refuse("the limit of " + std::to_string(limits.values) + " JSON values");
    if (!open.empty() && open.back()->is_array())
      slot = &open.back()->emplace_back();
    *slot = std::move(value);
    return true;
  }
  bool enter(Json container) {
    if (open.size() == limits.depth)
      return refuse("the JSON nesting limit of " + std::to_string(limits.depth) + " levels");
    if (!add(std::move(container)))
      return false;
    open.push_back(slot);
    return true;
  }
  bool leave() {
    open.pop_back();
    return true;
  }
  bool refuse(const std::string &limit) {
    refusal = {ErrorCode::invalidRequest, "the message is over " + limit};
    return false;
  }

  /// Where the next value goes, unless that is in an array.
  Json *slot;
  PacketLimits limits;
  std::map<std::size_t, std::string> lifted;
  std::size_t stringCount = 0;
  std::vector<Json *> open;
  std::size_t count = 0;
};

Error notJson() { return {ErrorCode::parseError, "the message is not valid JSON"}; }

std::optional<Error> parseTree(std::string_view text, Json &tree, const PacketLimits &limits,
                               std::size_t liftedBytes) {
  std::optional<LiftedStrings> lifted = LiftedStrings::of(text, liftedBytes, limits.values);
  if (!lifted)
    return notJson();
  TreeBuilder builder(tree, limits, std::move(lifted->strings));
  if (Json::sax_parse(lifted->rest, &builder))
    return std::nullopt;
  return builder.refusal.value_or(notJson());
}

Message invalid(Error error, RawJson id = {}) {
  return {
      .id = std::move(id), .payload = std::make_shared<const Json>(), .error = std::move(error)};
}

Message toMessage(Json json) {
  if (!json.is_object())
    return invalid({ErrorCode::invalidRequest, "a message must be an object"});
  const Json &id = memberAt(json, {"id"});
  if (!id.is_null() && !id.is_string() && !id.is_number())
    return invalid({ErrorCode::invalidRequest, "id must be a number or a string"});

  Message message{.id = *decode<RawJson>(id)};
  // Even a malformed response gets no reply, which the client would take for one to its request.
  if (!json.contains("method") && (json.contains("result") || json.contains("error"))) {
    message.kind = Message::Kind::response;
    if (const Json &error = memberAt(json, {"error"}); !error.is_null()) {
      const std::optional<int> code = valueAt<int>(error, {"code"});
      message.error = {code ? ErrorCode{*code} : ErrorCode::requestFailed,
                       valueAt<std::string>(error, {"message"}).value_or("")};
    }
    message.payload = std::make_shared<const Json>(std::move(json["result"]));
    return message;
  }

  const auto refuse = [&](const char *problem) {
    return invalid({ErrorCode::invalidRequest, problem}, message.id);
  };
  if (memberAt(json, {"jsonrpc"}) != "2.0")
    return refuse("jsonrpc must be \"2.0\"");
  const Json &method = memberAt(json, {"method"});
  if (!method.is_string())
    return refuse("method must be a string");
  message.method = method.get<std::string>();
  message.kind = json.contains("id") ? Message::Kind::request : Message::Kind::notification;
  Json &params = json["params"];
  if (!params.is_structured() && !params.is_null())
    return refuse("params must be an object or an array");
  message.payload = std::make_shared<const Json>(std::move(params));
  return message;
}

/// `head` is the members that come before the one with the payload.
std::string envelope(const std::string &head, std::string_view name, std::string_view payload) {
  std::string text = R"({"jsonrpc":"2.0",)" + head;
  if (!name.empty()) {
    text.reserve(text.size() + name.size() + payload.size() + 8);
    text.append(",\"").append(name).append("\":").append(payload);
  }
  text += '}';
  return text;
}

std::string callText(const std::string &head, std::string_view method, const RawJson &params) {
  return envelope(head + "\"method\":" + encode(method).text, params.text == "null" ? "" : "params",
                  params.text);
}

} // namespace

Packet parsePacket(std::string_view text, const PacketLimits &limits) {
  Json tree;
  std::optional<Error> error = parseTree(text, tree, limits, longStringBytes);
  // A short string may hold what only lifting can take.
  if (error && error->code == ErrorCode::parseError)
    error = parseTree(text, tree, limits, 0);
  if (!error && tree.is_array() && tree.empty())
    error = {ErrorCode::invalidRequest, "a batch must not be empty"};
  if (!error && tree.is_array() && tree.size() > limits.batchSize)
    error = {ErrorCode::invalidRequest, "the batch is over the limit of " +
                                            std::to_string(limits.batchSize) + " queued requests"};
  if (error)
    return {{invalid(*error)}};
  if (!tree.is_array())
    return {{toMessage(std::move(tree))}};
  Packet packet{.isBatch = true};
  for (Json &element : tree)
    packet.messages.push_back(toMessage(std::move(element)));
  return packet;
}

std::string responseText(const RawJson &id, const Expected<RawJson> &result) {
  const std::string head = "\"id\":" + id.text;
  if (result)
    return envelope(head, "result", result->text);
  return envelope(head, "error",
                  "{\"code\":" + encode(result.error().code).text +
                      ",\"message\":" + encode(result.error().message).text + "}");
}

std::string requestText(const RawJson &id, std::string_view method, const RawJson &params) {
  return callText("\"id\":" + id.text + ",", method, params);
}

std::string notificationText(std::string_view method, const RawJson &params) {
  return callText("", method, params);
}

std::string indented(std::string_view json) {
  return Json::parse(json, nullptr, /*allow_exceptions=*/false).dump(2) + "\n";
}

const Json &memberAt(const Json &json, std::initializer_list<std::string_view> path) {
  static const Json null;
  const Json *value = &json;
  for (const std::string_view name : path) {
    value = codec::Reader::member(*value, name);
    if (value == nullptr)
      return null;
  }
  return *value;
}

const Json &emptyObject() {
  static const Json empty = Json::object();
  return empty;
}

} // namespace irlens::protocol
