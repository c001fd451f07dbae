#include "server/features/lit/Writer.h"

#include "server/features/lit/Patterns.h"
#include "server/features/lit/Runner.h"
#include "server/ir/Snapshot.h"
#include "server/text/Lexer.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

namespace irlens::lit {
namespace {

using llvm::StringRef;
using protocol::Expected;
using Blocks = std::vector<CheckBlock>;

protocol::Error refusal(const std::string &why) {
  return {.message = "No CHECK lines were written: " + why};
}

/// Changes to the lines of a test.
struct Rewrite {
  /// The lines to put above a line.
  std::map<std::uint32_t, Lines> inserted;
  /// The column from which a line is cut; from 0, the line goes.
  std::map<std::uint32_t, std::uint32_t> cut;

  /// Also gives, for each line of the result, the line that it was.
  Lines apply(const Lines &lines, std::vector<std::optional<std::uint32_t>> &was) const {
    Lines result;
    for (std::uint32_t line = 0; line <= lines.size(); ++line) {
      if (const auto found = inserted.find(line); found != inserted.end())
        llvm::append_range(result, found->second);
      was.resize(result.size());
      const auto found = cut.find(line);
      if (line == lines.size() || (found != cut.end() && found->second == 0))
        continue;
      result.push_back(
          lines[line].substr(0, found == cut.end() ? std::string::npos : found->second));
      was.emplace_back(line);
    }
    return result;
  }

  /// One for each run of lines that changes.
  std::vector<protocol::TextEdit> edits(const View &view) const {
    const text::Source &source = view.source;
    const text::Span first = source.line(0);
    const std::string end =
        source.lineCount() > 1 ? source.text({first.end, source.line(1).begin}) : "\n";
    const auto startOf = [&](std::uint32_t line) {
      return line < source.lineCount() ? source.line(line).begin : source.size();
    };
    std::vector<std::pair<text::Span, std::string>> changes;
    const auto add = [&](text::Span span, const std::string &text) {
      if (changes.empty() || changes.back().first.end != span.begin)
        changes.emplace_back(span, "");
      changes.back().first.end = span.end;
      changes.back().second += text;
    };
    for (std::uint32_t line = 0; line <= source.lineCount(); ++line) {
      if (const auto found = inserted.find(line); found != inserted.end() && !found->second.empty())
        add({startOf(line), startOf(line)},
            (line == source.lineCount() && startOf(line - 1) < source.size() &&
                     !cut.contains(line - 1)
                 ? end
                 : "") +
                llvm::join(found->second, end) + end);
      if (const auto found = cut.find(line); found != cut.end())
        add(found->second == 0 ? text::Span{startOf(line), startOf(line + 1)}
                               : spanOf(source, {line, found->second, INT32_MAX}),
            "");
    }
    std::vector<protocol::TextEdit> result;
    for (auto &[span, text] : changes)
      if (source.text(span) != text)
        result.push_back({view.range(span), std::move(text)});
    return result;
  }
};

/// What one FileCheck reads.
struct Output {
  std::vector<std::string> prefixes;
  /// For each chunk of the test.
  std::vector<Blocks> chunks;
};

std::vector<StringRef> partsOf(StringRef output) {
  const auto parts = llvm::split(output, "// -----\n");
  return {parts.begin(), parts.end()};
}

class Writer {
public:
  Writer(const Runner &runner, const protocol::WriteChecksParams &params)
      : snapshot(runner.snapshot), params(params), runner(runner), lines(linesOf(snapshot.source)),
        script(lines, !runner.tool), chunks(chunksOf(snapshot.source)),
        directives(directivesOf(lines, checksOf(script))) {}

  bool needsTool() const { return llvm::any_of(before, std::mem_fn(&CommandResult::needsTool)); }

