/// `irlens explain`: what a hover says of the ops on one line.

#include "server/cli/Client.h"
#include "server/cli/SourceText.h"
#include "server/cli/Subcommand.h"
#include "server/cli/Terminal.h"
#include "server/cli/check/Report.h"
#include "server/cli/explain/Question.h"
#include "server/cli/explain/Text.h"
#include "server/features/Wording.h"

#include <algorithm>
#include <filesystem>
#include <iostream>

namespace irlens::explain {
namespace {

using protocol::Expected;
using protocol::ExplainedOp;
using protocol::ExplainResult;

void printLine(const std::string &text) { std::cout << printable(text) << '\n'; }

void print(const ExplainResult &result, const std::string &document, const std::string &path) {
  if (result.source)
    printLine(quoted(*result.source));
  for (const ExplainedOp &op : result.ops) {
    std::vector<std::string> lines = linesOf(op, result);
    lines.front().insert(0, document + ":");
    std::ranges::for_each(lines, printLine);
  }
  for (const protocol::Undecided &undecided : result.undecided)
    printLine(undecided.message + " [" + undecided.code + "]");
  const std::size_t shown = result.ops.size();
  if (result.examined > shown)
    printLine("--all shows " + counted(result.examined - shown, "more op") +
              (result.remarkable > shown
                   ? ", " + std::to_string(result.remarkable - shown) + " with a remark."
                   : "."));
  std::ranges::for_each(notesOn(result, path), printLine);
}

/// A line of LLVM's text becomes that of its op. Bitcode has no lines but those of its MLIR. Gives
/// an exit code.
int moveToImportedLine(Client &client, Question &question) {
  const std::string &path = question.irPath;
  const std::string advice =
      "--as-mlir takes a line of '" + documentName(path, /*isImported=*/true) + "'.";
  const auto params = asLineOfLlvmText(question, Roots::everywhere());
  if (std::error_code ignored; !params)
    return std::filesystem::is_regular_file(path, ignored)
               ? exitClean
               : complain("LLVM IR must be in a file to be asked by its own lines. " + advice);
  Expected<protocol::ImportedLineResult> imported;
  client.ask<protocol::ImportedLineResult>("irlens/importedLine", *params,
                                           [&](auto answer) { imported = std::move(answer); });
  client.run();
  if (!imported)
    return complain(path + ": " + imported.error().message);
  if (imported->whyNone)
    return complain(path + ": " + imported->whyNone->message + " " + advice, exitFailure);
  question.params.line = imported->line;
  question.params.position.reset();
  return exitClean;
}

class ExplainCommand : public Subcommand {
public:
  Description describe() override {
    return {
        "explain",
        "Say all that is known of the ops on one line, of the IR or of its source",
        {{.names = "place",
          .target = &arguments,
          .help = "The line. For one of a source file, then its IR, unless that is beside it",
          .valueName = "FILE:LINE [IR]",
          .required = true},
         {"--source", &isSourceLine, "LINE is one of the source, even if FILE is the IR"},
         {"--as-mlir", &isAsMlir,
          "LINE is one of the MLIR that a .ll file becomes, as reports give it"},
         {"--all", &showsAll, "Show all of the line's ops, and not the first few"},
         {"--format",
          &format,
          "Text, or the result of irlens/explain",
          "FORMAT",
          {"text", "json"}}},
        "  irlens explain a.mlir:12          The op there, and the source line that it is from\n"
        "  irlens explain a.c:7              The ops from that line, in a.ll or a.mlir\n"
        "  irlens explain model.py:30 a.mlir The same, in that IR"};
  }

  int run(const Toolkit &toolkit) override {
    Expected<Question> question = readQuestion(arguments, isSourceLine);
    if (!question)
      return complain(question.error().message);
    const std::string &path = question->irPath;
    if (showsAll || format == "json")
      question->params.limit = UINT32_MAX;
    Client client(toolkit);
    Expected<std::string> uri;
    Expected<ExplainResult> result;
    client.open(path, [&](Expected<std::string> opened) { uri = std::move(opened); });
    client.run();
    if (!uri)
      return complain(uri.error().message);
    if (client.isImported(*uri) && !isAsMlir && !question->isAsMlir && !question->params.source)
      if (const int exitCode = moveToImportedLine(client, *question); exitCode != exitClean)
        return exitCode;
    question->params.textDocument.uri = *uri;
    client.ask<ExplainResult>("irlens/explain", question->params,
                              [&](auto answer) { result = std::move(answer); });
    client.run();
    if (!result)
      return complain(path + ": " + result.error().message);

    const std::string document = documentName(path, client.isImported(*uri));
    if (format == "json")
      printJson(*result, client.source(*uri));
    else if (!result->whyNone)
      print(*result, document, path);
    else if (result->source)
      std::cout << noteIfNewer(result->source->path, path);
    return result->whyNone ? complain(document + ": " + result->whyNone->message, exitFailure)
                           : exitClean;
  }

private:
  static void printJson(ExplainResult result, const text::Source &source) {
    for (ExplainedOp &op : result.ops)
      op.position = check::inUtf16(source, op.position);
    for (protocol::Undecided &undecided : result.undecided)
      check::convertColumns(undecided, source);
    std::cout << protocol::encode(result).text << '\n';
  }

  std::vector<std::string> arguments;
  std::string format = "text";
  bool isSourceLine = false;
  bool isAsMlir = false;
  bool showsAll = false;
};

} // namespace
} // namespace irlens::explain

namespace irlens {

std::unique_ptr<Subcommand> makeExplainCommand() {
  return std::make_unique<explain::ExplainCommand>();
}

} // namespace irlens
