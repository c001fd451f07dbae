#include "server/cli/check/Paths.h"

#include "server/cli/OtherFiles.h"
#include "server/features/editor/LlvmImport.h"
#include "server/front/Files.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

namespace irlens::check {

namespace fs = std::filesystem;

/// Other tools use these extensions too, as lex and bc do.
static bool holdsLlvmIr(const fs::directory_entry &entry) {
  constexpr std::size_t sampleBytes = 65536;
  if (std::error_code ignored; !isLlvmPath(entry.path()) || !entry.is_regular_file(ignored))
    return false;
  std::ifstream file(entry.path(), std::ios::binary);
  // A file that cannot be opened is reported when it is checked.
  if (!file)
    return true;
  std::string start(sampleBytes, '\0');
  start.resize(file.read(start.data(), sampleBytes).gcount());
  return isLlvmIr(start);
}

/// A `recursive_directory_iterator` would give up at the first folder that it cannot list.
static void addFolder(const fs::path &folder, Wanted wanted, Paths &paths) {
  std::error_code error;
  std::vector<fs::directory_entry> entries;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error))
    entries.push_back(*entry);
  if (error)
    paths.complaints.push_back("cannot list " + folder.string() + ": " + error.message());
  std::ranges::sort(entries);
  for (const fs::directory_entry &entry : entries) {
    if (!entry.is_directory(error) &&
        (isMlirPath(entry.path()) || (wanted == Wanted::anyIr && holdsLlvmIr(entry))))
      paths.files.push_back(entry.path());
    else if (entry.is_directory(error) && !entry.is_symlink(error))
      addFolder(entry.path(), wanted, paths);
  }
}

Paths expand(const std::vector<std::string> &arguments, Wanted wanted) {
  Paths paths;
  for (const std::string &argument : arguments) {
    const std::size_t before = paths.files.size() + paths.complaints.size();
    if (std::error_code ignored; fs::is_directory(argument, ignored))
      addFolder(argument, wanted, paths);
    else
      paths.files.push_back(argument);
    if (paths.files.size() + paths.complaints.size() == before)
      paths.complaints.push_back("there is no .mlir or .mlirbc file in " + argument);
  }
  std::set<std::string> seen;
  std::erase_if(paths.files,
                [&](const std::string &path) { return !seen.insert(uriOfPath(path)).second; });
  return paths;
}

} // namespace irlens::check
