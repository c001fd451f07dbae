#pragma once

#include "server/cli/Subcommand.h"
#include "server/transport/Remote.h"

namespace irlens {

/// The options of a command that talks to a daemon. They point into `remote`.
inline std::vector<Option> describeRemote(RemoteOptions &remote, std::vector<Option> others) {
  others.insert(
      others.begin(),
      {{"--connect", &remote.address,
        "The daemon: unix:PATH, tcp://HOST:PORT or http://HOST:PORT; tls:// or https:// with TLS",
        "ADDR"},
       {"--token-file", &remote.tokenFile, "Holds the daemon's token", "FILE"},
       {"--tls-ca", &remote.trusted, "Trust this PEM certificate, not the system's", "FILE"}});
  return others;
}

} // namespace irlens
