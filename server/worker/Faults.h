#pragma once

#include "server/worker/StatusPage.h"

namespace irlens {

/// From now on a crash of this process is described on the page, and leaves no core file.
void reportFaultsTo(StatusPage &page);
/// Lets the calling thread report that its stack overflowed.
void prepareThreadForFaults();

} // namespace irlens
