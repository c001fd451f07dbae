#include "server/cli/SourceText.h"

#include "server/cli/OtherFiles.h"
#include "server/cli/Terminal.h"
#include "server/features/source/SourceFiles.h"
#include "server/front/Files.h"

#include <filesystem>

namespace irlens {

std::string noteIfNewer(const std::string &sourcePath, const std::string &irPath) {
  // A checkout or a copy writes both at about the same time, in any order.
  constexpr std::chrono::seconds slack{2};
  std::error_code noSource;
  std::error_code noIr;
  const auto source = std::filesystem::last_write_time(sourcePath, noSource);
  const auto ir = std::filesystem::last_write_time(irPath, noIr);
  if (noSource || noIr || source <= ir + slack)
    return {};
  return printable(shortPath(sourcePath) + " is newer than " + irPath) +
         ", so its lines may have moved.\n";
}

const text::Source *SourceTexts::find(const std::string &path, std::uint32_t line) {
  const auto [file, isNew] = files.try_emplace(path);
  if (isNew)
    if (const auto text = Roots::everywhere().read(path, maxSourceFileBytes);
        text && !complaintIfBinary(path, *text))
      file->second.emplace(*text);
  return file->second && line <= file->second->lineCount() ? &*file->second : nullptr;
}

} // namespace irlens
