#include "server/front/Progress.h"

#include <algorithm>

namespace irlens {
namespace {

using protocol::encode;
using protocol::RawJson;

constexpr std::chrono::milliseconds longWork{500};

struct WorkDone {
  std::string_view kind;
  std::optional<std::string> title;
  std::optional<bool> cancellable;
  std::optional<std::size_t> percentage;
};
BOOST_DESCRIBE_STRUCT(WorkDone, (), (kind, title, cancellable, percentage))

struct ProgressParams {
  RawJson token;
  std::optional<WorkDone> value;
};
BOOST_DESCRIBE_STRUCT(ProgressParams, (), (token, value))

} // namespace

std::shared_ptr<Progress> ProgressBoard::start(std::string title, std::function<void()> onCancel,
                                               RawJson token) {
  auto progress = std::make_shared<Progress>(*this, std::move(title), std::move(onCancel));
  if (token.text != "null")
    progress->begin(std::move(token));
  else if (mayCreateTokens)
    progress->delay = loop.after(longWork, [self = progress.get()] { self->createToken(); });
  return progress;
}

void ProgressBoard::cancel(const RawJson &token) {
  if (const auto work = shown.extract(token.text))
    work.mapped()();
}

void Progress::createToken() {
  const RawJson made = encode("irlens/" + std::to_string(++board.createdTokens));
  board.peer.request(
      "window/workDoneProgress/create", encode(ProgressParams{made}),
      [self = shared_from_this(), made](const protocol::Json &) { self->begin(made); });
}

void Progress::begin(RawJson given) {
  board.shown[given.text] = std::move(onCancel);
  token = std::move(given);
  send("begin");
  // The client keeps a token until it hears of its end.
  if (ended)
    end();
}

void Progress::report(std::size_t done, std::size_t total) {
  const std::size_t now = std::min<std::size_t>(100, done * 100 / std::max<std::size_t>(total, 1));
  if (now <= percentage)
    return;
  percentage = now;
  send("report");
}

void Progress::end() {
  ended = true;
  delay.reset();
  if (token)
    board.shown.erase(token->text);
  send("end");
}

void Progress::send(std::string_view kind) const {
  if (!token)
    return;
  WorkDone value{kind};
  if (kind != "end")
    value.percentage = percentage;
  if (kind == "begin") {
    value.title = title;
    value.cancellable = true;
  }
  board.peer.notify("$/progress", encode(ProgressParams{*token, value}));
}

} // namespace irlens
