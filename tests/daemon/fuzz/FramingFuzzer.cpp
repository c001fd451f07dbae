// Any bytes give the same frames wherever they are cut, and any frame can be answered in JSON.
#include "protocol/Framing.h"
#include "protocol/JsonRpc.h"
#include "protocol/LiftedStrings.h"
#include "tests/daemon/fuzz/Fuzz.h"

namespace irlens::fuzz {
namespace {

using namespace protocol;

constexpr std::size_t maxBodyBytes = 300;

std::vector<std::string> framesOf(std::string_view input, FrameStyle style, std::size_t step) {
  FrameReader reader(maxBodyBytes, style);
  std::vector<std::string> frames;
  const auto keep = [&](const std::optional<FrameReader::Frame> &frame) {
    if (frame)
      frames.push_back(*frame ? **frame : frame->error().message);
  };
  for (; !input.empty(); input.remove_prefix(std::min(step, input.size())))
    for (std::string_view part = input.substr(0, step); !part.empty();)
      keep(reader.next(part));
  keep(reader.finish());
  return frames;
}

void checkFraming(std::string_view input) {
  for (const FrameStyle style : {FrameStyle::standard, FrameStyle::delimited}) {
    const std::vector<std::string> frames = framesOf(input, style, input.size());
    require(frames == framesOf(input, style, 1 + (input.size() % 7)), "cuts do not matter");
    for (const std::string &frame : frames)
      require(frame.size() <= maxBodyBytes, "no frame is over the limit");
  }
  if (input.size() <= maxBodyBytes)
    require(framesOf(frameHeader(input.size()).append(input), FrameStyle::standard, 5) ==
                std::vector{std::string(input)},
            "a body comes back as it was");
}

void checkMessages(std::string_view input) {
  for (const Message &message : parsePacket(input).messages) {
    const Expected<RawJson> echo =
        message.error ? Expected<RawJson>(*message.error) : decode<RawJson>(*message.payload);
    const Message reply = parsePacket(responseText(message.id, echo)).messages.at(0);
    require(reply.kind == Message::Kind::response, "the reply is a response");
    require(reply.id.text == message.id.text, "the reply has the request's id");
  }
}

/// nlohmann's parser is the oracle for every string that it takes. It stops at a null.
void checkLifting(std::string_view input) {
  const std::string json = '"' + std::string(input.substr(0, input.find('\0'))) + '"';
  if (const Expected<std::string> expected = decodeText<std::string>(json);
      expected && !expected->empty()) {
    const std::optional<LiftedStrings> lifted = LiftedStrings::of(json, 1, SIZE_MAX);
    require(lifted && lifted->strings.at(0) == *expected, "a lifted string is the same string");
  }
}

} // namespace
} // namespace irlens::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
  irlens::fuzz::checkFraming({data, size});
  irlens::fuzz::checkMessages({data, size});
  irlens::fuzz::checkLifting({data, size});
  return 0;
}
