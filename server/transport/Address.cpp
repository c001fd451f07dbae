#include "server/transport/Address.h"

#include "server/platform/FileSystem.h"
#include "server/platform/Socket.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Regex.h"

#include <cstdlib>

namespace irlens {

using protocol::Error;
using protocol::ErrorCode;
using protocol::Expected;

Expected<Address> Address::parse(const std::string &text) {
  constexpr std::string_view localScheme = "unix:";
  if (text.starts_with(localScheme) && text != localScheme) {
    Address address{.path = text.substr(localScheme.size())};
    constexpr std::size_t longest = platform::longestSocketPath;
    if (address.path.size() > longest)
      return Error{ErrorCode::invalidParams, "the path in " + text + " is over the limit of " +
                                                 std::to_string(longest) + " bytes"};
    return address;
  }
  const llvm::Regex form(R"(^(tcp|tls|https?)://([-_.[:alnum:]]+|\[[:.[:xdigit:]]+]):([0-9]+)/?$)");
  llvm::SmallVector<llvm::StringRef, 4> parts;
  Address address;
  if (!form.match(text, &parts) || parts[3].getAsInteger(10, address.port))
    return Error{ErrorCode::invalidParams,
                 "'" + text +
                     "' is not an address: use unix:PATH, tcp://HOST:PORT or http://HOST:PORT"};
  address.kind = parts[1].starts_with("http") ? Kind::http : Kind::tcp;
  address.tls = parts[1].ends_with("s");
  address.host = parts[2].trim("[]");
  return address;
}

Expected<Address> Address::byDefault() {
  const Expected<std::string> path = privatePath("socket");
  return path ? parse("unix:" + *path) : path.error();
}

std::string Address::hostAndPort() const {
  return (host.find(':') == std::string::npos ? host : "[" + host + "]") + ":" +
         std::to_string(port);
}

std::string Address::text() const {
  if (kind == Kind::local)
    return "unix:" + path;
  if (kind == Kind::tcp)
    return (tls ? "tls://" : "tcp://") + hostAndPort();
  return (tls ? "https://" : "http://") + hostAndPort();
}

Expected<std::string> privatePath(const std::string &name) {
  const char *runtime = std::getenv("XDG_RUNTIME_DIR");
  const std::string folder = runtime != nullptr && *runtime == '/'
                                 ? std::string(runtime) + "/irlens"
                                 : "/tmp/irlens-" + std::to_string(platform::userId());
  if (const std::error_code error = platform::makePrivateFolder(folder))
    return Error{ErrorCode::requestFailed, "cannot make " + folder + ": " + error.message()};
  // In /tmp, someone else may have made it first.
  if (!platform::isPrivateFolder(folder))
    return Error{ErrorCode::requestFailed,
                 folder + " must be a folder that is yours and that only you can enter"};
  return folder + "/" + name;
}

} // namespace irlens