  Expected<protocol::WriteChecksResult> write() {
    if (script.expectedFailure)
      return refusal("the test is marked as one that fails");
    if (checksOf(script).empty())
      return refusal("no RUN line pipes into FileCheck %s");
    if (const std::optional<protocol::Error> error = readOutputs())
      return *error;
    // A prefix may not go unused, so the RUN lines' own prefixes get a turn after the shared ones.
    std::optional<protocol::Error> firstError;
    for (const bool prefersShared : {true, false}) {
      rewrite = {};
      std::optional<protocol::Error> error = plan(prefersShared);
      if (!error && !(error = verify()))
        return protocol::WriteChecksResult{snapshot.version, rewrite.edits(snapshot)};
      firstError = firstError.value_or(*error);
      if (llvm::all_of(outputs, [](const Output &each) { return each.prefixes.size() == 1; }))
        break;
    }
    return *firstError;
  }

private:
  std::optional<protocol::Error> readOutputs() {
    before = runner.run(lines, script);
    const Runner locating{snapshot,
                          params.timeout,
                          runner.tool,
                          {"--mlir-print-debuginfo", "--mlir-print-local-scope"},
                          false};
    const std::vector<CommandResult> located = locating.run(lines, script);
    for (const auto [command, result, other] : llvm::zip(script.commands, before, located)) {
      const std::string where = "the RUN line on line " + std::to_string(command.place.line + 1);
      const bool hasChecks = llvm::any_of(command.pipes, [](const Pipe &pipe) {
        return llvm::any_of(pipe, std::mem_fn(&Invocation::isFileCheck));
      });
      if (hasChecks && result.reason)
        return refusal(where + " cannot be run, since " + *result.reason);
      if (hasChecks && result.checked.empty() && !result.failures.empty())
        return refusal(where + " fails: " + result.failures.front().message);
      for (const auto [index, checked] : llvm::enumerate(result.checked)) {
        if (!checked.isIr) {
          keptPrefixes.insert(checked.prefixes.begin(), checked.prefixes.end());
          continue;
        }
        const std::vector<StringRef> parts = partsOf(checked.input);
        std::vector<StringRef> locatedParts =
            partsOf(index < other.checked.size() ? StringRef(other.checked[index].input) : "");
        locatedParts.resize(parts.size());
        Output &output = outputs.emplace_back(Output{checked.prefixes});
        for (const auto [part, withPlaces] : llvm::zip(parts, locatedParts))
          output.chunks.push_back(patternsFor(part, withPlaces, lines, runner.testName()));
        if (parts.size() != chunks.size())
          output.chunks = distribute(output.chunks);
      }
    }
    if (llvm::none_of(directives,
                      [&](const Directive &each) { return isRewritten(each.prefix); }) &&
        llvm::none_of(outputs,
                      [&](const Output &each) { return isRewritten(each.prefixes.back()); }))
      return refusal("FileCheck reads a report or diagnostics here, and not just IR");
    return std::nullopt;
  }

  /// The lines for diagnostics, for reports and for `not FileCheck` stay as they are.
  bool isRewritten(const std::string &prefix) const {
    return !keptPrefixes.contains(prefix) && llvm::any_of(outputs, [&](const Output &each) {
      return llvm::is_contained(each.prefixes, prefix);
    });
  }

  /// Without `--split-input-file`, the functions of all chunks come out as one module.
  std::vector<Blocks> distribute(const std::vector<Blocks> &parts) const {
    std::vector<Blocks> result(chunks.size());
    std::size_t current = 0;
    for (const Blocks &blocks : parts)
      for (const CheckBlock &block : blocks) {
        for (std::size_t at = current; at < chunks.size(); ++at)
          if (functionOf(block, chunks[at])) {
            current = at;
            break;
          }
        result[current].push_back(block);
      }
    return result;
  }

  static const FunctionLines *functionOf(const CheckBlock &block, const ChunkLines &chunk) {
    const auto found = std::ranges::find(chunk.functions, block.name, &FunctionLines::name);
    return found == chunk.functions.end() ? nullptr : &*found;
  }

  /// The prefixes whose lines a label with `prefix` stands before in every FileCheck.
  std::vector<std::string> readWith(const std::string &prefix) const {
    std::set<std::string> with;
    std::set<std::string> without;
    for (const Output &output : outputs)
      (llvm::is_contained(output.prefixes, prefix) ? with : without)
          .insert(output.prefixes.begin(), output.prefixes.end());
    std::vector<std::string> prefixes;
    std::ranges::set_difference(with, without, std::back_inserter(prefixes));
    return prefixes;
  }

