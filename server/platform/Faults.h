#pragma once

#include <span>
#include <string_view>

namespace irlens::platform {

/// From now on a crash of this process is described in `report`, which must be all zeros, and
/// leaves no core file.
void reportFaultsTo(std::span<char> report);
/// Ends the process as a crash does, with this description.
[[noreturn]] void die(std::string_view fault);
/// Lets the calling thread report that its stack overflowed.
void prepareThreadForFaults();

} // namespace irlens::platform
