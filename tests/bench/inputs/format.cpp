// Further C++: {fmt}, which comes with spdlog.
#define FMT_HEADER_ONLY
#include <fmt/format.h>

std::string describe(const std::string &name, double seconds, long bytes) {
  return fmt::format("{:<20} {:8.3f} s {:#x}", name, seconds, bytes);
}