  /// The function that a directive of `chunk` is about: the last one that a label opened, or else
  /// the one that it stands in or above. Null for the checks of aliases.
  std::vector<std::pair<const Directive *, const FunctionLines *>>
  ownersIn(const ChunkLines &chunk) const {
    std::vector<std::pair<const Directive *, const FunctionLines *>> owners;
    std::map<std::string, const FunctionLines *> opened;
    std::set<const FunctionLines *> labelled;
    for (const Directive &directive : directives)
      if (chunk.contains(directive.place.line) && isRewritten(directive.prefix))
        labelled.insert(owners.emplace_back(&directive, functionOpenedBy(directive, chunk)).second);
    for (auto &[directive, owner] : owners) {
      const std::uint32_t line = directive->place.line;
      const auto next = llvm::find_if(
          chunk.functions, [&](const FunctionLines &each) { return each.lastLine >= line; });
      const FunctionLines *near = next == chunk.functions.end() ? nullptr : &*next;
      if (owner || directive->isLabel())
        for (const std::string &prefix : readWith(directive->prefix))
          opened[prefix] = owner;
      else if (directive->pattern.starts_with("#") || directive->pattern.starts_with("!"))
        owner = nullptr;
      else if (near && !labelled.contains(near) &&
               (near->firstLine <= line || !opened.contains(directive->prefix)))
        owner = near;
      else if (const auto found = opened.find(directive->prefix); found != opened.end())
        owner = found->second;
    }
    return owners;
  }

  std::optional<protocol::Error> plan(bool prefersShared) {
    const std::uint32_t line = params.position ? params.position->line : 0;
    for (const auto [index, chunk] : llvm::enumerate(chunks)) {
      if (params.position && &chunk != &chunkAt(chunks, line))
        continue;
      const FunctionLines *only = nullptr;
      if (params.position && !params.wholeChunk.value_or(false) &&
          !(only = functionAt(chunk, line)))
        return refusal("there is no function here");
      std::vector<Blocks> wanted;
      wanted.reserve(outputs.size());
      for (const Output &output : outputs)
        wanted.push_back(output.chunks[index]);
      if (llvm::all_of(wanted, std::mem_fn(&Blocks::empty)) && (only || isBroken(chunk))) {
        if (params.position)
          return refusal("this chunk has no output, as after an error");
        continue;
      }
      for (Blocks &blocks : wanted)
        if (only)
          narrow(blocks, chunk, *only);
      if (auto error = planChunk(chunk, only, wanted, prefersShared))
        return error;
    }
    return std::nullopt;
  }

  /// Its output is missing for an error, and not because the passes removed everything.
  bool isBroken(const ChunkLines &chunk) const {
    return chunk.functions.empty() || llvm::any_of(before, [&](const CommandResult &result) {
             return llvm::any_of(result.failures, [&](const Failure &failure) {
               return failure.code != "check" && chunk.contains(failure.place.line);
             });
           });
  }

  static void narrow(Blocks &blocks, const ChunkLines &chunk, const FunctionLines &function) {
    std::erase_if(blocks, [&](const CheckBlock &block) { return block.name != function.name; });
    // Other modules of the chunk may have a function of that name.
    const std::size_t twins =
        std::count_if(chunk.functions.data(), &function,
                      [&](const FunctionLines &each) { return each.name == function.name; });
    blocks = {twins < blocks.size()
                  ? blocks[twins]
                  : CheckBlock{function.name, {{"-NOT", '@' + function.name + '('}}}};
  }

  const FunctionLines *functionAt(const ChunkLines &chunk, std::uint32_t line) const {
    for (const auto &[directive, owner] : ownersIn(chunk))
      if (directive->place.line == line && owner)
        return owner;
    for (const FunctionLines &function : chunk.functions)
      if (function.lastLine >= line)
        return &function;
    return nullptr;
  }

