#include "server/front/Loader.h"

#include "server/compiler/Compilers.h"
#include "server/features/editor/Bytecode.h"
#include "server/features/editor/LlvmImport.h"
#include "server/front/Server.h"

namespace irlens {

using protocol::Expected;

namespace {

/// The reading of one file. Destroying it ends whichever step is under way.
struct Load {
  Task step;
  std::unique_ptr<Document> original;
  std::function<void(Expected<std::string>)> then;

  void finish(Expected<std::string> text) { std::exchange(then, {})(std::move(text)); }
};

void ask(Load &load, const char *method) {
  const bool isForCompiler = std::string_view(method) == printForeignBytecodeMethod;
  const auto onReply = [&load, isForCompiler](const Expected<protocol::RawJson> &json) {
    auto printed =
        json ? protocol::decodeText<protocol::ConversionResult>(json->text) : json.error();
    if (isForCompiler && printed && printed->output.empty())
      return ask(load, printBytecodeMethod);
    load.finish(printed ? Expected<std::string>(std::move(printed->output)) : printed.error());
  };
  load.original->ask(
      {.lane = isForCompiler ? Lane::tool : Lane::pipeline, .method = method, .onReply = onReply});
}

/// Reading bytecode or LLVM IR is MLIR's work on the user's input, so it gets a worker of its own.
void convert(Server &server, Load &load, const char *method, text::Source bytes) {
  load.original = std::make_unique<Document>(server.spawner, std::move(bytes), 0);
  ask(load, method);
}

} // namespace

Task loadText(Server &server, std::function<Expected<std::string>()> read,
              std::function<void(Expected<std::string>)> then) {
  auto load = std::make_shared<Load>(Load{.then = std::move(then)});
  load->step = server.loop.offload<Expected<std::string>>(
      std::move(read), [&server, &load = *load](Expected<std::string> bytes) {
        if (bytes && isBytecode(*bytes))
          convert(server, load,
                  compiler::isConfigured() ? printForeignBytecodeMethod : printBytecodeMethod,
                  text::Source(*bytes));
        else if (bytes && isLlvmIr(*bytes))
          convert(server, load, importLlvmMethod, text::Source(*bytes));
        else
          load.finish(std::move(bytes));
      });
  return load;
}

Task buildSource(EventLoop &loop, std::string text, std::function<void(text::Source)> then) {
  return loop.offload<text::Source>([text = std::move(text)] { return text::Source(text); },
                                    std::move(then));
}

} // namespace irlens
