#include "server/cli/RemoteOptions.h"
#include "server/features/Advice.h"
#include "server/platform/StandardStreams.h"
#include "server/transport/Connection.h"

namespace irlens {
namespace {

class LspCommand final : public Subcommand {
public:
  Description describe() override {
    return {
        "lsp", "Speak LSP on standard input and output",
        describeRemote(remoteOptions,
                       {{"--stdio", &stdio, "Changes nothing; some editors pass it"},
                        {"--clientProcessId", &clientProcess,
                         "The same; irlens ends when its input does", "PID"},
                        {"--input-style",
                         &inputStyle,
                         "delimited: '// -----' lines part messages, and '//' lines are comments",
                         "STYLE",
                         {"standard", "delimited"}},
                        {"--pretty", &pretty, "Indent the JSON that is sent"},
                        {"--lit-test", &litTest,
                         "Short for --input-style=delimited --pretty --log=verbose"}})};
  }

  std::string defaultLogLevel() const override { return litTest ? "verbose" : "info"; }

  int run(const Toolkit &toolkit) override {
    const int output = platform::claimStandardOutput();
    const bool delimited = litTest || inputStyle == "delimited";
    const protocol::FrameStyle style =
        delimited ? protocol::FrameStyle::delimited : protocol::FrameStyle::standard;
    if (!remoteOptions.address.empty())
      return forward(output, style);
    launcher() = Launcher::editor;
    Server server(toolkit);
    const std::unique_ptr<Connection> connection =
        makeLspConnection(server, openStdio(server.loop, output),
                          {.style = style,
                           .pretty = pretty || litTest,
                           .oneAtATime = delimited,
                           .forgiving = true,
                           .isOnlyClient = true});
    connection->start([&] { server.loop.stop(); });
    server.loop.run();
    return connection->wasShutDown() ? exitClean : exitFailure;
  }

private:
  int forward(int output, protocol::FrameStyle style) const {
    Remote remote;
    if (const std::optional<protocol::Error> error = remote.connect(remoteOptions))
      return complain(error->message);
    const protocol::Expected<bool> wasShutDown = remote.forward(output, style);
    if (!wasShutDown)
      return complain(wasShutDown.error().message, exitFailure);
    return *wasShutDown ? exitClean : exitFailure;
  }

  RemoteOptions remoteOptions;
  bool stdio = false;
  std::string clientProcess;
  std::string inputStyle = "standard";
  bool pretty = false;
  bool litTest = false;
};

} // namespace

std::unique_ptr<Subcommand> makeLspCommand() { return std::make_unique<LspCommand>(); }

} // namespace irlens
