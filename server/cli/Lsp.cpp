#include "server/cli/Command.h"
#include "server/transport/Connection.h"

namespace irlens {
namespace {

class LspCommand final : public Command {
public:
  Description describe() override {
    return {"lsp",
            "Speak LSP on standard input and output",
            {{"--stdio", &stdio, "Changes nothing; some editors pass it"},
             {"--input-style",
              &inputStyle,
              "delimited: '// -----' lines part messages, and '//' lines are comments",
              "STYLE",
              {"standard", "delimited"}},
             {"--pretty", &pretty, "Indent the JSON that is sent"},
             {"--lit-test", &litTest, "Short for --input-style=delimited --pretty --log=verbose"}}};
  }

  std::string defaultLogLevel() const override { return litTest ? "verbose" : "info"; }

  int run(const Toolkit &toolkit) override {
    const int output = claimStandardOutput();
    Server server(toolkit);
    const bool delimited = litTest || inputStyle == "delimited";
    const std::unique_ptr<Connection> connection = makeLspConnection(
        server, openStdio(server.loop, output),
        {.style = delimited ? protocol::FrameStyle::delimited : protocol::FrameStyle::standard,
         .pretty = pretty || litTest,
         .oneAtATime = delimited,
         .forgiving = true});
    connection->start([&] { server.loop.stop(); });
    server.loop.run();
    return connection->wasShutDown() ? exitClean : exitFailure;
  }

private:
  bool stdio = false;
  std::string inputStyle = "standard";
  bool pretty = false;
  bool litTest = false;
};

} // namespace

std::unique_ptr<Command> makeLspCommand() { return std::make_unique<LspCommand>(); }

} // namespace irlens
