#include "protocol/Codec.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace irlens::protocol::codec {

/// MLIR's messages can quote bytes that are not UTF-8.
static std::string dump(const Json &json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void writeString(std::string &out, std::string_view text) {
  const auto needsNoEscape = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (!std::ranges::all_of(text, needsNoEscape)) {
    out += dump(text);
    return;
  }
  out += '"';
  out += text;
  out += '"';
}

void writeInteger(std::string &out, std::int64_t number) {
  std::array<char, 24> digits{};
  const char *end = std::to_chars(digits.begin(), digits.end(), number).ptr;
  out.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

void writeIntegers(std::string &out, const std::vector<std::uint32_t> &numbers) {
  constexpr std::ptrdiff_t longest = 11;
  out.reserve(out.size() + (3 * numbers.size()) + 2);
  out += '[';
  std::array<char, 4096> block;
  char *next = block.data();
  for (const std::uint32_t number : numbers) {
    if (block.end() - next < longest)
      out.append(block.data(), std::exchange(next, block.data()));
    next = std::to_chars(next, block.end(), number).ptr;
    *next++ = ',';
  }
  out.append(block.data(), next);
  close(out, ']');
}

void writeReal(std::string &out, double number) { out += dump(number); }

bool Reader::read(const Json &json, bool &value) {
  if (!json.is_boolean())
    return fail("must be true or false");
  value = json.get<bool>();
  return true;
}

bool Reader::read(const Json &json, double &value) {
  if (!json.is_number())
    return fail("must be a number");
  value = json.get<double>();
  return true;
}

bool Reader::read(const Json &json, std::string &value) {
  std::string_view view;
  const bool good = read(json, view);
  value = view;
  return good;
}

bool Reader::read(const Json &json, std::string_view &value) {
  if (!json.is_string())
    return fail("must be a string");
  value = json.get_ref<const std::string &>();
  return true;
}

bool Reader::read(const Json &json, RawJson &value) {
  value.text = dump(json);
  return true;
}

bool Reader::readInteger(const Json &json, std::int64_t &value, std::int64_t min,
                         std::int64_t max) {
  const bool wraps = json.is_number_unsigned() && std::cmp_greater(json.get<std::uint64_t>(), max);
  if (json.is_number_integer() && !wraps) {
    value = json.get<std::int64_t>();
    if (value >= min && value <= max)
      return true;
  }
  // JSON Schema counts 3.0 as an integer. Up to this size, a double holds each one exactly.
  constexpr double largestExact = 9e15;
  if (const double real = json.is_number_float() ? json.get<double>() : 0.5;
      real == std::trunc(real) && std::abs(real) < largestExact)
    return readInteger(Json(static_cast<std::int64_t>(real)), value, min, max);
  return fail("must be an integer from " + std::to_string(min) + " to " + std::to_string(max));
}

bool Reader::expectObject(const Json &json) {
  // Lua clients cannot tell an empty object from an empty array.
  return json.is_object() || (json.is_array() && json.empty()) || fail("must be an object");
}

bool Reader::elements(const Json &json, const std::function<bool(const Json &)> &visit) {
  if (!json.is_array())
    return fail("must be an array");
  for (std::size_t index = 0; index < json.size(); ++index)
    if (!visit(json[index]))
      return failedInside(std::to_string(index));
  return true;
}

bool Reader::entries(const Json &json,
                     const std::function<bool(const std::string &, const Json &)> &visit) {
  if (!expectObject(json))
    return false;
  for (const auto &entry : json.items())
    if (!visit(entry.key(), entry.value()))
      return failedInside(entry.key());
  return true;
}

bool Reader::isNull(const Json &json) { return json.is_null(); }

const Json *Reader::member(const Json &object, std::string_view name) {
  const auto found = object.find(name);
  return found == object.end() ? nullptr : &*found;
}

bool Reader::fail(std::string what) {
  problem = std::move(what);
  return false;
}

bool Reader::failedInside(std::string_view name) {
  path = "." + std::string(name) + path;
  return false;
}

Error Reader::error() const { return {ErrorCode::invalidParams, "params" + path + " " + problem}; }

bool withParsed(std::string_view text, const std::function<void(const Json &)> &visit) {
  const Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (json.is_discarded())
    return false;
  visit(json);
  return true;
}

} // namespace irlens::protocol::codec
