#include "server/features/lit/Runner.h"

#include "passes/compat/Messages.h"
#include "server/compiler/Compiler.h"
#include "server/features/Uri.h"
#include "server/ir/Snapshot.h"

#include "llvm/ADT/StringExtras.h"

namespace irlens::lit {
namespace {

using compiler::PrintedMessage;
using llvm::StringRef;
using protocol::TestStatus;

constexpr StringRef standardInput = "<stdin>";

bool isTemporary(StringRef word) { return word.starts_with("%t") && !word.contains('/'); }

/// Any substitution but `%s` and `%%`: it leads to other files, or lit's configuration defines it.
bool needsLit(StringRef word) {
  for (std::size_t at = 0; (at = word.find('%', at)) < word.size() - 1 && at != StringRef::npos;
       at += 2) {
    const StringRef name =
        word.substr(at + 1).take_while([](char c) { return llvm::isAlpha(c) || c == '_'; });
    if (StringRef("{/:").contains(word[at + 1]) || (!name.empty() && name != "s"))
      return true;
  }
  return false;
}

/// Such as `%t.mlir`, `-o=%t` or `--input-file=%t`.
bool namesTemporary(StringRef argument) {
  const Flag flag(argument);
  return isTemporary(flag.name == "o" || flag.name == "input-file" ? flag.value.value_or("")
                                                                   : argument);
}

std::optional<std::string> obstacleOf(const Command &command) {
  for (const Pipe &pipe : command.pipes)
    for (const Invocation &stage : pipe) {
      if (command.obstacle)
        return command.obstacle;
      if (!stage.isOpt() && !stage.isFileCheck() && stage.program != "cat")
        return stage.program.empty() ? "a part of the pipe names no program"
                                     : "irlens does not run " + stage.program;
      for (const std::string &argument : stage.arguments)
        if (needsLit(argument) && !namesTemporary(argument))
          return "only lit can tell what " + argument + " stands for";
      if (stage.isFileCheck() && (&stage != &pipe.back() || stage.output || stage.errors) &&
          stage.output != "/dev/null" && stage.errors != "/dev/null")
        return "irlens does not print FileCheck's report as the program does";
      if (const auto obstacle = stage.isFileCheck() ? CheckOptions(stage).obstacle : std::nullopt)
        return obstacle;
    }
  return std::nullopt;
}

std::string shortened(StringRef text) {
  constexpr std::size_t longest = 300;
  return text.size() <= longest ? text.str() : text.take_front(longest).str() + "...";
}

class Shell {
public:
  Shell(const Runner &runner, const Lines &lines)
      : runner(runner), lines(lines), test(textOf(lines)), testName(runner.testName()) {}

  CommandResult run(const Command &next) {
    command = &next;
    result = {};
    result.reason = obstacleOf(next);
    for (const Pipe &pipe : next.pipes)
      result.isComplete = !result.reason && result.failures.empty() && runPipe(pipe);
    if (!result.failures.empty()) {
      result.status = TestStatus::failed;
      result.reason.reset();
    } else if (result.reason) {
      result.status = TestStatus::notRun;
      // It may have been meant to change any of them.
      files.clear();
    }
    return std::move(result);
  }

private:
  /// As in lit, a pipe fails if any of its programs does. Gives whether all of them ran.
  bool runPipe(const Pipe &pipe) {
    flow = {};
    for (const Invocation &stage : pipe) {
      if (stage.input && !read(*stage.input))
        return false;
      if (!result.failures.empty() && flow.text.empty())
        return false;
      // The shell empties the file before the program reads it.
      if (stage.output && files.contains(*stage.output))
        files[*stage.output].clear();
      Exit exit = stage.isOpt() ? opt(stage) : stage.isFileCheck() ? fileCheck(stage) : cat(stage);
      result.needsTool |= exit.needsTool;
      if (exit.kind == Exit::Kind::notRun)
        result.reason = result.reason.value_or(exit.reason);
      else if (exit.kind == Exit::Kind::crashed)
        fail(exit.reason);
      if (exit.kind == Exit::Kind::notRun || exit.kind == Exit::Kind::crashed)
        return false;
      if (stage.isNegated && exit.kind == Exit::Kind::succeeded)
        fail(stage.program + " succeeds, but 'not' expects it to fail");
      else if (!stage.isNegated && exit.kind == Exit::Kind::failed)
        explain(stage, exit);
      flow = {stage.output ? "" : exit.out, stage.program == "cat" && flow.isTest};
      if (stage.errors == "/dev/stdout")
        flow.text += exit.err;
      else if (stage.errors && !write(*stage.errors, std::move(exit.err)))
        return false;
      if (stage.output && !write(*stage.output, std::move(exit.out)))
        return false;
    }
    return true;
  }

