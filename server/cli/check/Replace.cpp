#include "server/cli/check/Replace.h"

#include "server/features/editor/Bytecode.h"
#include "server/features/editor/LlvmImport.h"
#include "server/platform/FileSystem.h"
#include "server/text/Lexer.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

namespace irlens::check {
namespace {

namespace fs = llvm::sys::fs;

/// Replaces the contents of an existing file, and waits for the disk. The file is not emptied
/// first, so it gives up no space that it may not get back.
std::error_code overwrite(const llvm::Twine &path, llvm::StringRef bytes) {
  int descriptor = -1;
  std::error_code error = fs::openFileForWrite(path, descriptor, fs::CD_OpenExisting);
  if (error)
    return error;
  llvm::raw_fd_ostream out(descriptor, /*shouldClose=*/true, /*unbuffered=*/true);
  out << bytes;
  error = out.error() ? out.error() : fs::resize_file(descriptor, bytes.size());
  error = error ? error : platform::syncToDisk(descriptor);
  out.close();
  error = error ? error : out.error();
  out.clear_error();
  return error;
}

std::optional<std::string> renameOver(const std::string &path, const std::string &spare,
                                      fs::perms permissions, llvm::StringRef after) {
  std::error_code error;
  if (!(error = overwrite(spare, after)) && !(error = fs::setPermissions(spare, permissions)) &&
      !(error = fs::rename(spare, path)))
    return std::nullopt;
  std::ignore = fs::remove(spare);
  return error.message();
}

/// The old text is safe in `spare` for as long as the file may hold a mixture.
std::optional<std::string> replaceInPlace(const std::string &path, const std::string &spare,
                                          llvm::StringRef before, llvm::StringRef after) {
  std::error_code error = overwrite(spare, before);
  if (!error && (error = overwrite(path, after)) && overwrite(path, before))
    return error.message() + "; its old text is in " + spare;
  std::ignore = fs::remove(spare);
  return error ? std::optional(error.message()) : std::nullopt;
}

} // namespace

std::optional<std::string> replaceFile(const std::string &path, std::string_view before,
                                       std::string_view after) {
  llvm::SmallString<256> real;
  fs::file_status status;
  std::error_code error;
  if ((error = fs::real_path(path, real)) || (error = fs::status(real, status)) ||
      (error = fs::access(real, fs::AccessMode::Write)))
    return error.message();
  if (!fs::is_regular_file(status))
    return "it is not a regular file";
  const auto old = llvm::MemoryBuffer::getFileAsStream(real);
  if (!old)
    return old.getError().message();
  llvm::StringRef text = (*old)->getBuffer();
  const llvm::StringRef mark = text.consume_front(text::byteOrderMark) ? text::byteOrderMark : "";
  // The file has just been fixed under another of its names.
  if (text == llvm::StringRef(after))
    return std::nullopt;
  if (isLlvmIr(text))
    return "it is LLVM IR, and the fixes are edits to MLIR";
  if (text != llvm::StringRef(before))
    return isBytecode(text) ? "it is bytecode, not text" : "it has changed meanwhile";

  int descriptor = -1;
  llvm::SmallString<256> spare;
  if ((error = fs::createUniqueFile(real + ".%%%%%%.tmp", descriptor, spare, fs::OF_None,
                                    fs::owner_read | fs::owner_write)))
    return error.message();
  // A new file would lose the old one's hard links, or have another owner.
  const bool mustStay = status.getLinkCount() > 1 ||
                        fs::changeFileOwnership(descriptor, status.getUser(), status.getGroup());
  platform::Descriptor(descriptor).close();
  const std::string bytes = (mark + after).str();
  return mustStay
             ? replaceInPlace(std::string(real), std::string(spare), (*old)->getBuffer(), bytes)
             : renameOver(std::string(real), std::string(spare), status.permissions(), bytes);
}

} // namespace irlens::check
