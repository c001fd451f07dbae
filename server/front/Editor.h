#pragma once

#include "protocol/Sync.h"
#include "server/front/Dispatcher.h"
#include "server/front/Progress.h"
#include "server/text/Changes.h"

namespace irlens {

/// Applies a client's edits and settings, and keeps its diagnostics, hints, lenses and tokens up to
/// date.
class Editor {
public:
  /// `onChecked` is called after each round of diagnostics.
  Editor(Server &server, Dispatcher &dispatcher, Peer &peer, ProgressBoard &board,
         std::function<void()> onChecked)
      : server(server), dispatcher(dispatcher), peer(peer), board(board),
        onChecked(std::move(onChecked)) {}

  void open(const std::string &uri, text::Source source, std::int64_t version);
  /// Applies a few small changes. For any others it gives a combiner, whose edit must go to `apply`
  /// before the document is changed again.
  [[nodiscard]] text::Combiner change(protocol::DidChangeParams params);
  /// Gives the text that the edit leads to if that has to be opened anew: the difference is over
  /// `largestEdit`, or the document was out of sync.
  [[nodiscard]] std::optional<std::string> apply(const protocol::ChangedDocument &changed,
                                                 text::Edit edit);
  /// Tells the user that a text was refused, and answers nothing about its document until a whole
  /// text comes or it is closed.
  void lose(const protocol::LostText &lost, const std::string &cause,
            std::optional<std::int64_t> version = {});
  void close(const std::string &uri);

  /// Takes the settings if `given` has them, bare or under `irlens`.
  bool applySettings(const protocol::Json &given);
  void changeSettings(const protocol::Json &given);
  /// Asks for the settings, and to be told when they change.
  void followSettings();

  /// Stops the work that the server started by itself: diagnostics and refreshes.
  void stop();

private:
  /// One for each document whose diagnostics are being worked out.
  struct Check {
    bool outdated = false;
    std::shared_ptr<Progress> progress;
  };

  void noteEdit(const std::string &uri);
  void loseDocument(const std::string &uri, const std::string &cause,
                    std::optional<std::int64_t> version);
  void publishNotChecked(const std::string &uri, std::int64_t version, const protocol::Error &why);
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
