#pragma once

#include "server/features/Advice.h"

#include <boost/describe/class.hpp>

#include <string>
#include <vector>

namespace irlens {

/// What the front may learn after the zygote is forked, and so must tell each new worker.
struct WorkerSetup {
  std::vector<std::string> tdFolders;
  Launcher launcher = Launcher::commandLine;
};
BOOST_DESCRIBE_STRUCT(WorkerSetup, (), (tdFolders, launcher))

} // namespace irlens
