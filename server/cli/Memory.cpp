/// `irlens memory`: each function's peak, and the largest buffers.

#include "server/cli/Memory.h"

#include "passes/common/Names.h"
#include "server/cli/FileQuestion.h"
#include "server/cli/Subcommand.h"
#include "server/cli/Terminal.h"
#include "server/features/Wording.h"

#include <algorithm>
#include <iostream>

namespace irlens {
namespace {

using protocol::Buffer;
using protocol::BufferEnd;
using protocol::FunctionBuffers;

std::string lineOf(const protocol::Range &range) {
  return "line " + std::to_string(range.start.line + 1);
}

std::string describe(const protocol::Peak &peak) {
  if (!peak.peakAt)
    return peak.peakBytes ? "0 bytes" : "unknown";
  return byteCount(peak.knownBytes) + " on " + lineOf(*peak.peakAt) +
         (peak.peakBytes ? "" : ", plus an unknown amount");
}

std::string describe(const Buffer &buffer) {
  std::string text = buffer.name + ": " + buffer.size;
  if (buffer.copies != 1)
    text += " × " + (buffer.copies ? std::to_string(*buffer.copies) : "?");
  text += ", from " + lineOf(buffer.range);
  if (buffer.lastUse)
    text += ", last used on " + lineOf(*buffer.lastUse);
  if (buffer.endsBy == BufferEnd::freed)
    text += (buffer.freedLate ? ", freed late on " : ", freed on ") + lineOf(buffer.end);
  else if (buffer.endsBy == BufferEnd::returned)
    text += ", returned";
  else if (buffer.endsBy == BufferEnd::outlives)
    text += ", not known to be freed";
  return buffer.inLoop ? text + ", allocated in a loop" : text;
}

struct MemoryPrinter {
  void print(FunctionBuffers &function) const {
    out << printable(placeOf(path, function.range.start) + passes::mention(function.name))
        << ": peak " << irlens::describe(function) << '\n';
    std::ranges::stable_sort(function.buffers, std::greater(), [](const Buffer &buffer) {
      return static_cast<double>(buffer.bytes.value_or(0)) *
             static_cast<double>(buffer.copies.value_or(1));
    });
    std::vector<std::string> spaces, live, others, unknown, copies;
    for (const protocol::SpacePeak &space : function.spaces)
      if (function.spaces.size() > 1)
        spaces.push_back(space.space + ": " + irlens::describe(space));
    if (function.calleeBytes != 0)
      live.push_back("in the callee: " + byteCount(function.calleeBytes));
    for (const Buffer &buffer : function.buffers)
      (buffer.liveAtPeak ? live : others).push_back(irlens::describe(buffer));
    for (const protocol::Reason &reason : function.unknown)
      unknown.push_back(reason.message);
    for (const protocol::Range &copy : function.copiesInLoops)
      copies.push_back(lineOf(copy));
    printList("By memory space", spaces);
    printList("Live at the peak", live);
    printList(live.empty() ? "Largest" : "Largest of the others", others);
    printList("Not known", unknown);
    printList("Copies in loops", copies);
    printList("Not counted, having no body", function.notCounted);
  }

  void printList(std::string_view title, const std::vector<std::string> &lines) const {
    if (lines.empty() || top == 0)
      return;
    out << "  " << title << ":\n";
    for (std::size_t at = 0; at < lines.size() && at < top; ++at)
      out << "    " << printable(lines[at]) << '\n';
    if (lines.size() > top)
      out << "    and " << lines.size() - top << " more\n";
  }

  std::ostream &out;
  const std::string &path;
  std::size_t top;
};

class MemoryCommand : public Subcommand {
public:
  Description describe() override {
    return {
        "memory",
        "Print each function's peak memory and its largest buffers or tensors",
        {{.names = "file",
          .target = &path,
          .help = "A file of MLIR or LLVM IR, or - for standard input",
          .valueName = "FILE",
          .required = true},
         {"--format", &format, "Text, or the result of irlens/buffers", "FORMAT", {"text", "json"}},
         {"--top", &top, "How many lines each list of the text has", "N"}},
        "  irlens memory model.mlir"};
  }

  int run(const Toolkit &toolkit) override {
    const auto paramsFor = [](const std::string &uri) {
      return protocol::encode(protocol::DocumentParams{{uri}});
    };
    return askAboutFile(toolkit, path, "irlens/buffers", paramsFor,
                        [&](const auto &result, const std::string &name) { print(result, name); });
  }

private:
  void print(const protocol::RawJson &json, const std::string &name) const {
    if (format == "json") {
      std::cout << json.text << '\n';
      return;
    }
    auto result = protocol::decodeText<protocol::BuffersResult>(json.text);
    printMemory(std::cout, name, *result, top);
    complainOf(name, result->undecided);
  }

  std::string path;
  std::string format = "text";
  std::uint64_t top = 5;
};

} // namespace

void printMemory(std::ostream &out, const std::string &path, protocol::BuffersResult result,
                 std::size_t top) {
  const std::size_t idle = std::erase_if(result.functions, [](const FunctionBuffers &function) {
    return function.peakBytes == 0 && function.buffers.empty();
  });
  std::ranges::stable_sort(result.functions, std::greater(), &FunctionBuffers::knownBytes);
  for (FunctionBuffers &function : result.functions)
    MemoryPrinter{out, path, top}.print(function);
  if (idle != 0)
    out << counted(idle, "function") << (idle == 1 ? " allocates" : " allocate") << " nothing.\n";
  else if (result.functions.empty() && result.undecided.empty())
    out << "There is no function with a body.\n";
}

std::unique_ptr<Subcommand> makeMemoryCommand() { return std::make_unique<MemoryCommand>(); }

} // namespace irlens
