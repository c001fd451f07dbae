#include "server/cli/Subcommand.h"
#include "server/compiler/Confinement.h"
#include "server/features/Advice.h"
#include "server/front/Log.h"
#include "server/platform/Process.h"
#include "server/transport/Daemon.h"
#include "server/transport/Token.h"

#include <algorithm>
#include <iostream>

namespace irlens {
namespace {

using protocol::Expected;
using Seconds = std::chrono::duration<double>;

class ServeCommand final : public Subcommand {
public:
  Description describe() override {
    return {
        "serve",
        "Run the daemon",
        {{"--listen", &addressTexts,
          "unix:PATH, tcp://HOST:PORT or http://HOST:PORT. By default, a private socket", "ADDR"},
         {"--root", &rootFolders, "A folder whose files requests may name", "DIR"},
         {"--token-file", &tokenFile, "Holds the token for TCP and HTTP; made if missing", "FILE"},
         {"--tls-cert", &identity.certificate, "PEM certificate chain for TCP and HTTP", "FILE"},
         {"--tls-key", &identity.key, "Its PEM private key", "FILE"},
         {"--max-memory", &memoryMiB, "Evict idle documents above this", "MIB"},
         {"--max-worker-memory", &workerMiB, "For one worker, plus a share for its text", "MIB"},
         {"--max-workers", &workers, "Idle documents give their processes up above this", "N"},
         {"--max-message", &messageMiB, "The largest message or file", "MIB"},
         {"--max-unread", &unreadMiB, "Replies that one client may leave unread", "MIB"},
         {"--max-connections", &limits.connections, "Connections at once", "N"},
         {"--max-queued", &limits.pendingRequests, "Unanswered requests of one connection", "N"},
         {"--max-documents", &limits.documents, "Documents held at once", "N"},
         {"--request-timeout", &requestSeconds, "For one request; 0 for none", "SECONDS"},
         {"--stall-timeout", &stallSeconds, "For a client that stops in mid-message; 0 for none",
          "SECONDS"},
         {"--drain-timeout", &drainSeconds, "For the requests in hand at SIGTERM", "SECONDS"}}};
  }

  std::string defaultLogLevel() const override { return "info"; }
  /// Its clients may be strangers.
  bool findsPython() const override { return false; }

  int run(const Toolkit &toolkit) override {
    if (identity.certificate.empty() != identity.key.empty())
      return complain("--tls-cert and --tls-key go together");
    if (memoryMiB == 0 || workerMiB == 0 || messageMiB == 0 || limits.connections == 0 ||
        limits.pendingRequests == 0 || limits.documents == 0 || workers == 0 || drainSeconds == 0)
      return complain("a --max option or --drain-timeout of 0 would allow nothing");
    const Expected<std::vector<Address>> addresses = parseAddresses();
    if (!addresses)
      return complain(addresses.error().message);
    const bool needsToken = std::ranges::any_of(
        *addresses, [](const Address &address) { return address.kind != Address::Kind::local; });
    if (needsToken && tokenFile.empty()) {
      const Expected<std::string> path = privatePath("token");
      if (!path)
        return complain(path.error().message);
      tokenFile = *path;
    }
    Expected<Roots> roots = Roots::of(rootFolders, {tokenFile, identity.key});
    if (!roots)
      return complain(roots.error().message);
    compiler::confineTo(rootFolders, {tokenFile, identity.key});

    // Each connection and each worker takes descriptors, and the usual soft limit is 1,024.
    platform::raiseDescriptorLimit();
    launcher() = Launcher::daemon;
    Server server(toolkit, chosenLimits(), std::move(*roots),
                  {.memoryBytes = workerMiB * mebibyte, .count = workers});
    // The token is read after the zygote is forked, so that no worker ever holds it.
    Expected<std::string> token = needsToken ? provideToken(tokenFile) : std::string();
    if (!token)
      return complain(token.error().message);
    if (needsToken)
      log(LogLevel::info, "the token is in", tokenFile);
    return serve(Daemon(server, std::move(*token), identity), *addresses);
  }

private:
  Expected<std::vector<Address>> parseAddresses() const {
    std::vector<Address> addresses;
    for (std::size_t index = 0; index == 0 || index < addressTexts.size(); ++index) {
      const Expected<Address> address =
          addressTexts.empty() ? Address::byDefault() : Address::parse(addressTexts[index]);
      if (!address)
        return address.error();
      addresses.push_back(*address);
    }
    return addresses;
  }

  Limits chosenLimits() const {
    const auto time = [](double seconds) {
      return std::chrono::ceil<std::chrono::milliseconds>(Seconds(std::min(seconds, 1e8)));
    };
    Limits chosen = limits;
    chosen.memoryBytes = memoryMiB * mebibyte;
    chosen.messageBytes = messageMiB * mebibyte;
    chosen.unreadBytes = unreadMiB * mebibyte;
    chosen.requestTime = time(requestSeconds);
    chosen.stallTime = time(stallSeconds);
    chosen.drainTime = time(drainSeconds);
    if (stallSeconds != 0)
      chosen.tokenTime = std::min(chosen.tokenTime, chosen.stallTime);
    return chosen;
  }

  static int serve(Daemon daemon, const std::vector<Address> &addresses) {
    // Announced only when all are up, so a script that has read one line can use any.
    std::string announcement;
    for (const Address &address : addresses) {
      const Expected<Address> bound = daemon.listen(address);
      if (!bound)
        return complain(bound.error().message);
      announcement += "listening on " + bound->text() + "\n";
    }
    std::cout << announcement << std::flush;
    daemon.run();
    return exitClean;
  }

  std::vector<std::string> addressTexts;
  std::vector<std::string> rootFolders;
  std::string tokenFile;
  TlsIdentity identity;
  Limits limits;
  std::uint64_t memoryMiB = limits.memoryBytes / mebibyte;
  std::uint64_t workerMiB = WorkerLimits().memoryBytes / mebibyte;
  std::uint64_t workers = 2 * WorkerLimits().count;
  std::uint64_t messageMiB = limits.messageBytes / mebibyte;
  std::uint64_t unreadMiB = limits.unreadBytes / mebibyte;
  double requestSeconds = Seconds(limits.requestTime).count();
  double stallSeconds = Seconds(limits.stallTime).count();
  double drainSeconds = Seconds(limits.drainTime).count();
};

} // namespace

std::unique_ptr<Subcommand> makeServeCommand() { return std::make_unique<ServeCommand>(); }

} // namespace irlens
