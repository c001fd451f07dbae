#include "server/transport/Token.h"

#include "server/front/Files.h"
#include "server/front/Log.h"
#include "server/platform/FileSystem.h"

#include "llvm/ADT/StringExtras.h"

#include <openssl/crypto.h>
#include <openssl/rand.h>

#include <filesystem>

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
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (const fs::file_status status = fs::status(path, ignored); fs::exists(status)) {
    if ((status.permissions() & fs::perms::others_read) != fs::perms::none)
      log(LogLevel::error, "every user can read the token; run chmod o-r on", path);
    return readToken(path);
  }
  std::array<std::uint8_t, 32> random{};
  if (RAND_bytes(random.data(), random.size()) != 1)
    return Error{ErrorCode::internalError, "cannot make a token: the system gave no randomness"};
  std::string token = llvm::toHex(random, /*LowerCase=*/true);
  if (const std::error_code error = platform::makePrivateFile(path, token + "\n"))
    return Error{ErrorCode::requestFailed, "cannot write " + path + ": " + error.message()};
  return token;
}

bool tokensMatch(std::string_view given, std::string_view token) {
  return given.size() == token.size() &&
         CRYPTO_memcmp(given.data(), token.data(), token.size()) == 0;
}

} // namespace irlens