  bool read(const std::string &file) {
    if (file == "%s" || file == "/dev/null")
      flow = {file == "%s" ? test : "", file == "%s"};
    else if (const auto found = files.find(file); found != files.end())
      flow = {found->second};
    else if (file != "-")
      result.reason = isTemporary(file) ? "no line that ran has written " + file
                                        : "it reads another file, " + file;
    return !result.reason;
  }

  bool write(const std::string &file, std::string text) {
    if (isTemporary(file))
      files[file] = std::move(text);
    else if (file != "/dev/null")
      result.reason = "it writes the file " + file;
    return !result.reason;
  }

  std::string expand(StringRef word) const {
    std::string expanded;
    while (!word.empty()) {
      if (word.consume_front("%s")) {
        expanded += testName;
        continue;
      }
      expanded += word.front();
      word = word.drop_front(word.starts_with("%%") ? 2 : 1);
    }
    return expanded;
  }

  Exit cat(const Invocation &stage) {
    if (stage.arguments.size() != 1 || !read(stage.arguments.front()))
      return Exit::notRun("irlens runs cat on one file only");
    return {.out = flow.text};
  }

  Exit opt(const Invocation &stage) {
    OptJob job{stage.program, runner.moreFlags, {}, standardInput.str()};
    std::optional<std::string> output;
    bool hasInput = false;
    const std::vector<std::string> &arguments = stage.arguments;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      Flag flag(arguments[i]);
      if (flag.name.empty()) {
        if (std::exchange(hasInput, true))
          return Exit::notRun(stage.program + " takes one input, and '" + arguments[i] +
                              "' is a second");
        if (!read(arguments[i]))
          return Exit::notRun("");
        job.inputName = arguments[i] == "-" ? job.inputName : expand(arguments[i]);
        continue;
      }
      flag.name = flag.name == "p" ? "pass-pipeline" : flag.name;
      const bool takesValue =
          flag.name == "o" || flag.name == "pass-pipeline" || flag.name.ends_with("-if-larger");
      if (takesValue && !flag.value && i + 1 < arguments.size())
        flag.value = arguments[++i];
      if (takesValue && !flag.value)
        return Exit::notRun(arguments[i] + " has no value");
      if (flag.name == "o")
        output = flag.value->str();
      else
        job.flags.push_back("--" + flag.name.str() + (flag.value ? '=' + expand(*flag.value) : ""));
    }
    std::string written;
    job.file = output && output != "-" ? &written : nullptr;
    job.input = flow.text;
    job.errorsToOutput = stage.errorsToOutput;
    Exit exit = runner.tool ? runTool(runner.snapshot, job, *runner.tool)
                            : runOpt(runner.snapshot, job, runner.timeout);
    if (job.file && !write(*output, std::move(written)))
      return Exit::notRun("");
    // A program that fails removes its output.
    if (job.file && exit.kind != Exit::Kind::succeeded)
      files.erase(*output);
    return exit;
  }

  Exit fileCheck(const Invocation &stage) {
    CheckOptions options(stage);
    if (options.inputFile && !read(*options.inputFile))
      return Exit::notRun("");
    for (std::vector<std::string> *words : {&options.defines, &options.implicitNots})
      for (std::string &word : *words)
        word = expand(word);
    Checked checked{options.activePrefixes(), flow.text};
    Exit exit = runner.checks ? runFileCheck(runner.snapshot, options, test, testName, flow.text,
                                             checked.matched)
                              : Exit();
    checked.passed = exit.kind == Exit::Kind::succeeded;
    checked.isIr = !flow.isTest && isOnlyIr(flow.text);
    if (!stage.isNegated)
      result.checked.push_back(std::move(checked));
    if (stage.errorsToOutput)
      exit.out = exit.err;
    return exit;
  }

  void fail(std::string message) {
    result.failures.push_back({command->place, "run", std::move(message)});
  }

