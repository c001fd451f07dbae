#include "protocol/Framing.h"
#include "protocol/JsonRpc.h"
#include "tests/support/Test.h"

namespace irlens::protocol {
namespace {

using Texts = std::vector<std::string>;
using test::contains;

/// The bodies in `input`, with `!` for each error. They must not depend on where it is cut.
Texts framesOf(std::string_view input, FrameStyle style = FrameStyle::standard) {
  const auto read = [&](std::size_t step) {
    FrameReader reader(10, style);
    Texts texts;
    const auto keep = [&](const std::optional<FrameReader::Frame> &frame) {
      if (frame)
        texts.push_back(*frame ? **frame : "!");
    };
    for (std::size_t at = 0; at < input.size(); at += step)
      for (std::string_view part = input.substr(at, step); !part.empty();)
        keep(reader.next(part));
    keep(reader.finish());
    return texts;
  };
  CHECK(read(1) == read(input.size()));
  return read(3);
}

Message parse(std::string_view text) { return parsePacket(text).messages.at(0); }

std::string stringParam(const std::string &literal) {
  const Message message =
      parse(R"({"jsonrpc":"2.0","method":"m","params":{"s":")" + literal + "\"}}");
  const Expected<std::string> text = decode<std::string>(memberAt(*message.payload, {"s"}));
  return text ? *text : "!";
}

TEST_CASE("frames") {
  const std::string next = "Content-Length: 2\r\n\r\nok";
  CHECK(framesOf(next + "\r\n" + next) == Texts{"ok", "ok"});
  CHECK(framesOf("Content-Type: a; b=c\r\ncontent-length:1\r\n\r\nx") == Texts{"x"});
  CHECK(framesOf("Content-Length: 1\n\nx") == Texts{"x"});
  CHECK(framesOf("Content-Length: 0\r\n\r\n") == Texts{""});
  CHECK(framesOf("Content-Length: 3\r\n\r\nab").empty());
  CHECK(framesOf(frameHeader(10) + "0123456789") == Texts{"0123456789"});
  for (const std::string &bad :
       {frameHeader(next.size()) + next, std::string("Other: 1\r\n\r\n{}"), std::string("{}"),
        std::string("no colon\r\n"), std::string("Content-Length: +2\r\n\r\n{}"),
        std::string("Content-Length: 99999999999999999999\r\n\r\n"),
        std::string("Content-Length: 1\r\nContent-Length: 2\r\n\r\n"), std::string(9000, 'C')})
    CHECK(framesOf(bad + next) == Texts{"!", "ok"});
}

TEST_CASE("only UTF-8 is taken") {
  const auto framesIn = [](const std::string &charset) {
    return framesOf("content-type: application/vscode-jsonrpc; " + charset + "\r\n" +
                    frameHeader(1) + "x" + frameHeader(2) + "ok");
  };
  for (const char *good : {"charset=utf-8", "Charset=utf8", "a=b; charset=\"UTF-8\""})
    CHECK(framesIn(good) == Texts{"x", "ok"});
  for (const char *bad : {"charset=utf-16", "a=b;charset=\"latin1\""})
    CHECK(framesIn(bad) == Texts{"!", "ok"});
}

TEST_CASE("long arrays of numbers are written whole") {
  std::vector<std::uint32_t> numbers(3000, UINT32_MAX);
  numbers[1] = 0;
  CHECK(*decodeText<std::vector<std::uint32_t>>(encode(numbers).text) == numbers);
  CHECK(encode(std::vector<std::uint32_t>()).text == "[]");
}

TEST_CASE("delimited frames") {
  CHECK(framesOf("// a\n1\n // b\n2\r\n// -----\r\n\n// -----\n01234567890\n// -----\n3",
                 FrameStyle::delimited) == Texts{"1\n2\r\n", "!", "3"});
}

TEST_CASE("messages are told apart") {
  using Kind = Message::Kind;
  CHECK(parse(R"({"jsonrpc":"2.0","id":"a","method":"m"})").id.text == "\"a\"");
  CHECK(parse(R"({"jsonrpc":"2.0","id":null,"method":"m"})").kind == Kind::request);
  CHECK(parse(R"({"jsonrpc":"2.0","method":"m","params":null})").kind == Kind::notification);
  CHECK(parse(R"({"jsonrpc":"2.0","id":1,"result":null})").kind == Kind::response);
  CHECK(parse(R"({"id":1,"error":7})").kind == Kind::response);
  for (const char *text : {R"({"id":1,"method":"m"})", R"({"jsonrpc":"2.0","id":1,"method":2})",
                           R"({"jsonrpc":"2.0","id":1,"method":"m","params":3})"}) {
    CHECK(parse(text).kind == Kind::invalid);
    CHECK(parse(text).id.text == "1");
  }
  CHECK(parse(R"({"jsonrpc":"2.0","id":[],"method":"m"})").id.text == "null");
}

TEST_CASE("JSON has limits") {
  const auto nested = [](std::size_t depth) {
    return std::string(depth, '[') + std::string(depth, ']');
  };
  CHECK(parsePacket(nested(128)).isBatch);
  CHECK(contains(parse(nested(129)).error->message, "nesting limit of 128"));
  CHECK(parsePacket("[1,2]", {.values = 3}).isBatch);
  CHECK(contains(parsePacket("[1,2,3]", {.values = 3}).messages[0].error->message, "limit of 3"));
}

TEST_CASE("strings keep bytes that are not UTF-8") {
  CHECK(stringParam("a\xFF\xC3 \xC3\xA9\xE2\x82") == "a\xFF\xC3 \xC3\xA9\xE2\x82");
  CHECK(stringParam(R"(\ud83d|\ude00|\ud83d\ude00|\\ud83d)") == "\uFFFD|\uFFFD|\U0001F600|\\ud83d");
  CHECK(stringParam("\xFF\\q") == "!");
}

TEST_CASE("a long string is decoded as a short one is") {
  const std::string padding(5000, 'x');
  for (const std::string literal : {R"(\"\\\/\b\f\n\r\t\u0000\u00e9\ud83d\ude00\\)", "\u00e9"})
    CHECK(stringParam(padding + literal) ==
          padding + *decodeText<std::string>('"' + literal + '"'));
  for (const char *bad : {"\n", "\\x", "\\u12", "\\u+123", "\\", "\""})
    CHECK(stringParam(padding + bad) == "!");
}

} // namespace
} // namespace irlens::protocol
