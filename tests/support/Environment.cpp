#include "tests/support/Environment.h"

#include "tests/support/Process.h"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <regex>

namespace irlens::test {
namespace {

std::string variable(const char *name, const char *fallback) {
  const char *value = std::getenv(name);
  return value && *value != '\0' ? value : fallback;
}

/// The manifest leaves a count out where the file does not parse.
std::size_t count(std::string_view cell) {
  return std::strtoull(std::string(cell).c_str(), nullptr, 10);
}

bool isTestDialectInstalled() {
  return exists(Path(IRLENS_LLVM_TOOLS_DIR) / "../lib/libMLIRTestDialect.a");
}

/// The manifest tells what MLIR 22 does, with its test dialect. For another MLIR, this keeps the
/// rows that hold for it too, and stores them in the build folder, as that takes a minute.
std::string manifestOf(const Path &folder) {
  std::string manifest = readFile(folder / "MANIFEST.tsv");
  if (mlirVersion() == 22 && isTestDialectInstalled())
    return manifest;
  const Path stored =
      buildFolder() / ("corpus-" + std::to_string(std::hash<std::string>()(manifest)) + ".tsv");
  if (exists(stored))
    return readFile(stored);
  std::string kept;
  for (const std::string_view row : split(manifest)) {
    const std::vector<std::string_view> cells = split(row, '\t');
    // Why another MLIR rejects a file cannot be told from its exit status.
    if (cells.size() < 7 || cells[4] != "a" || cells[5] != "ok")
      continue;
    const auto survives = [&](const char *pass) {
      return run({llvmTool("mlir-opt"), "--split-input-file", "--allow-unregistered-dialect", pass,
                  folder / cells[0], "-o", "/dev/null"},
                 {.environment = {{"LLVM_DISABLE_SYMBOLIZATION", "1"}}})
                 .status == 0;
    };
    if (survives("--cse") && survives("--inline"))
      kept.append(row).append("\n");
  }
  const Path partial = stored.string() + std::to_string(getpid());
  std::ofstream(partial) << kept;
  std::filesystem::rename(partial, stored);
  return kept;
}

} // namespace

Path sourceFolder() { return IRLENS_SOURCE_DIR; }

Path buildFolder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

std::string irlensProgram() { return buildFolder() / "bin/irlens"; }

std::string llvmTool(std::string_view name) { return Path(IRLENS_LLVM_TOOLS_DIR) / name; }

int mlirVersion() { return IRLENS_MLIR_VERSION; }

/// By its full name, as conda-forge has no link without the version.
Path runnerLibrary() {
  return Path(IRLENS_LLVM_TOOLS_DIR).parent_path() / "lib" /
         ("libmlir_c_runner_utils.so." + std::to_string(mlirVersion()) + ".1");
}

std::string inLinkedSyntax(std::string_view text) {
  std::string result(text);
  const auto before = [&](int version, const char *pattern, const char *older) {
    if (mlirVersion() < version)
      result = std::regex_replace(result, std::regex(pattern), older);
  };
  before(22, R"((lifetime\.(start|end)) %)", "$1 -1, %");
  before(22, ", errnoMem = none, targetMem0 = none, targetMem1 = none", "");
  // Only a function's arguments and results have attributes there, not a call's.
  before(21, R"((llvm\.call .*!llvm\.ptr) \{llvm\.[^}]*\})", "$1");
  before(21, "bufferization.to_buffer", "bufferization.to_memref");
  before(21, R"((tosa.const"\(\) <?\{)values)", "$1value");
  return result;
}

std::optional<std::string> findProgram(std::string_view name) {
  const std::string folders = variable("PATH", "");
  for (const std::string_view folder : split(folders, ':'))
    if (std::string program = Path(folder) / name; access(program.c_str(), X_OK) == 0)
      return program;
  sayNotInstalled(std::string(name) + " is not on PATH");
  return std::nullopt;
}

std::optional<Path> findShared(const Path &name) {
  const Path path = sourceFolder().parent_path() / "shared" / name;
  if (exists(path))
    return canonical(path);
  saySkipped("../shared/" + name.string() + " is missing");
  return std::nullopt;
}

std::optional<std::string> findFirPlugin() {
  if (Path plugin = buildFolder() / "lib/irlens-fir.so"; exists(plugin))
    return plugin;
  sayLlvmLacks("the FIR plugin is not built, for want of Flang");
  return std::nullopt;
}

bool hasMlirTestLibraries() {
  const bool has = isTestDialectInstalled();
  if (!has)
    sayLlvmLacks("this MLIR has no test dialect or test passes");
  return has;
}

std::vector<CorpusFile> corpus(std::string_view kind) {
  const std::optional<Path> folder = findShared("corpus");
  if (!folder)
    return {};
  const std::string manifest = manifestOf(*folder);
  std::vector<CorpusFile> files;
  for (const std::string_view row : split(manifest)) {
    std::vector<std::string_view> cells = split(row, '\t');
    cells.resize(9);
    if (cells[0] != "path" && (kind.empty() || cells[4] == kind))
      files.push_back({.path = *folder / cells[0],
                       .name = std::string(cells[0]),
                       .kind = std::string(cells[4]),
                       .inlineOutcome = std::string(cells[5]),
                       .cseOutcome = std::string(cells[6]),
                       .bytes = count(cells[7]),
                       .calls = count(cells[8])});
  }
  return files;
}

std::uint32_t seed() { return std::stoul(variable("IRLENS_TEST_SEED", "1")); }

int scaled(int count) { return count * std::stoi(variable("IRLENS_TEST_SCALE", "1")); }

void saySkipped(std::string_view why) { std::cout << "skipped: " << why << '\n' << std::flush; }

void sayNotInstalled(const std::string &why) {
  if (!variable("CI", "").empty())
    throw std::runtime_error("CI must install what the tests need: " + why);
  saySkipped(why);
}

void sayLlvmLacks(const std::string &why) {
  if (std::string_view(IRLENS_LLVM_TOOLS_DIR).starts_with("/usr/lib/llvm-"))
    sayNotInstalled(why);
  else
    saySkipped(why);
}

} // namespace irlens::test
