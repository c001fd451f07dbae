/// The secret that lets a client in over TCP and HTTP. It is never logged.
#pragma once

#include "protocol/Error.h"

#include <string_view>

namespace irlens {

/// The token in a file, without the white space around it.
protocol::Expected<std::string> readToken(const std::string &path);
/// If there is no such file, first makes one that only its owner can read, with a random token.
protocol::Expected<std::string> provideToken(const std::string &path);
/// Takes the same time wherever the tokens differ, so that timing reveals nothing.
bool tokensMatch(std::string_view given, std::string_view token);

} // namespace irlens
