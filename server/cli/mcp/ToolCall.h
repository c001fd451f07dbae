#pragma once

#include "server/cli/mcp/Answer.h"
#include "server/front/Dispatcher.h"

namespace irlens::mcp {

/// The file that a tool is about.
struct OpenFile {
  /// As the client gave it.
  std::string path;
  std::string uri;
  const text::Source *source = nullptr;
  /// The functions that were asked for, in text order, or one empty range for the whole file.
  std::vector<std::optional<protocol::Range>> ranges;
  /// The symbols of those functions.
  std::vector<std::string> symbols;

  /// What to call it where a line is given.
  std::string name() const;
};

/// For a tool that takes one function, and was given a name that several have.
Answer choiceAmong(const OpenFile &file);

/// One call of a tool: a few requests to the method table, all about one version of each file. The
/// first that fails is the reply. No callback runs after the reply, or after the call is destroyed.
class ToolCall {
public:
  using OnReply = std::function<void(protocol::Expected<std::string>)>;
  /// By a file's real URI.
  using Versions = std::map<std::string, std::int64_t>;
  /// `paged` has the version that each file had for its latest first page. `onReply` may destroy
  /// the call.
  ToolCall(Server &server, Versions &paged, OnReply onReply, std::function<void()> onProgress);

  protocol::Settings &settings() { return dispatcher.settings; }
  const Roots &roots() const { return server.shared.roots; }
  static std::string absolute(const std::string &path);

  /// The file stays parsed for later calls, and is read again if it has changed. With `function`,
  /// fails unless that names some function.
  void open(const std::string &path, const std::optional<std::string> &function,
            const std::function<void(const OpenFile &)> &then);

  template <typename Result, typename Params>
  void ask(const std::string &method, const Params &params,
           const std::function<void(Result)> &then) {
    send(method, protocol::encode(params), [this, then](const protocol::RawJson &json) {
      protocol::Expected<Result> result = protocol::decodeText<Result>(json.text);
      result ? then(std::move(*result)) : fail(result.error().message);
    });
  }

  /// Asks about each of the file's ranges.
  template <typename Result, typename Params>
  void askEach(const std::string &method, const OpenFile &file, Params params,
               const std::function<void(std::vector<Result>)> &then) {
    struct Gathered {
      std::vector<Result> results;
      std::size_t missing;
    };
    const auto all = std::make_shared<Gathered>(
        Gathered{std::vector<Result>(file.ranges.size()), file.ranges.size()});
    params.textDocument.uri = file.uri;
    for (std::size_t index = 0; index < file.ranges.size(); ++index) {
      params.range = file.ranges[index];
      ask<Result>(method, params, [all, index, then](Result result) {
        all->results[index] = std::move(result);
        if (--all->missing == 0)
          then(std::move(all->results));
      });
    }
  }

  /// Gives the file's diagnostics, or fails if the file is some other text than IR.
  void diagnose(const OpenFile &file, std::function<void(std::vector<protocol::Diagnostic>)> then);

  void reply(const Answer &answer);
  /// Adds that the file has errors, if so, since the answer is then not the whole truth.
  void replyAbout(const OpenFile &file, Answer answer);
  void fail(const std::string &message);

  protocol::PageArguments page;

private:
  void send(const std::string &method, const protocol::RawJson &params,
            std::function<void(const protocol::RawJson &)> then);
  void finish(protocol::Expected<std::string> text);

  Server &server;
  Versions &paged;
  bool hasChangedSinceFirstPage = false;
  OnReply onReply;
  std::function<void()> onProgress;
  Dispatcher dispatcher;
  std::vector<Task> leases;
  Task finishing;
};

} // namespace irlens::mcp
