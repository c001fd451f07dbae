#pragma once

#include "server/front/EventLoop.h"
#include "server/front/Peer.h"

namespace irlens {

class Progress;

/// The work that one client is shown, which it can cancel by its token.
class ProgressBoard {
public:
  ProgressBoard(Peer &peer, EventLoop &loop) : peer(peer), loop(loop) {}

  /// Shows the work at once under the client's `token`, or else, when it has proved long, under one
  /// of the server's.
  std::shared_ptr<Progress> start(std::string title, std::function<void()> onCancel,
                                  protocol::RawJson token = {});
  void cancel(const protocol::RawJson &token);

  bool mayCreateTokens = false;

private:
  friend class Progress;

  Peer &peer;
  EventLoop &loop;
  std::uint64_t createdTokens = 0;
  /// How to cancel each piece of work that is on show, by its token.
  std::map<std::string, std::function<void()>> shown;
};

/// The progress of one piece of work.
class Progress : public std::enable_shared_from_this<Progress> {
public:
  Progress(ProgressBoard &board, std::string title, std::function<void()> onCancel)
      : board(board), title(std::move(title)), onCancel(std::move(onCancel)) {}
  void report(std::size_t done, std::size_t total);
  void end();

private:
  friend class ProgressBoard;

  void createToken();
  void begin(protocol::RawJson given);
  void send(std::string_view kind) const;

  ProgressBoard &board;
  std::string title;
  std::function<void()> onCancel;
  /// Set once the client is showing the work.
  std::optional<protocol::RawJson> token;
  std::size_t percentage = 0;
  bool ended = false;
  Task delay;
};

} // namespace irlens
