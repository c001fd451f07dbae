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

/// What the `*-opt` programs at the start of a shell pipe do, one after the other.
std::string pipelineOf(StringRef command) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char *> tokens;
  llvm::cl::TokenizeGNUCommandLine(command, saver, tokens);
  const std::vector<StringRef> all(tokens.begin(), tokens.end());

  std::vector<std::string> passes;
  for (llvm::ArrayRef<StringRef> words = all; !words.empty();) {
    const auto stage = words.take_until(
        [](StringRef word) { return word.starts_with("|") || word == "&&" || word == ";"; });
    const auto program =
        stage.drop_until([](StringRef word) { return word.ends_with("-opt") && word[0] != '-'; });
    if (program.empty())
      break;
    addPasses(program.drop_front(), passes);
    words = words.drop_front(stage.size());
    if (words.empty() || words.consume_front() != "|")
      break;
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
