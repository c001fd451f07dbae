#include "server/cli/check/Replace.h"

#include "server/text/Lexer.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

#include <unistd.h>

namespace irlens::check {
namespace {

namespace fs = llvm::sys::fs;

/// Closes the descriptor, once the bytes are on the disk.
std::error_code writeAndClose(int descriptor, const llvm::Twine &bytes) {
  llvm::raw_fd_ostream out(descriptor, /*shouldClose=*/true);
  out << bytes;
  out.flush();
  std::error_code error = out.error();
  if (!error && ::fsync(descriptor) != 0)
    error = llvm::errnoAsErrorCode();
  out.close();
  error = error ? error : out.error();
  out.clear_error();
  return error;
}

std::error_code overwrite(const llvm::Twine &path, const llvm::Twine &bytes) {
  int descriptor = -1;
  const std::error_code error = fs::openFileForWrite(path, descriptor);
  return error ? error : writeAndClose(descriptor, bytes);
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
  if (text != llvm::StringRef(before))
    return text.starts_with("ML\xEFR") ? "it is bytecode, not text" : "it has changed meanwhile";

  int descriptor = -1;
  llvm::SmallString<256> copy;
  if ((error = fs::createUniqueFile(real + ".%%%%%%.tmp", descriptor, copy, fs::OF_None,
                                    fs::owner_read | fs::owner_write)))
    return error.message();
  // A new file would part it from its other names, or belong to someone else.
  const bool mustStay = status.getLinkCount() > 1 ||
                        fs::changeFileOwnership(descriptor, status.getUser(), status.getGroup());
  if ((error = writeAndClose(descriptor, mark + after)) ||
      (!mustStay && ((error = fs::setPermissions(copy, status.permissions())) ||
                     (error = fs::rename(copy, real))))) {
    std::ignore = fs::remove(copy);
    return error.message();
  }
  if (!mustStay)
    return std::nullopt;
  if ((error = overwrite(real, mark + after)))
    return error.message() + "; the whole new text is in " + std::string(copy);
  std::ignore = fs::remove(copy);
  return std::nullopt;
}

} // namespace irlens::check
