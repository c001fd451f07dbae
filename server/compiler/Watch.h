/// The limits on a compiler's process.
#pragma once

#include "server/compiler/Compiler.h"
#include "server/platform/Subprocess.h"

namespace irlens::compiler {

/// Collects output until the process ends or `isDone` says so. Gives false, and says why in
/// `output`, if the process must be stopped. `subject` names the compiler in that sentence.
bool watch(platform::Subprocess &process, std::chrono::milliseconds timeLimit,
           const std::function<bool()> &proceed, const std::function<bool()> &isDone,
           const std::string &subject, Output &output);

/// Stops the process, and completes `output` with its log and, unless `watch` stopped it, with how
/// it ended.
void conclude(platform::Subprocess &process, const std::string &subject, Output &output);

Output unusable(const std::string &subject, const std::string &why);

} // namespace irlens::compiler