  std::optional<protocol::Error> planChunk(const ChunkLines &chunk, const FunctionLines *only,
                                           const std::vector<Blocks> &wanted, bool prefersShared) {
    const auto owners = ownersIn(chunk);
    for (const auto &[directive, owner] : owners)
      if (!only || owner == only) {
        const StringRef lead =
            StringRef(lines[directive->place.line]).take_front(directive->place.begin);
        text::Lexer lexer(lead);
        text::Token token = lexer.next();
        while (token.kind != text::TokenKind::end && token.kind != text::TokenKind::comment)
          token = lexer.next();
        if (token.kind == text::TokenKind::end)
          return refusal("on line " + std::to_string(directive->place.line + 1) + ", " +
                         directive->prefix + " is not in a comment");
        // Code and prose before the directive stay.
        rewrite.cut[directive->place.line] =
            lead.ltrim(" \t/").empty() ? 0 : lead.rtrim(" \t/").size();
      }
    // Outputs with the same functions can share a prefix for some of them only.
    const bool isAligned = llvm::all_of(wanted, [&](const Blocks &blocks) {
      return std::ranges::equal(blocks, wanted.front(), {}, &CheckBlock::name, &CheckBlock::name);
    });
    std::vector<std::vector<std::uint32_t>> places;
    places.reserve(wanted.size());
    for (const Blocks &blocks : wanted)
      places.push_back(only ? std::vector(blocks.size(), placeFor(*only, owners))
                            : placesFor(chunk, blocks));
    for (std::size_t first = 0; first < (isAligned ? wanted.front().size() : 1); ++first) {
      std::vector<llvm::ArrayRef<CheckBlock>> parts;
      parts.reserve(wanted.size());
      for (const llvm::ArrayRef<CheckBlock> blocks : wanted)
        parts.push_back(isAligned ? blocks.slice(first, 1) : blocks);
      const auto prefixes = choosePrefixes(parts, prefersShared);
      if (!prefixes)
        return prefixes.error();
      for (const auto &[output, prefix] : *prefixes)
        for (const auto [index, block] : llvm::enumerate(parts[output]))
          insert(places[output][first + index], prefix, block);
    }
    return std::nullopt;
  }

  /// The outputs to write lines for, each with a prefix that only outputs with those lines read.
  Expected<std::map<std::size_t, std::string>>
  choosePrefixes(const std::vector<llvm::ArrayRef<CheckBlock>> &wanted, bool prefersShared) const {
    std::map<std::size_t, std::string> chosen;
    std::vector<bool> isDone(outputs.size());
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      if (isDone[index])
        continue;
      std::vector<std::string> prefixes = outputs[index].prefixes;
      if (!prefersShared)
        std::ranges::reverse(prefixes);
      const auto reads = [&](std::size_t other, const std::string &prefix) {
        return llvm::is_contained(outputs[other].prefixes, prefix);
      };
      const auto prefix = llvm::find_if(prefixes, [&](const std::string &each) {
        return isRewritten(each) && llvm::all_of(llvm::seq(outputs.size()), [&](std::size_t other) {
                 return !reads(other, each) || (!isDone[other] && wanted[other] == wanted[index]);
               });
      });
      if (prefix == prefixes.end())
        return refusal("RUN lines with different output share the prefix " + prefixes.front());
      for (std::size_t other = 0; other < outputs.size(); ++other)
        isDone[other] = isDone[other] || reads(other, *prefix);
      chosen[index] = *prefix;
    }
    return chosen;
  }

  /// Above the comments that point at the function's first line by their place.
  std::uint32_t above(const FunctionLines &function) const {
    std::uint32_t line = function.firstLine;
    while (line > 0 && StringRef(lines[line - 1]).ltrim(" \t/").starts_with("expected-"))
      --line;
    return line;
  }

  /// Where its old lines were, or as near to it as the order of the other functions' lines allows.
  std::uint32_t
  placeFor(const FunctionLines &function,
           llvm::ArrayRef<std::pair<const Directive *, const FunctionLines *>> owners) const {
    std::uint32_t line = above(function);
    for (const auto &[directive, owner] : owners) {
      const std::uint32_t at = directive->place.line;
      if (owner == &function && at > function.lastLine)
        return at;
      if (owner == &function || (owner && owner > &function))
        return std::min(at, line);
      if (owner)
        line = std::max(line, at + 1);
    }
    return line;
  }