  void explain(const Invocation &stage, const Exit &exit) {
    const std::size_t known = result.failures.size();
    const StringRef printed = stage.errorsToOutput ? exit.out : exit.err;
    if (stage.isFileCheck())
      explainChecks(CheckOptions(stage), messagesIn(printed, compiler::MessageFilter::all));
    else
      explainErrors(messagesIn(printed, compiler::MessageFilter::all));
    if (result.failures.size() == known)
      fail(stage.program + " fails" +
           (printed.empty() ? "" : ": " + shortened(printed.trim().split('\n').first)));
  }

  void explainErrors(const std::vector<PrintedMessage> &messages) {
    bool isInError = false;
    for (const PrintedMessage &message : messages) {
      const bool isHere = flow.isTest && message.line > 0 &&
                          (message.file == testName || message.file == standardInput);
      const LineSpan place =
          isHere ? restOfLine(lines, message.line - 1, std::max(message.column, 1U) - 1)
                 : command->place;
      const StringRef text = message.text;
      if (message.level != PrintedMessage::Level::note)
        isInError = message.level == PrintedMessage::Level::error;
      if (message.level == PrintedMessage::Level::error) {
        const bool isStale = compat::says(text, compat::Message::notProduced);
        result.failures.push_back(
            {place, isStale ? "staleExpectation" : "unexpected", message.text});
      } else if (isInError && isHere && !compat::says(text, compat::Message::currentOperation)) {
        result.failures.back().notes.emplace_back(place, message.text);
      }
    }
  }

  /// FileCheck follows each error with notes about places in its input.
  void explainChecks(const CheckOptions &options, const std::vector<PrintedMessage> &messages) {
    llvm::SmallVector<StringRef> output;
    StringRef(flow.text).split(output, '\n');
    const std::vector<Directive> directives = directivesOf(lines, {options});
    for (std::size_t i = 0; i < messages.size(); ++i) {
      const PrintedMessage &error = messages[i];
      if (error.level != PrintedMessage::Level::error)
        continue;
      const auto directive = std::ranges::find(
          directives, error.line - 1, [](const Directive &each) { return each.place.line; });
      Failure failure{command->place, "run", error.text};
      if (error.file == testName)
        failure = {directive == directives.end() ? restOfLine(lines, error.line - 1)
                                                 : directive->place,
                   "check", error.text};
      std::string nearest;
      std::string values;
      for (; i + 1 < messages.size() && messages[i + 1].level == PrintedMessage::Level::note; ++i) {
        const PrintedMessage &note = messages[i + 1];
        const StringRef text = note.text;
        if (text.starts_with("with \"") && StringRef(values).count('\n') < 4)
          values += '\n' + shortened(text);
        const bool isStart = text == "scanning from here";
        if (note.file != standardInput || note.line > output.size() ||
            !(isStart || text == "possible intended match here" || text == "found here" ||
              text.ends_with("match was here")))
          continue;
        // A search that starts at the end of a line is about the next one.
        std::size_t line = note.line - 1;
        if (isStart && line + 1 < output.size() &&
            (directive == directives.end() || directive->suffix != "-SAME"))
          line += note.column > output[line].trim().size() ? 1 : 0;
        nearest = (isStart                        ? "\nthe search starts at: "
                   : text.starts_with("possible") ? "\nnearest output: "
                                                  : "\nfound in: ") +
                  shortened(output[line].trim());
      }
      failure.message += nearest + values;
      result.failures.push_back(std::move(failure));
    }
  }

  const Runner &runner;
  const Lines &lines;
  const std::string test;
  const std::string testName;
  std::map<std::string, std::string> files;
  const Command *command = nullptr;
  CommandResult result;
  /// What the next program of the pipe reads.
  struct {
    std::string text;
    bool isTest = false;
  } flow;
};

} // namespace

std::string Runner::testName() const {
  return pathOfUri(snapshot.client.uri).value_or("test.mlir");
}

std::vector<CommandResult> Runner::run(const Lines &lines, const Script &script) const {
  Shell shell(*this, lines);
  std::vector<CommandResult> results;
  for (const Command &command : script.commands) {
    if (script.unsupported)
      results.push_back({TestStatus::notRun, script.unsupported});
    else if (snapshot.checkpoint(results.size(), script.commands.size()))
      results.push_back(shell.run(command));
    else
      results.push_back({TestStatus::notRun, "it was cancelled"});
  }
  return results;
}

} // namespace irlens::lit
