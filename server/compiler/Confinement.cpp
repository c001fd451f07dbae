#include "server/compiler/Confinement.h"

#include "server/compiler/Watch.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Program.h"

#include <filesystem>
#include <fstream>

namespace irlens::compiler {
namespace {

namespace fs = std::filesystem;

std::optional<std::vector<std::string>> readableRoots;

bool isScript(const std::string &path) {
  std::ifstream file(path);
  return file.get() == '#' && file.get() == '!';
}

/// `log` is what the dynamic loader prints with `LD_DEBUG=libs`.
std::vector<std::string> filesIn(llvm::StringRef log, const std::string &path) {
  std::vector<std::string> files{path};
  const bool hasInterpreter = isScript(path);
  for (const llvm::StringRef line : llvm::split(log, '\n')) {
    for (const char *lead : {"trying file=", "calling init: "})
      if (const llvm::StringRef library = line.split(lead).second; !library.empty())
        files.push_back(library.str());
    const llvm::StringRef name = line.split("initialize program: ").second;
    if (name.empty())
      continue;
    if (const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(name)) {
      files.push_back(*program);
      // An interpreter loads its modules itself.
      if (hasInterpreter)
        files.push_back(fs::path(*program).parent_path().parent_path() / "lib");
    }
  }
  return files;
}

} // namespace

void confineTo(const std::vector<std::string> &roots, const std::vector<std::string> &secrets) {
  readableRoots.emplace();
  std::error_code ignored;
  for (const std::string &root : roots) {
    const std::string folder = fs::canonical(root, ignored) / "";
    if (llvm::none_of(secrets, [&](const std::string &secret) {
          return !secret.empty() && fs::weakly_canonical(fs::absolute(secret, ignored), ignored)
                                        .native()
                                        .starts_with(folder);
        }))
      readableRoots->push_back(folder);
  }
}

bool isConfined() { return readableRoots.has_value(); }

std::optional<std::string> confine(platform::Subprocess &process, platform::Readable own) {
  if (!readableRoots || llvm::is_contained(*readableRoots, "/"))
    return std::nullopt;
  if (!platform::canLimitReading())
    return "this kernel has no Landlock, which keeps a client's passes to the roots";
  llvm::append_range(own.whole, *readableRoots);
  own.whole.insert(own.whole.end(), {"/etc/ld.so.cache", "/dev/null", "/dev/urandom"});
  process.readable = std::move(own);
  return std::nullopt;
}

std::vector<std::string> filesOfProgram(const std::string &path,
                                        std::chrono::milliseconds timeLimit) {
  static std::pair<std::string, fs::file_time_type> knownProgram;
  static std::vector<std::string> knownFiles;
  std::error_code ignored;
  const std::pair program(path, fs::last_write_time(path, ignored));
  if (program == knownProgram)
    return knownFiles;
  // Only a run shows what a wrapper script starts, and which plugins it names.
  platform::Subprocess process;
  process.environment = {{"LD_DEBUG", "libs"}};
  Output unused;
  if (process.start({path, "--version"}, "", /*sandboxed=*/true) ||
      !watch(process, timeLimit, {}, {}, path, unused))
    return filesIn(process.err, path);
  knownProgram = program;
  knownFiles = filesIn(process.err, path);
  return knownFiles;
}

} // namespace irlens::compiler
