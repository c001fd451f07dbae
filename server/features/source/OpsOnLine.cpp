/// `irlens/opsOnLine`.

#include "server/features/source/OpsOnLine.h"

#include "server/features/Features.h"
#include "server/features/Uri.h"
#include "server/features/Wording.h"
#include "server/features/source/SourceFiles.h"
#include "server/features/source/SourceLocations.h"
#include "server/ir/Snapshot.h"

#include "llvm/ADT/StringExtras.h"

#include <filesystem>

namespace irlens {
namespace {

namespace fs = std::filesystem;

/// What one source file has at and around the line that is looked for.
struct FileUse {
  std::vector<text::OpRef> own;
  std::vector<text::OpRef> called;
  /// The nearest lines that have ops, or 0.
  std::uint32_t before = 0;
  std::uint32_t after = 0;
  /// On any line.
  std::size_t ops = 0;

  void add(text::OpRef op, std::uint32_t line, bool isOwn, std::uint32_t wanted) {
    ops += isOwn ? 1 : 0;
    if (line < wanted)
      before = std::max(before, line);
    else if (line > wanted)
      after = after == 0 ? line : std::min(after, line);
    else if (!(!own.empty() && own.back() == op) && !(!called.empty() && called.back() == op))
      (isOwn ? own : called).push_back(op);
  }
};
using FileUses = std::map<std::string, FileUse>;

std::string listed(std::vector<std::string> paths) {
  constexpr std::size_t most = 4;
  std::ranges::stable_partition(paths,
                                [](const std::string &path) { return !isLibraryPath(path); });
  const std::size_t more = paths.size() - std::min(paths.size(), most);
  paths.resize(paths.size() - more);
  return llvm::join(paths, ", ") + (more > 0 ? " and " + counted(more, "other file") : "");
}

class LineSearch {
public:
  explicit LineSearch(Snapshot &snapshot)
      : snapshot(snapshot), navigator(snapshot.source), locations(snapshot) {}

  void findFrom(const protocol::SourceLine &wanted) {
    const FileUses files = filesUsed(wanted.line);
    if (files.empty()) {
      result.whyNone = {"noLocations",
                        "The IR has no source locations. " + std::string(locationAdvice)};
      return;
    }
    const std::vector<std::string> paths =
        wanted.path ? filesNamed(files, *wanted.path) : std::vector{mainFile(files)};
    if (paths.size() > 1) {
      result.whyNone = {"ambiguousFile", *wanted.path + " could be " + listed(paths) + "."};
    } else if (paths.empty()) {
      std::vector<std::string> names;
      llvm::copy(llvm::make_first_range(files), std::back_inserter(names));
      result.whyNone = {"otherFile", "No op comes from " + *wanted.path + ". The IR is from " +
                                         listed(names) + "."};
    } else {
      result.source = {paths.front(), wanted.line};
      addAll(files.at(paths.front()));
    }
  }

  void findOn(std::uint32_t line) {
    if (line > snapshot.source.lineCount()) {
      result.whyNone = {"noOps", "The IR ends before line " + std::to_string(line) + "."};
      return;
    }
    const text::Span span = snapshot.source.line(line - 1);
    for (const text::Unit *unit : snapshot.source.unitsIn(span))
      forEachOp(*unit, [&](text::OpRef op) {
        if (span.contains(op.span().begin))
          add(op);
      });
    const std::string text = snapshot.source.text(span);
    if (const text::Token first = text::Lexer(text).nextCode();
        result.ops.empty() && first.kind != text::TokenKind::end)
      findAt(span.begin + first.offset);
    std::ranges::sort(result.ops, {}, &protocol::OpOnLine::range);
  }

  void findAt(text::Offset offset) {
    if (const text::OpRef op = opAround(navigator, offset))
      add(op);
  }

  protocol::OpsOnLineResult finish() && {
    if (result.ops.empty() && !result.whyNone)
      result.whyNone = {"noOps", "There is no op there."};
    return std::move(result);
  }

private:
  void forEachOp(const text::Unit &unit, llvm::function_ref<void(text::OpRef)> visit) {
    if (unit.kind != text::UnitKind::ops && unit.kind != text::UnitKind::module)
      return;
    const text::UnitIndex &index = navigator.index(unit);
    for (text::OpRef op{&index, 0}; op.id < index.scopes->ops.size(); ++op.id)
      visit(op);
  }

  FileUses filesUsed(std::uint32_t wanted) {
    FileUses files;
    const auto note = [&](text::OpRef op) {
      const SourceLocations::Places places = locations.of(op);
      const SourceLocations::Place *own = SourceLocations::ownAmong(places);
      for (const SourceLocations::Place &place : places)
        if (place.line != 0)
          files[place.file->path].add(op, place.line, &place == own, wanted);
    };
    const std::vector<const text::Unit *> units =
        snapshot.source.unitsIn({0, snapshot.source.size()});
    for (std::size_t i = 0; i < units.size() && snapshot.checkpoint(i, units.size()); ++i)
      forEachOp(*units[i], note);
    return files;
  }

