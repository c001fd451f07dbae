#include "server/features/pipeline/RunLines.h"

#include "protocol/Pipeline.h"
#include "server/text/Lexer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

namespace irlens {
namespace {

using llvm::StringRef;

/// Passes cannot be listed instead, since the program may be one whose passes irlens lacks.
bool isDriverFlag(StringRef name) {
  constexpr std::array prefixes = {
      "mlir-", "verify-",    "debug",           "load-",           "emit-bytecode", "remarks-",
      "log-",  "dump-pass-", "profile-actions", "elide-resource-", "disable-",      "no-implicit-"};
  constexpr std::array names = {"split-input-file",
                                "output-split-marker",
                                "o",
                                "irdl-file",
                                "allow-unregistered-dialect",
                                "run-reproducer",
                                "show-dialects",
                                "list-passes",
                                "help",
                                "version",
                                "stats",
                                "color",
                                "remark-format",
                                "remark-policy"};
  return llvm::is_contained(names, name) ||
         llvm::any_of(prefixes, [&](StringRef prefix) { return name.starts_with(prefix); });
}

/// The passes among the arguments of one program.
void addPasses(llvm::ArrayRef<StringRef> arguments, std::vector<std::string> &passes) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    StringRef flag = arguments[i];
    if (!flag.consume_front("--") && !flag.consume_front("-"))
      continue;
    auto [name, value] = flag.split('=');
    if (name == "pass-pipeline" || name == "p") {
      if (!flag.contains('=') && i + 1 < arguments.size())
        value = arguments[++i];
      passes.push_back(value.trim().str());
    } else if (!name.empty() && !isDriverFlag(name)) {
      passes.push_back(value.empty() ? name.str() : (name + "{" + value + "}").str());
    }
  }
}

/// The stages of the first pipe in a shell command.
std::vector<StringRef> stagesOf(StringRef command) {
  std::vector<StringRef> stages;
  std::size_t start = 0;
  std::size_t at = 0;
  for (; at < command.size(); ++at) {
    const StringRef rest = command.substr(at);
    if (rest.starts_with(";") || rest.starts_with("&&") || rest.starts_with("||"))
      break;
    if (rest[0] == '\'' || rest[0] == '"')
      at = std::min(command.find(rest[0], at + 1), command.size() - 1);
    else if (rest[0] == '|')
      stages.push_back(command.slice(std::exchange(start, at + 1), at));
  }
  stages.push_back(command.slice(start, at));
  return stages;
}

/// What the `*-opt` programs at the start of a pipe do, one after the other.
std::string pipelineOf(StringRef command) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  std::vector<std::string> passes;
  for (const StringRef stage : stagesOf(command)) {
    llvm::SmallVector<const char *> tokens;
    llvm::cl::TokenizeGNUCommandLine(stage, saver, tokens);
    const std::vector<StringRef> words(tokens.begin(), tokens.end());
    const auto program = llvm::ArrayRef(words).drop_until(
        [](StringRef word) { return word.ends_with("-opt") && word[0] != '-'; });
    if (program.empty())
      break;
    addPasses(program.drop_front(), passes);
  }
  if (passes.size() > 1)
    for (std::string &pass : passes)
      if (StringRef inner = pass; inner.consume_front("builtin.module(") && inner.consume_back(")"))
        pass = inner.str();
  return llvm::join(passes, ",");
}

} // namespace

std::vector<protocol::CodeLens> runLineLenses(const View &view) {
  std::vector<protocol::CodeLens> lenses;
  std::string command;
  std::optional<text::Span> firstLine;
  for (const auto &piece : view.source.pieces()) {
    const std::string_view comments =
        std::string_view(piece->text)
            .substr(0, piece->shape.kind == text::PieceKind::blank ? std::string_view::npos
                                                                   : piece->head);
    if (comments.find("RUN:") == std::string_view::npos)
      continue;
    text::Lexer lexer(comments);
    for (text::Token token = lexer.next(); token.kind != text::TokenKind::end;
         token = lexer.next()) {
      StringRef line = StringRef(token.text).ltrim("/ \t").rtrim();
      if (token.kind != text::TokenKind::comment || !line.consume_front("RUN:"))
        continue;
      if (!firstLine)
        firstLine = token.span().shifted(view.source.start(*piece));
      const bool continues = line.consume_back("\\");
      command += line;
      if (continues)
        continue;
      if (const std::string pipeline = pipelineOf(command); !pipeline.empty())
        lenses.push_back({view.range(*firstLine),
                          {"Run " + pipeline, "irlens.runPipeline",
                           std::vector{protocol::encode(
                               protocol::RunPipelineArgument{view.client.uri, pipeline})}}});
      command.clear();
      firstLine.reset();
    }
  }
  return lenses;
}

} // namespace irlens
