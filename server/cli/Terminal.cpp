#include "server/cli/Terminal.h"

#include "server/platform/StandardStreams.h"

#include "llvm/Support/ConvertUTF.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iostream>

namespace irlens {

static bool isCapableTerminal(int descriptor) {
  const char *kind = std::getenv("TERM");
  return platform::isTerminal(descriptor) && (!kind || std::string_view(kind) != "dumb");
}

static bool isColourForbidden = false;

void forbidColour() { isColourForbidden = true; }

bool wantsColour() {
  const char *noColour = std::getenv("NO_COLOR");
  return !isColourForbidden && (!noColour || *noColour == 0) &&
         isCapableTerminal(platform::standardOutput);
}

std::string printable(std::string_view text) {
  std::string result;
  const auto *at = reinterpret_cast<const llvm::UTF8 *>(text.data());
  for (const llvm::UTF8 *end = at + text.size(); at != end;) {
    const llvm::UTF8 *next = at;
    llvm::UTF32 code = 0;
    if (llvm::convertUTF8Sequence(&next, end, &code, llvm::strictConversion) !=
        llvm::conversionOK) {
      next = at + 1;
      code = 0;
    }
    if (code == '\t' || code == '\n' || code == '\r')
      result += ' ';
    else if (code < ' ' || (code >= 0x7F && code < 0xA0))
      result += "\uFFFD";
    else
      result.append(at, next);
    at = next;
  }
  return result;
}

static std::string base;

const std::string &baseFolder() { return base; }
void setBaseFolder(std::string folder) { base = std::move(folder); }

std::string shortPath(const std::string &path) {
  std::error_code error;
  const std::string folder = std::filesystem::current_path(error) / base / "";
  return !error && path.starts_with(folder) ? path.substr(folder.size()) : path;
}

std::string placeOf(std::string_view path, protocol::Position position) {
  return printable(path) + ":" + std::to_string(position.line + 1) + ":" +
         std::to_string(position.character + 1) + ": ";
}

void ProgressBar::show(double fraction, std::string_view label) {
  constexpr std::size_t width = 24;
  constexpr std::size_t maxLabel = 44;
  const auto now = std::chrono::steady_clock::now();
  if (now < next || !isCapableTerminal(platform::standardError))
    return;
  next = now + std::chrono::milliseconds(100);
  const auto filled = static_cast<std::size_t>(std::clamp(fraction, 0.0, 1.0) * width);
  std::cerr << "\r[" + std::string(filled, '#') + std::string(width - filled, '.') + "] " +
                   printable(label.substr(label.size() - std::min(label.size(), maxLabel))) +
                   "\033[K";
  isShown = true;
}

std::function<void(std::size_t, std::size_t)> ProgressBar::follow(std::string label) {
  return [this, label = std::move(label)](std::size_t done, std::size_t total) {
    show(static_cast<double>(done) / static_cast<double>(std::max<std::size_t>(total, 1)), label);
  };
}

void ProgressBar::clear() {
  if (isShown)
    std::cerr << "\r\033[K";
  isShown = false;
}

} // namespace irlens
