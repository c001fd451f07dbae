/// The front's log, on standard error.
#pragma once

#include <cstdint>
#include <string_view>

namespace irlens {

enum class LogLevel : std::uint8_t { error, info, verbose };

void startLog(LogLevel level);
/// `subject` may come from a client: it is quoted, escaped and cut short.
void log(LogLevel level, std::string_view event, std::string_view subject = {});

} // namespace irlens