  static std::vector<std::string> filesNamed(const FileUses &files, const std::string &name) {
    const std::string wanted = fs::path(name).lexically_normal();
    if (files.contains(wanted))
      return {wanted};
    // The longer the end that two paths share, the likelier that they are one file. The front has
    // the last word, since it may read them.
    const fs::path asked = wanted;
    std::map<std::ptrdiff_t, std::vector<std::string>> bySharedParts;
    for (const std::string &path : llvm::make_first_range(files)) {
      const fs::path named = path;
      const std::vector<fs::path> theirs(named.begin(), named.end());
      const std::vector<fs::path> ours(asked.begin(), asked.end());
      const auto [left, right] =
          std::mismatch(ours.rbegin(), ours.rend(), theirs.rbegin(), theirs.rend());
      const bool isEnd = left == ours.rend() || right == theirs.rend();
      if (isEnd || (left != ours.rbegin() && asked.is_absolute() && !isLibraryPath(path)))
        bySharedParts[left - ours.rbegin()].push_back(path);
    }
    return bySharedParts.empty() ? std::vector<std::string>() : bySharedParts.rbegin()->second;
  }

  /// Headers often have more ops than the file that includes them.
  std::string mainFile(const FileUses &files) const {
    const std::string stem = fs::path(pathOfUri(snapshot.client.uri).value_or("")).stem();
    const auto rank = [&](const FileUses::value_type &file) {
      const fs::path path = file.first;
      return std::tuple(!isLibraryPath(file.first), !path.extension().string().starts_with(".h"),
                        path.stem() == stem, file.second.ops);
    };
    return std::ranges::max_element(files, {}, rank)->first;
  }

  void addAll(const FileUse &file) {
    for (const text::OpRef op : llvm::concat<const text::OpRef>(file.own, file.called))
      add(op);
    if (!result.ops.empty())
      return;
    std::vector<std::string> nearest;
    for (const std::uint32_t line : {file.before, file.after})
      if (line != 0)
        nearest.push_back("line " + std::to_string(line));
    result.whyNone = {"noOps", "No op comes from line " + std::to_string(result.source->line) +
                                   " of " + result.source->path + ". Some come from " +
                                   llvm::join(nearest, " and ") + "."};
  }

  void add(text::OpRef op) {
    if (++result.total <= protocol::OpsOnLineResult::mostOps)
      result.ops.push_back(
          {snapshot.range(op.span()), std::string(op->name), locations.sourceOf(op)});
  }

  Snapshot &snapshot;
  text::Navigator navigator;
  SourceLocations locations;
  protocol::OpsOnLineResult result{snapshot.version};
};

} // namespace

protocol::Expected<protocol::OpsOnLineResult> opsOnLine(Snapshot &snapshot,
                                                        const protocol::LineParams &params) {
  const std::array given{params.source.has_value(), params.line.has_value(),
                         params.position.has_value()};
  if (llvm::count(given, true) != 1)
    return protocol::Error{protocol::ErrorCode::invalidParams,
                           "params must have exactly one of source, line and position"};
  if (params.line == 0U || (params.source && params.source->line == 0))
    return protocol::Error{protocol::ErrorCode::invalidParams,
                           params.line ? "params.line counts from 1"
                                       : "params.source.line counts from 1"};
  LineSearch search(snapshot);
  if (params.source)
    search.findFrom(*params.source);
  else if (params.line)
    search.findOn(*params.line);
  else
    search.findAt(snapshot.offset(*params.position));
  return std::move(search).finish();
}

static void askOpsOnLine(MethodCall &call, const protocol::LineParams &params) {
  call.ask(Lane::analyser, "irlens/opsOnLine", protocol::encode(params),
           [&call, wanted = params.source](const MethodTable::Result &json) {
             const auto found =
                 json ? protocol::decodeText<protocol::OpsOnLineResult>(json->text) : json.error();
             if (!found)
               return call.reply(found.error());
             findIfOtherFile(call, wanted, found->source,
                             [&call, json, version = found->version](const auto &why) {
                               call.reply(why ? protocol::encode(protocol::OpsOnLineResult{
                                                    .version = version, .whyNone = why})
                                              : *json);
                             });
           });
}

void addOpsOnLine(MethodTable &methods) {
  methods.addAsync<protocol::LineParams>("irlens/opsOnLine", askOpsOnLine);
  methods.addPart("irlens/opsOnLine", opsOnLine);
}

} // namespace irlens
