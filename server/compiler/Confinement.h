/// A server that keeps its clients to some roots keeps their passes to them too.
#pragma once

#include "server/platform/Subprocess.h"

namespace irlens::compiler {

/// From now on, a compiler in the sandbox reads only itself and what is under `roots`. The kernel
/// cannot hide one file of a folder, so a root that holds one of `secrets` is left out. Call before
/// the zygote forks.
void confineTo(const std::vector<std::string> &roots, const std::vector<std::string> &secrets);
bool isConfined();

/// Readies a process that consists of `own` for the sandbox. Gives why it must not be started.
std::optional<std::string> confine(platform::Subprocess &process, platform::Readable own);

/// The program at `path`, the programs that it turns into, and their libraries.
std::vector<std::string> filesOfProgram(const std::string &path,
                                        std::chrono::milliseconds timeLimit);

} // namespace irlens::compiler
