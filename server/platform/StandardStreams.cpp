#include "server/platform/StandardStreams.h"

#include <algorithm>
#include <climits>
#include <cstdio>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <tuple>
#include <unistd.h>

namespace irlens::platform {

void fillStandardStreams() {
  for (const int stream : {standardInput, standardOutput, standardError})
    if (fcntl(stream, F_GETFD) < 0)
      open("/dev/null", O_RDWR);
}

int claimStandardOutput() {
  const int output = fcntl(standardOutput, F_DUPFD_CLOEXEC, standardError + 1);
  dup2(standardError, standardOutput);
  return output;
}

bool isTerminal(int descriptor) { return isatty(descriptor) != 0; }

bool isPipe(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode);
}

void writeWithoutBlocking(int descriptor, std::string_view bytes) {
  pollfd room{.fd = descriptor, .events = POLLOUT};
  if (poll(&room, 1, 0) == 1)
    std::ignore = write(descriptor, bytes.data(), std::min<std::size_t>(bytes.size(), PIPE_BUF));
}

int modeFlags(int descriptor) { return fcntl(descriptor, F_GETFL); }
void setModeFlags(int descriptor, int flags) { fcntl(descriptor, F_SETFL, flags); }

CapturedOutput::CapturedOutput(void (*flush)(), Streams streams)
    : flush(flush), file(memfd_create("output", MFD_CLOEXEC)),
      errorFile(streams == Streams::apart ? memfd_create("errors", MFD_CLOEXEC) : -1),
      savedOutput(dup(standardOutput)), savedError(dup(standardError)) {
  redirect(file, streams == Streams::apart ? errorFile : file);
}

CapturedOutput::~CapturedOutput() { redirect(savedOutput, savedError); }

std::string CapturedOutput::text() const {
  constexpr std::size_t limit = 4 << 20;
  const std::string text = read(file, limit + 1);
  return text.size() > limit ? text.substr(0, limit) + "\n[cut off after 4 MiB]\n" : text;
}

std::string CapturedOutput::read(const Descriptor &from, std::size_t limit) const {
  flushAll();
  const off_t size = std::max<off_t>(lseek(from.get(), 0, SEEK_END), 0);
  std::string text(std::min<std::size_t>(size, limit), '\0');
  text.resize(std::max<ssize_t>(pread(from.get(), text.data(), text.size(), 0), 0));
  return text;
}

void CapturedOutput::flushAll() const {
  flush();
  (void)std::fflush(nullptr);
}

void CapturedOutput::redirect(const Descriptor &output, const Descriptor &error) const {
  flushAll();
  dup2(output.get(), standardOutput);
  dup2(error.get(), standardError);
}

} // namespace irlens::platform
