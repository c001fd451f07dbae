#include "server/transport/Token.h"

#include "server/front/Files.h"
#include "server/front/Log.h"

#include "llvm/ADT/StringExtras.h"

#include <fcntl.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <sys/stat.h>
#include <unistd.h>

namespace irlens {

using protocol::Error;
using protocol::ErrorCode;
using protocol::Expected;

Expected<std::string> readToken(const std::string &path) {
  constexpr std::size_t longest = 1024;
  const Expected<std::string> text = readFile(path, longest);
  if (!text)
    return text.error();
  const llvm::StringRef token = llvm::StringRef(*text).trim();
  if (token.empty() || !llvm::all_of(token, llvm::isPrint))
    return Error{ErrorCode::invalidParams,
                 "the token in " + path + " must be one line of printable ASCII, and not empty"};
  return token.str();
}

Expected<std::string> provideToken(const std::string &path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) == 0) {
    if ((status.st_mode & S_IROTH) != 0)
      log(LogLevel::error, "every user can read the token; run chmod o-r on", path);
    return readToken(path);
  }
  std::array<std::uint8_t, 32> random{};
  if (RAND_bytes(random.data(), random.size()) != 1)
    return Error{ErrorCode::internalError, "cannot make a token: the system gave no randomness"};
  std::string token = llvm::toHex(random, /*LowerCase=*/true);
  const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0 || ::dprintf(file, "%s\n", token.c_str()) < 0 || ::close(file) != 0)
    return Error{ErrorCode::requestFailed,
                 "cannot write " + path + ": " + std::generic_category().message(errno)};
  return token;
}

bool tokensMatch(std::string_view given, std::string_view token) {
  return given.size() == token.size() &&
         CRYPTO_memcmp(given.data(), token.data(), token.size()) == 0;
}

} // namespace irlens
