#include "server/cli/explain/Question.h"

#include "server/cli/OtherFiles.h"
#include "server/front/Limits.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

#include <filesystem>

namespace irlens::explain {
namespace {

namespace fs = std::filesystem;

std::optional<FileLine> readFileLine(llvm::StringRef argument) {
  argument.consume_back(":");
  const auto takeNumber = [&](std::uint32_t &number) {
    const auto [rest, last] = argument.rsplit(':');
    if (rest.empty() || last.getAsInteger(10, number))
      return false;
    argument = rest;
    return true;
  };
  std::uint32_t last = 0;
  if (!takeNumber(last))
    return std::nullopt;
  std::uint32_t line = 0;
  std::error_code ignored;
  if (!fs::exists(argument.str(), ignored) && takeNumber(line))
    return FileLine{argument.str(), line, last};
  return FileLine{argument.str(), last};
}

bool isIrPath(const std::string &path) { return isMlirPath(path) || isLlvmPath(path); }

bool isSourcePath(const fs::path &path) {
  return llvm::is_contained({".c", ".cc", ".cpp", ".cu", ".cxx", ".f", ".f03", ".f08", ".f90",
                             ".f95", ".h", ".hh", ".hpp", ".py", ".rs"},
                            llvm::StringRef(path.extension().native()).lower());
}

/// Of the IR files in the source's folder and the working one that have its name in them, the
/// newest, and first of all one that is named like it.
std::optional<std::string> findIrOf(const fs::path &source, const Roots &roots) {
  std::vector<std::tuple<bool, fs::file_time_type, std::string>> candidates;
  std::error_code error;
  for (const fs::path &folder : {source.parent_path(), fs::path()})
    for (fs::directory_iterator entry(folder.empty() ? "." : folder, error), end;
         !error && entry != end; entry.increment(error))
      if (std::error_code ignored; isIrPath(entry->path()))
        candidates.emplace_back(entry->path().stem() == source.stem(),
                                entry->last_write_time(ignored), folder / entry->path().filename());
  std::ranges::sort(candidates, std::greater());
  for (const auto &[isNamedAlike, time, path] : candidates) {
    const auto bytes = roots.read(path, Limits().messageBytes);
    const std::string name = source.filename();
    if (bytes && (isNamedAlike || bytes->find('/' + name) != std::string::npos ||
                  bytes->find('"' + name) != std::string::npos))
      return path;
  }
  return std::nullopt;
}

protocol::Error misuse(std::string message) {
  return {protocol::ErrorCode::invalidParams, std::move(message)};
}

} // namespace

protocol::Expected<Question> makeQuestion(const FileLine &place, std::optional<std::string> ir,
                                          bool isSourceLine, const Roots &roots) {
  if (place.line == 0)
    return misuse("lines count from 1");
  Question question{place.path};
  const bool isIr = place.path == "-" || isIrPath(place.path);
  if (!ir && isSourceLine && isIr) {
    question.params.source = {.line = place.line};
  } else if (ir || isSourceLine || isSourcePath(place.path)) {
    if (!ir)
      ir = findIrOf(place.path, roots);
    if (!ir)
      return misuse("found no IR of " + place.path +
                    " beside it or in the working folder; name the IR too");
    question.irPath = *ir;
    // A name that is not of a file here is the end of a path in the IR.
    std::error_code ignored;
    question.params.source = {
        roots.find(uriOfPath(place.path)) ? fs::absolute(place.path, ignored).string() : place.path,
        place.line};
  } else if (place.column != 0) {
    question.params.position = {place.line - 1, place.column - 1};
  } else {
    question.params.line = place.line;
  }
  return question;
}

protocol::Expected<Question> readQuestion(std::vector<std::string> arguments, bool isSourceLine) {
  if (arguments.size() == 2 && !readFileLine(arguments[0]))
    std::swap(arguments[0], arguments[1]);
  const std::optional<FileLine> place = readFileLine(arguments.at(0));
  if (!place || arguments.size() > 2)
    return misuse("give one FILE:LINE, as in: irlens explain a.mlir:12, or a.c:7 a.ll");
  return makeQuestion(*place, arguments.size() == 2 ? std::optional(arguments[1]) : std::nullopt,
                      isSourceLine, Roots::everywhere());
}

} // namespace irlens::explain
