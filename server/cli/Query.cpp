#include "protocol/Basics.h"
#include "protocol/JsonRpc.h"
#include "server/cli/RemoteOptions.h"
#include "server/features/editor/Bytecode.h"
#include "server/features/editor/LlvmImport.h"
#include "server/front/Files.h"
#include "server/front/Limits.h"

#include <filesystem>
#include <iostream>

namespace irlens {
namespace {

using protocol::Expected;
using protocol::RawJson;
using Object = std::map<std::string, RawJson>;

class QueryCommand final : public Subcommand {
public:
  Description describe() override {
    return {.name = "query",
            .summary = "Send one request to a daemon, and print the result as JSON",
            .options = describeRemote(
                remoteOptions,
                {{"--params", &extraParams, "An object of further params, such as range", "JSON"},
                 {"--pretty", &pretty, "Indent the result"},
                 {.names = "method",
                  .target = &method,
                  .help = "Such as irlens/callGraph or irlens/status",
                  .required = true},
                 {"file", &file, "The document; - is standard input"}}),
            .readsIr = false};
  }

  int run(const Toolkit & /*toolkit*/) override {
    const Expected<Object> params = protocol::decodeText<Object>(extraParams);
    if (!params)
      return complain("--params must be a JSON object");
    Remote remote;
    if (const std::optional<protocol::Error> error = remote.connect(remoteOptions))
      return complain(error->message);
    const Expected<RawJson> result = ask(remote, *params);
    if (!result)
      return complain(result.error().message, exitFailure);
    std::cout << (pretty ? protocol::indented(result->text) : result->text + "\n");
    return exitClean;
  }

private:
  /// Names the file where the daemon can read the same one, and else sends its text.
  Expected<RawJson> ask(Remote &remote, Object params) const {
    if (file.empty())
      return remote.request(method, protocol::encode(params));
    protocol::TextDocument document{file == "-" ? "untitled:stdin" : uriOfPath(file)};
    const auto send = [&] {
      params["textDocument"] = protocol::encode(document);
      return remote.request(method, protocol::encode(params));
    };
    std::error_code ignored;
    if (file != "-" && (remote.isSameMachine() || !std::filesystem::exists(file, ignored))) {
      Expected<RawJson> result = send();
      if (result || !isReadError(result.error()))
        return result;
    }
    Expected<std::string> text = readFile(file, Limits().messageBytes);
    if (!text)
      return text.error();
    if (isBytecode(*text) || isLlvmIr(*text))
      return protocol::Error{protocol::ErrorCode::invalidParams,
                             file + (isBytecode(*text) ? " is bytecode" : " is LLVM IR") +
                                 ", which a daemon takes only from under a --root"};
    document.text = std::move(*text);
    return send();
  }

  RemoteOptions remoteOptions;
  std::string extraParams = "{}";
  bool pretty = false;
  std::string method;
  std::string file;
};

} // namespace

std::unique_ptr<Subcommand> makeQueryCommand() { return std::make_unique<QueryCommand>(); }

} // namespace irlens
