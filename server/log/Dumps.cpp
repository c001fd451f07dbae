#include "server/log/Dumps.h"

#include "server/log/Decoration.h"
#include "server/log/Lines.h"

#include <charconv>
#include <filesystem>

namespace irlens::logs {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool has(std::string_view text, std::string_view part) { return text.find(part) != npos; }

bool isAliasLine(std::string_view line) {
  return (line.starts_with('#') || line.starts_with('!')) &&
         line.substr(std::min(line.find(' '), line.size())).starts_with(" = ");
}

/// A banner may stand in the middle of a line that a killed process did not finish.
bool isBanner(std::string_view line) {
  return (line.ends_with("//") || !line.starts_with(' ')) && parseBanner(line);
}

void takeAliases(Lines &lines, Dump &dump) {
  for (; !lines.atEnd() && isAliasLine(lines.line); lines.advance())
    if (!lines.line.substr(lines.line.find(' ')).starts_with(" = loc("))
      dump.aliasHash = diff::mix(dump.aliasHash, diff::hashOf(lines.line));
}

/// False if the op is cut short.
bool takeOp(Lines &lines) {
  if (lines.atEnd() || isBanner(lines.line))
    return false;
  bool isOpen = false;
  do {
    const std::string_view line = lines.line;
    if (isOpen && isBanner(line))
      return false;
    isOpen = line.ends_with('{') || (isOpen && !line.starts_with('}'));
    lines.advance();
  } while (!lines.atEnd() && (isOpen || lines.line.starts_with(' ')));
  return !isOpen;
}

/// Diagnostics of MLIR's and of C compilers, Python's exceptions, and crashes.
bool isError(std::string_view line) {
  if (line.starts_with(' '))
    return false;
  const std::string_view first = line.substr(0, line.find(' '));
  const std::size_t error = line.find(": error: ");
  return (error != npos && error < line.find(": note: ") && error < line.find(": remark: ")) ||
         first == "error:" || first.ends_with("Error:") || line.starts_with("LLVM ERROR: ") ||
         (has(line, ": Assertion ") && line.ends_with("failed.")) ||
         line.starts_with("PLEASE submit a bug report") || line.starts_with("Segmentation fault") ||
         line.starts_with("Fatal Python error") || line.starts_with("UNREACHABLE executed");
}

std::string shortened(std::string_view line) {
  std::size_t size = 2000;
  if (line.size() <= size)
    return std::string(line);
  while (size > 0 && (line[size] & 0xC0) == 0x80)
    --size;
  return std::string(line.substr(0, size)) + "...";
}

/// A file such as `module/func_f/2_5_cse.mlir` was the 5th dump of its op, after the 2nd of the op
/// around that. Gives each folder with its count.
std::vector<std::pair<std::string, std::uint64_t>> orderOf(const std::filesystem::path &path) {
  const std::string name = path.filename();
  std::vector<std::pair<std::string, std::uint64_t>> order;
  for (const char *at = name.c_str();;) {
    std::uint64_t count = 0;
    const char *end = std::from_chars(at, name.c_str() + name.size(), count).ptr;
    if (end == at || *end != '_')
      break;
    order.emplace_back("", count);
    at = end + 1;
  }
  std::filesystem::path folder = path.parent_path();
  for (std::size_t level = order.size(); level-- > 0; folder = folder.parent_path())
    order[level].first = level == 0 ? folder : folder.filename();
  order.emplace_back("", 0);
  return order;
}

} // namespace

Dumps::Dumps(text::Files files) {
  std::vector<std::pair<decltype(orderOf({})), std::size_t>> order;
  std::size_t bytes = 0;
  for (const text::TextFile &file : files) {
    order.emplace_back(orderOf(file.path), order.size());
    bytes += file.text.size();
  }
  std::ranges::sort(order);
  for (const auto &[key, index] : order) {
    text::TextFile file = std::move(files[index]);
    hadPrefix |= stripDecoration(file.text);
    restoreIndentation(file.text);
    const text::Offset begin = text.size();
    if (files.size() == 1) {
      text = std::move(file.text);
    } else {
      text.reserve(bytes);
      text += file.text;
    }
    paths.push_back(std::move(file.path));
    read({begin, text.size()});
  }
}

void Dumps::read(text::Span file) {
  constexpr std::size_t mostNotes = 8;
  bool takesNotes = false;
  for (Lines lines(text, file, 1); !lines.atEnd();) {
    const std::string_view line = lines.line;
    const std::uint32_t number = lines.number;
    lines.advance();
    if (std::optional<Banner> banner = parseBanner(line)) {
      Dump dump{std::move(*banner), number, static_cast<Index>(paths.size() - 1)};
      dump.all.begin = lines.begin;
      do {
        while (!lines.atEnd() && lines.line.empty())
          lines.advance();
        takeAliases(lines, dump);
      } while (!lines.atEnd() && lines.line.empty());
      dump.op = {lines.begin, lines.begin};
      dump.opLine = lines.number;
      // What follows the place where a dump was cut short may say why.
      if (Lines rest = lines; takeOp(rest)) {
        lines = rest;
        dump.op.end = lines.begin;
        takeAliases(lines, dump);
      }
      dump.all.end = lines.begin;
      dumps.push_back(std::move(dump));
      takesNotes = false;
    } else if (isError(line)) {
      errors.push_back({{number, shortened(line), {}}, static_cast<Index>(dumps.size())});
      takesNotes = true;
    } else if (has(line, ": warning: ") || has(line, ": remark: ")) {
      takesNotes = false;
    } else if (takesNotes && has(line, " note: ") && errors.back().notes.size() < mostNotes) {
      errors.back().notes.push_back(shortened(line));
    }
  }
}

std::shared_ptr<const diff::AliasDefinitions> Dumps::aliasesOf(const Dump &dump) const {
  auto aliases = std::make_shared<diff::AliasDefinitions>();
  for (const text::Span span :
       {text::Span{dump.all.begin, dump.op.begin}, {dump.op.end, dump.all.end}})
    for (Lines lines(text, span, 1); !lines.atEnd(); lines.advance())
      if (!lines.line.empty())
        aliases->define(lines.line);
  return aliases;
}

std::string Dumps::folderAround(const Dump &dump) const {
  // With module scope, each file shows the whole program.
  if (!dump.banner.scopeOp.empty())
    return {};
  return std::filesystem::path(paths[dump.file]).parent_path().parent_path().filename();
}

std::optional<std::string> Dumps::fileOf(const Dump &dump) const {
  return paths[dump.file].empty() ? std::nullopt : std::optional(paths[dump.file]);
}

} // namespace irlens::logs
