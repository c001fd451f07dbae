/// For the commands that ask one method about one file, and print the answer.
#pragma once

#include "protocol/Coverage.h"

#include <functional>

namespace irlens {

struct Toolkit;

/// Returns the exit code. The answer for a file with errors is still printed, but is not the whole
/// truth, so the errors follow it. `print` gets what to call the file where it gives a line.
int askAboutFile(
    const Toolkit &toolkit, const std::string &path, const std::string &method,
    const std::function<protocol::RawJson(const std::string &uri)> &paramsFor,
    const std::function<void(const protocol::RawJson &result, const std::string &name)> &print);

/// Names the functions on standard error.
void complainOf(const std::string &path, const std::vector<protocol::Undecided> &undecided);

} // namespace irlens
