#pragma once

#include "protocol/Sync.h"
#include "server/front/Dispatcher.h"
#include "server/front/Progress.h"

namespace irlens {

/// Keeps the server in step with a client's documents and settings, and the client in step with
/// what follows from them: diagnostics, hints, lenses and tokens.
class Editor {
public:
  /// `onChecked` is called after each round of diagnostics.
  Editor(Server &server, Dispatcher &dispatcher, Peer &peer, ProgressBoard &board,
         std::function<void()> onChecked)
      : server(server), dispatcher(dispatcher), peer(peer), board(board),
        onChecked(std::move(onChecked)) {}

  void open(const std::string &uri, text::Source source, std::int64_t version);
  void change(const protocol::DidChangeParams &params);
  /// The text that a change leads to, if the change is over `largestEdit`.
  std::optional<std::string> textAfterHugeChange(const protocol::DidChangeParams &params) const;
  void close(const std::string &uri);

  /// Takes the settings if `given` has them, bare or under `irlens`.
  bool applySettings(const protocol::Json &given);
  void changeSettings(const protocol::Json &given);
  /// Asks for the settings, and to be told when they change.
  void followSettings();

  /// Stops all that the client has not asked for.
  void stop();

private:
  /// One for each document whose diagnostics are being worked out.
  struct Check {
    bool outdated = false;
    std::shared_ptr<Progress> progress;
  };

  text::Span spanOf(const Document &document, protocol::Range range) const;
  void check(const std::string &uri);
  void askDiagnostics(const std::string &uri);
  void publish(const std::string &uri, const protocol::Expected<protocol::RawJson> &result);
  void abandonCheck(const std::string &uri);
  void cancelCheck(const std::string &uri);
  void refresh();
  void pullSettings();

  Server &server;
  Dispatcher &dispatcher;
  Peer &peer;
  ProgressBoard &board;
  std::function<void()> onChecked;
  std::map<std::string, Check> checks;
  /// An edit has been made since the last refresh.
  bool edited = false;
  Task nextRefresh;
};

} // namespace irlens
