#pragma once

#include "server/platform/Descriptor.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace irlens::platform {

constexpr int standardInput = 0;
constexpr int standardOutput = 1;
constexpr int standardError = 2;

/// Opens the null device for each stream that the parent closed. A socket of ours would otherwise
/// take its number.
void fillStandardStreams();
/// Gives a descriptor for standard output, and sends all that is printed from now on to standard
/// error, so that no stray line can get into the protocol.
int claimStandardOutput();

bool isTerminal(int descriptor);
bool isPipe(int descriptor);
/// Writes nothing if the reader is behind, and never more than a pipe takes at once.
void writeWithoutBlocking(int descriptor, std::string_view bytes);

/// Such as whether reads block. All processes that have the stream share them.
int modeFlags(int descriptor);
void setModeFlags(int descriptor, int flags);

/// Takes what is written to standard output and error while it lives. Works in the sandbox.
class CapturedOutput {
public:
  enum class Streams : std::uint8_t { together, apart };
  /// `flush` empties any buffers other than the C library's.
  explicit CapturedOutput(void (*flush)(), Streams streams = Streams::together);
  ~CapturedOutput();
  CapturedOutput(const CapturedOutput &) = delete;
  CapturedOutput &operator=(const CapturedOutput &) = delete;

  /// Cut off, with a note, after 4 MiB.
  std::string text() const;
  /// With the streams apart, standard output.
  std::string wholeText() const { return read(file, SIZE_MAX); }
  /// Empty unless the streams are apart.
  std::string errorText() const { return read(errorFile, SIZE_MAX); }

private:
  std::string read(const Descriptor &from, std::size_t limit) const;
  void flushAll() const;
  void redirect(const Descriptor &output, const Descriptor &error) const;

  void (*flush)();
  Descriptor file;
  Descriptor errorFile;
  Descriptor savedOutput;
  Descriptor savedError;
};

} // namespace irlens::platform
