#include "server/front/Log.h"

#include "protocol/Codec.h"
#include "server/platform/StandardStreams.h"

#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>

#include <mutex>

namespace irlens {
namespace {

/// Drops a line that would block: a log that nobody reads must not stop the server.
class StandardError final : public spdlog::sinks::base_sink<std::mutex> {
  void sink_it_(const spdlog::details::log_msg &message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    platform::writeWithoutBlocking(platform::standardError, {line.data(), line.size()});
  }
  void flush_() override {}
};

} // namespace

static spdlog::level::level_enum toSpdlog(LogLevel level) {
  if (level == LogLevel::error)
    return spdlog::level::err;
  return level == LogLevel::info ? spdlog::level::info : spdlog::level::debug;
}

void startLog(LogLevel level) {
  spdlog::set_default_logger(spdlog::create<StandardError>("irlens"));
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
