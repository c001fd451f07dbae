#include "server/cli/explain/Question.h"

#include "server/cli/OtherFiles.h"
#include "server/cli/SourceText.h"
#include "server/cli/Terminal.h"
#include "server/features/editor/LlvmImport.h"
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
  return llvm::is_contained({".c",  ".c++", ".cc",  ".cl",  ".cpp", ".cu",  ".cuh", ".cxx",
                             ".f",  ".f03", ".f08", ".f77", ".f90", ".f95", ".for", ".h",
                             ".hh", ".hip", ".hpp", ".hxx", ".inc", ".inl", ".py",  ".rs"},
                            llvm::StringRef(path.extension().native()).lower());
}

/// How much the bytes of some IR speak for its having ops from a line.
enum class Evidence : std::uint8_t { none, namesFile, hasLine };

Evidence evidenceIn(std::string_view bytes, const std::string &name, std::uint32_t line) {
  const auto has = [&](const std::string &end) {
    return bytes.find('/' + name + end) != std::string::npos ||
           bytes.find('"' + name + end) != std::string::npos;
  };
  if (has("\":" + std::to_string(line) + ':'))
    return Evidence::hasLine;
  if (!isLlvmIr(bytes))
    return has("\"") || has({'\0'}) ? Evidence::namesFile : Evidence::none;
  // LLVM's text keeps the file apart from the lines.
  if (!has("\""))
    return Evidence::none;
  return bytes.find("(line: " + std::to_string(line) + ',') != std::string::npos
             ? Evidence::hasLine
             : Evidence::namesFile;
}

/// Of the IR files in the source's folder and the working one, that with the best evidence. Among
/// equals, one that is named like the source, and then the newest.
std::optional<std::string> findIrOf(const FileLine &place, const Roots &roots) {
  const fs::path source = place.path;
  std::vector<std::tuple<bool, fs::file_time_type, std::string>> candidates;
  std::error_code error;
  for (const fs::path &folder : {source.parent_path(), fs::path(baseFolder())})
    for (fs::directory_iterator entry(folder.empty() ? "." : folder, error), end;
         !error && entry != end; entry.increment(error))
      if (std::error_code ignored; isIrPath(entry->path()))
        candidates.emplace_back(entry->path().stem() == source.stem(),
                                entry->last_write_time(ignored), folder / entry->path().filename());
  std::ranges::sort(candidates, std::greater());
  std::optional<std::string> best;
  Evidence bestEvidence = Evidence::none;
  for (const auto &[isNamedAlike, time, path] : candidates) {
    const auto bytes = roots.read(path, Limits().messageBytes);
    if (!bytes)
      continue;
    const Evidence evidence = evidenceIn(*bytes, source.filename(), place.line);
    // No name can be seen in bitcode.
    if (evidence == Evidence::hasLine || (isNamedAlike && path.ends_with(".bc")))
      return path;
    if (evidence > bestEvidence || (isNamedAlike && !best)) {
      best = path;
      bestEvidence = evidence;
    }
  }
  return best;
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
      ir = findIrOf(place, roots);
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

std::optional<protocol::ImportedLineParams> asLineOfLlvmText(const Question &question,
                                                             const Roots &roots) {
  const protocol::ExplainParams &params = question.params;
  if (params.source || question.irPath == "-")
    return std::nullopt;
  auto bytes = roots.read(question.irPath, Limits::forOwner().messageBytes);
  if (!bytes || isBitcode(*bytes) || !isLlvmIr(*bytes))
    return std::nullopt;
  return protocol::ImportedLineParams{{{"untitled:llvm", std::move(*bytes)}},
                                      params.line ? *params.line : params.position->line + 1};
}

protocol::Expected<Question> readQuestion(std::vector<std::string> arguments, bool isSourceLine) {
  if (arguments.size() == 2 && !readFileLine(arguments[0]))
    std::swap(arguments[0], arguments[1]);
  std::optional<FileLine> place = readFileLine(arguments.at(0));
  if (!place || arguments.size() > 2)
    return misuse("give one FILE:LINE, as in: irlens explain a.mlir:12, or a.c:7 a.ll");
  const std::string suffix = documentName("", /*isImported=*/true);
  const bool isAsMlir = place->path.ends_with(suffix);
  place->path.resize(place->path.size() - (isAsMlir ? suffix.size() : 0));
  protocol::Expected<Question> question =
      makeQuestion(*place, arguments.size() == 2 ? std::optional(arguments[1]) : std::nullopt,
                   isSourceLine, Roots::everywhere());
  if (question)
    question->isAsMlir = isAsMlir;
  return question;
}

} // namespace irlens::explain
