#include "server/front/Log.h"

#include "protocol/Codec.h"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

namespace irlens {

static spdlog::level::level_enum toSpdlog(LogLevel level) {
  if (level == LogLevel::error)
    return spdlog::level::err;
  return level == LogLevel::info ? spdlog::level::info : spdlog::level::debug;
}

void startLog(LogLevel level) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("irlens"));
  spdlog::set_level(toSpdlog(level));
}

void log(LogLevel level, std::string_view event, std::string_view subject) {
  constexpr std::size_t longestSubject = 400;
  if (!spdlog::should_log(toSpdlog(level)))
    return;
  std::string line(event);
  if (!subject.empty())
    line += " " + protocol::encode(subject.substr(0, longestSubject)).text;
  spdlog::default_logger_raw()->log(toSpdlog(level), spdlog::string_view_t(line));
}

} // namespace irlens
