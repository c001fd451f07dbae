#include "protocol/JsonRpc.h"

#include "protocol/LiftedStrings.h"

#include <nlohmann/json.hpp>

namespace irlens::protocol {
namespace {

constexpr std::size_t longStringBytes = 1024;

/// By the place of their message in its batch.
using ChangeLists = std::map<std::size_t, Expected<std::vector<ContentChange>>>;

/// Builds a tree within the limits, and puts the lifted strings back. An editor's replace-all can
/// have millions of changes, so each is decoded and taken out as soon as it is complete.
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
    const std::string text = take(name);
    const std::size_t depth = open.size() - (open.front()->is_array() ? 1 : 0);
    if (depth == 1)
      isInParams = text == "params";
    slot = &(*open.back())[text];
    if (depth <= 2)
      changeList = depth == 2 && isInParams && text == "contentChanges" ? slot : nullptr;
    return true;
  }
  bool parse_error(std::size_t /*position*/, const std::string & /*token*/,
                   const Json::exception & /*cause*/) override {
    return false;
  }

  /// Set if the text is over a limit.
  std::optional<Error> refusal;
  ChangeLists changes;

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
  bool isInChangeList() const {
    return !open.empty() && open.back() == changeList && changeList->is_array();
  }
  bool enter(Json container) {
    if (isInChangeList())
      countBeforeChange = count;
    if (open.size() == limits.depth)
      return refuse("the JSON nesting limit of " + std::to_string(limits.depth) + " levels");
    if (!add(std::move(container)))
      return false;
    open.push_back(slot);
    return true;
  }
  bool leave() {
    open.pop_back();
    if (isInChangeList()) {
      keepChange(changeList->back());
      changeList->erase(changeList->size() - 1);
      count = countBeforeChange;
    }
    return true;
  }
  void keepChange(Json &json) {
    auto &list = changes[open.front()->is_array() ? open.front()->size() - 1 : 0];
    if (!list)
      return;
    // The text can be a whole document, so it is moved and not copied.
    std::string text;
    if (const auto found = json.find("text"); found != json.end() && found->is_string())
      text.swap(found->get_ref<std::string &>());
    codec::Reader reader;
    ContentChange change;
    if (codec::read(reader, json, change)) {
      list->push_back({change.range, std::move(text)});
      return;
    }
    reader.failedInside("contentChanges." + std::to_string(list->size()));
    list = reader.error();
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
  bool isInParams = false;
  /// The value of `params.contentChanges`, while that is the member being read.
  Json *changeList = nullptr;
  std::size_t countBeforeChange = 0;
};

Error notJson() { return {ErrorCode::parseError, "the message is not valid JSON"}; }

std::optional<Error> parseTree(std::string_view text, Json &tree, ChangeLists &changes,
                               const PacketLimits &limits, std::size_t liftedBytes) {
  // A change with a range takes at least this much JSON, and each may have a string to lift.
  constexpr std::size_t changeBytes = 64;
  std::optional<LiftedStrings> lifted =
      LiftedStrings::of(text, liftedBytes, std::max(limits.values, text.size() / changeBytes));
  if (!lifted)
    return notJson();
  TreeBuilder builder(tree, limits, std::move(lifted->strings));
  if (!Json::sax_parse(lifted->rest, &builder))
    return builder.refusal.value_or(notJson());
  changes = std::move(builder.changes);
  return std::nullopt;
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
    Message refused = invalid({ErrorCode::invalidRequest, problem}, message.id);
    const auto method = valueAt<std::string_view>(json, {"method"});
    if (method == "textDocument/didChange" || method == "textDocument/didOpen")
      refused.lost = {valueAt<std::string>(json, {"params", "textDocument", "uri"})};
    return refused;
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
  ChangeLists changes;
  std::optional<Error> error = parseTree(text, tree, changes, limits, longStringBytes);
  // A short string may hold bytes that are not Unicode, which only `LiftedStrings` accepts.
  if (error && error->code == ErrorCode::parseError)
    error = parseTree(text, tree, changes, limits, 0);
  if (!error && tree.is_array() && tree.empty())
    error = {ErrorCode::invalidRequest, "a batch must not be empty"};
  if (!error && tree.is_array() && tree.size() > limits.batchSize)
    error = {ErrorCode::invalidRequest, "the batch is over the limit of " +
                                            std::to_string(limits.batchSize) + " queued requests"};
  Packet packet{.isBatch = !error && tree.is_array()};
  if (error) {
    packet.messages.emplace_back(invalid(*error)).lost = findLostText(text);
    return packet;
  }
  if (packet.isBatch)
    for (Json &element : tree)
      packet.messages.push_back(toMessage(std::move(element)));
  else
    packet.messages.push_back(toMessage(std::move(tree)));
  for (auto &[index, list] : changes)
    packet.messages[index].changes = std::move(list);
  return packet;
}

Expected<DidChangeParams> takeChange(Message &message) {
  Expected<DidChangeParams> params = decode<DidChangeParams>(*message.payload);
  if (!params)
    return params;
  if (!message.changes)
    return message.changes.error();
  params->contentChanges = std::move(*message.changes);
  for (std::size_t index = 0; index < params->contentChanges.size(); ++index)
    if (const auto &range = params->contentChanges[index].range; range && range->end < range->start)
      return Error{ErrorCode::invalidParams, "params.contentChanges." + std::to_string(index) +
                                                 ".range ends before it starts"};
  return params;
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
