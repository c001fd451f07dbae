/// `irlens mcp`: the Model Context Protocol on standard input and output, a message to a line.

#include "protocol/Framing.h"
#include "server/cli/Subcommand.h"
#include "server/cli/Terminal.h"
#include "server/cli/mcp/Session.h"
#include "server/compiler/Confinement.h"
#include "server/platform/StandardStreams.h"
#include "server/transport/Stream.h"

#include <filesystem>

namespace irlens::mcp {
namespace {

/// Messages name files, and never carry them.
constexpr std::size_t longestMessage = mebibyte;

class Conversation {
public:
  Conversation(Server &server, int output)
      : loop(server.loop), stream(openStdio(loop, output)),
        session(server,
                {[this](std::string text) { send(std::move(text)); }, [this] { stopIfDone(); }}) {}

  /// Until the input has ended and all is answered, or the client has gone.
  void run() {
    stream->onBroken = [this] { loop.stop(); };
    read();
    loop.run();
    stream->close();
  }

private:
  void send(std::string text) { stream->write(std::move(text) + '\n'); }

  void read() {
    stream->read([this](std::string_view bytes) {
      take(bytes.empty() ? "\n" : bytes);
      hasInputEnded = bytes.empty();
      // A client that does not read its replies is not read from either.
      hasInputEnded ? stopIfDone() : stream->flush([this] { read(); });
    });
  }

  void take(std::string_view bytes) {
    for (std::size_t end = 0; (end = bytes.find('\n')) != std::string_view::npos;
         bytes.remove_prefix(end + 1)) {
      line += bytes.substr(0, end);
      if (line.size() > longestMessage)
        send(session.refusal({}, protocol::messageTooLarge(longestMessage)));
      else if (line.find_first_not_of(" \t\r") != std::string::npos)
        session.receive(line);
      line.clear();
    }
    if (line.size() <= longestMessage)
      line += bytes;
  }

  void stopIfDone() {
    if (hasInputEnded && session.isIdle())
      stream->flush([this] { loop.stop(); });
  }

  EventLoop &loop;
  std::shared_ptr<Stream> stream;
  McpSession session;
  std::string line;
  bool hasInputEnded = false;
};

class McpCommand final : public Subcommand {
public:
  Description describe() override {
    return {"mcp",
            "Serve coding agents over the Model Context Protocol, on standard input and output",
            {{"--root", &folders,
              "A folder whose files may be read; by default the working one. Relative paths start "
              "at the first. Repeats",
              "DIR"}},
            "  irlens mcp --root . --root /tmp/dumps"};
  }

  int run(const Toolkit &toolkit) override {
    if (folders.empty())
      folders.emplace_back(".");
    protocol::Expected<Roots> roots = Roots::of(folders, {});
    if (!roots)
      return complain(roots.error().message);
    const int output = platform::claimStandardOutput();
    forbidColour();
    compiler::confineTo(folders, {});
    std::error_code ignored;
    setBaseFolder(std::filesystem::canonical(folders.front(), ignored));
    Server server(toolkit, Limits(), std::move(*roots));
    Conversation(server, output).run();
    return exitClean;
  }

private:
  std::vector<std::string> folders;
};

} // namespace
} // namespace irlens::mcp

namespace irlens {

std::unique_ptr<Subcommand> makeMcpCommand() { return std::make_unique<mcp::McpCommand>(); }

} // namespace irlens
