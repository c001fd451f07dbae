#pragma once

#include "protocol/Position.h"

#include <chrono>
#include <functional>
#include <string>
#include <string_view>

namespace irlens {

/// Standard output is a terminal, and `NO_COLOR` is not set.
bool wantsColour();
/// For a command whose text goes into a protocol.
void forbidColour();

/// `text` with each control character and invalid byte replaced, so that it cannot drive a
/// terminal.
std::string printable(std::string_view text);

/// Such as `a.mlir:3:5: `, the form that editors and terminals link to.
std::string placeOf(std::string_view path, protocol::Position position);

/// Where the user's relative paths start; empty for the working folder.
const std::string &baseFolder();
void setBaseFolder(std::string folder);
/// From there, if the file is under it.
std::string shortPath(const std::string &path);

/// One line on standard error, if that is a terminal and the work turns out to be long.
class ProgressBar {
public:
  ~ProgressBar() { clear(); }

  void show(double fraction, std::string_view label);
  /// A callback that shows the progress of one request. It must not outlive the bar.
  std::function<void(std::size_t done, std::size_t total)> follow(std::string label);
  /// Call before printing anything else.
  void clear();

private:
  std::chrono::steady_clock::time_point next =
      std::chrono::steady_clock::now() + std::chrono::milliseconds(400);
  bool isShown = false;
};

} // namespace irlens
