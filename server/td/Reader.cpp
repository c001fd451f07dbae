#include "server/td/Reader.h"

#include "server/td/TableGen.h"

#include <algorithm>

namespace irlens::td {
namespace {

constexpr std::size_t maxIncludeDepth = 100;
constexpr std::size_t maxJoinedBytes = std::size_t{32} << 20;
/// Each error costs another run of TableGen.
constexpr std::size_t maxErrorsInDialect = 40;
constexpr std::size_t maxIncludersTried = 2;

/// A file with each include replaced by its text, the first time that it is included. TableGen then
/// opens no file, and needs no include folder.
class JoinedText {
public:
  JoinedText(const FileSet &set, const File &top) { append(set, top, 0); }

  RecordLocation placeOf(std::size_t offset) const {
    const Segment &segment = segmentAt(offset);
    const std::string_view before =
        std::string_view(text).substr(segment.offset, offset - segment.offset);
    std::size_t lines = 0;
    for (std::size_t at = before.find('\n'); at != std::string::npos;
         at = before.find('\n', at + 1))
      ++lines;
    return {segment.file->path, static_cast<std::uint32_t>(segment.line + lines),
            static_cast<std::uint32_t>(before.size() - (before.rfind('\n') + 1))};
  }

  /// Goes by one segment, so that an unclosed comment or bracket stays in its file.
  bool blankStatementAt(std::size_t offset) {
    const Segment &segment = segmentAt(offset);
    const std::size_t end = &segment == &segments.back() ? text.size() : (&segment + 1)->offset;
    std::string part = text.substr(segment.offset, end - segment.offset);
    if (!blankStatement(part, offset - segment.offset))
      return false;
    text.replace(segment.offset, part.size(), part);
    return true;
  }

  std::string text;
  std::set<const File *> files;

private:
  struct Segment {
    std::size_t offset;
    const File *file;
    std::size_t line;
  };

  const Segment &segmentAt(std::size_t offset) const {
    return *std::prev(std::ranges::upper_bound(segments, offset, {}, &Segment::offset));
  }

  void append(const FileSet &set, const File &file, std::size_t depth) {
    if (depth > maxIncludeDepth || text.size() > maxJoinedBytes || !files.insert(&file).second)
      return;
    const std::string own = file.text();
    std::size_t done = 0;
    std::size_t line = 0;
    const auto copyUpTo = [&](std::size_t end) {
      segments.push_back({text.size(), &file, line});
      text.append(own, done, end - done).push_back('\n');
    };
    // The user's file may have changed since its outline was made.
    for (const FileOutline::Include &include :
         file.builtInText ? file.outline.includes : outlineOf(own).includes) {
      copyUpTo(include.begin);
      line += std::count(own.data() + done, own.data() + include.end, '\n');
      done = include.end;
      if (const File *included = set.resolve(include.name, file))
        append(set, *included, depth + 1);
    }
    copyUpTo(own.size());
  }

  std::vector<Segment> segments;
};

class Reader {
public:
  Reader(const FileSet &set, const std::string &dialect, Dialect &into)
      : set(set), dialect(dialect), into(into) {}

  void readAll() {
    std::vector<const File *> definers = set.definersOf(dialect);
    // A file with many includes is likely to bring the others with it.
    std::ranges::stable_sort(definers, std::greater(),
                             [](const File *file) { return file->outline.includes.size(); });
    // Repairs are slow, so they wait until all sound files are read.
    std::vector<const File *> refused;
    for (const File *file : definers)
      if (!done.contains(file) && !readAsItIs(*file))
        refused.push_back(file);
    for (const File *file : refused)
      if (!done.contains(file) && !readThroughIncluder(*file))
        readWithRepairs(*file);
  }

private:
  void take(const JoinedText &joined, Parsed &parsed) {
    for (ParsedOp &op : parsed.ops) {
      if (into.ops.contains(op.record.name) || op.offset >= joined.text.size())
        continue;
      op.record.place = joined.placeOf(op.offset);
      into.ops[op.record.name] = op.record;
    }
    if (parsed.error.empty())
      done.insert(joined.files.begin(), joined.files.end());
  }

  /// False if another way of reading it may do better.
  bool readAsItIs(const File &file) {
    const JoinedText joined(set, file);
    Parsed parsed = runTableGen(joined.text, dialect);
    if (parsed.errorOffset)
      return false;
    if (!parsed.error.empty())
      into.problems.push_back(file.path + ": " + parsed.error);
    take(joined, parsed);
    return true;
  }

  /// A file that is not top-level may rely on what its includer has included before.
  bool readThroughIncluder(const File &file) {
    std::size_t tried = 0;
    for (const File *includer : set.includersOf(file))
      if (tried++ < maxIncludersTried && readAsItIs(*includer) && done.contains(&file))
        return true;
    return false;
  }

  void readWithRepairs(const File &file) {
    JoinedText joined(set, file);
    Parsed parsed = runTableGen(joined.text, dialect);
    const auto hasPlacedError = [&] {
      return parsed.errorOffset && *parsed.errorOffset <= joined.text.size();
    };
    if (hasPlacedError()) {
      const RecordLocation place = joined.placeOf(*parsed.errorOffset);
      into.problems.push_back(place.path + ':' + std::to_string(place.line + 1) + ": " +
                              parsed.error);
    }
    take(joined, parsed);
    while (hasPlacedError() && errors++ < maxErrorsInDialect &&
           joined.blankStatementAt(*parsed.errorOffset)) {
      parsed = runTableGen(joined.text, dialect);
      take(joined, parsed);
    }
  }

  const FileSet &set;
  const std::string &dialect;
  Dialect &into;
  std::set<const File *> done;
  std::size_t errors = 0;
};

} // namespace

Dialect readDialect(const FileSet &files, const std::string &dialect) {
  Dialect read;
  Reader(files, dialect, read).readAll();
  return read;
}

} // namespace irlens::td