  /// Each block goes above its function, as long as that keeps them in the order of the output.
  std::vector<std::uint32_t> placesFor(const ChunkLines &chunk, const Blocks &blocks) const {
    std::vector<std::uint32_t> places(blocks.size());
    std::uint32_t limit =
        chunk.endLine - (&chunk == &chunks.back() && !lines.back().empty() ? 0 : 1);
    for (std::size_t index = blocks.size(); index-- > 0;) {
      if (const FunctionLines *function = functionOf(blocks[index], chunk))
        limit = std::min(limit, above(*function));
      places[index] = limit;
    }
    return places;
  }

  void insert(std::uint32_t line, const std::string &prefix, const CheckBlock &block) {
    const StringRef below = line < lines.size() ? StringRef(lines[line]) : "";
    const std::string margin = below.take_while(llvm::isSpace).str();
    for (const CheckLine &each : block.lines) {
      std::string head = prefix + each.suffix + ':';
      head.resize(prefix.size() + std::string_view("-LABEL: ").size(), ' ');
      rewrite.inserted[line].push_back(margin + "// " + head + each.pattern);
    }
  }

  /// The new lines must match, and nothing may fail that did not.
  std::optional<protocol::Error> verify() const {
    std::vector<std::optional<std::uint32_t>> was;
    const Lines changed = rewrite.apply(lines, was);
    const Script changedScript(changed, !runner.tool);
    const std::vector<Directive> all = directivesOf(changed, checksOf(changedScript));
    const std::vector<CommandResult> after = runner.run(changed, changedScript);
    for (const auto [old, now] : llvm::zip(before, after)) {
      const bool missesNewLine = llvm::any_of(now.checked, [&](const Checked &checked) {
        return !checked.passed && llvm::any_of(all, [&](const Directive &each) {
          return !was[each.place.line] && each.suffix != "-NOT" &&
                 llvm::is_contained(checked.prefixes, each.prefix) &&
                 !checked.matched.contains(each.place.line);
        });
      });
      for (const Failure &failure : now.failures) {
        const std::optional<std::uint32_t> line = was[failure.place.line];
        const auto hadMatched = [&](const Checked &checked) {
          return checked.passed || checked.matched.contains(*line);
        };
        const auto isSame = [&](const Failure &other) {
          return other.place.line == line && other.code == failure.code;
        };
        // What fails on a RUN line, such as `--implicit-check-not`, may well be about the new
        // lines.
        const bool isOld = line && failure.code != "run" &&
                           (llvm::any_of(old.failures, isSame) ||
                            (failure.code == "check" && llvm::none_of(old.checked, hadMatched)));
        if (!isOld || (missesNewLine && failure.code == "check"))
          return refusal("with them, " +
                         (line ? "line " + std::to_string(*line + 1)
                               : "'" + StringRef(changed[failure.place.line]).trim().str() + "'") +
                         " fails: " + StringRef(failure.message).split('\n').first.str());
      }
      if (now.reason && !old.reason)
        return refusal(*now.reason);
    }
    return std::nullopt;
  }

  Snapshot &snapshot;
  const protocol::WriteChecksParams &params;
  const Runner runner;
  const Lines lines;
  const Script script;
  const std::vector<ChunkLines> chunks;
  const std::vector<Directive> directives;
  std::vector<CommandResult> before;
  std::vector<Output> outputs;
  std::set<std::string> keptPrefixes;
  Rewrite rewrite;
};

} // namespace

Attempt<protocol::WriteChecksResult> writeChecks(const Runner &runner,
                                                 const protocol::WriteChecksParams &params) {
  Writer writer(runner, params);
  Expected<protocol::WriteChecksResult> written = writer.write();
  if (!written)
    return {std::nullopt, written.error().message, writer.needsTool()};
  return {std::move(*written), "", writer.needsTool()};
}

} // namespace irlens::lit
