/// JSON for any struct or enum that Boost.Describe describes.
///
/// A described enum travels by name and any other as its number. An empty `std::optional` member
/// is left out, and only such a member may be missing. A trailing `_` is dropped from names that
/// are C++ keywords. Results are written straight to text, since a tree of a whole file's findings
/// costs more than the analysis.
#pragma once

#include "protocol/Error.h"

#include <boost/describe.hpp>
#include <boost/mp11/algorithm.hpp>
#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace irlens::protocol {

using Json = nlohmann::json;

/// JSON text that is passed on as it is.
struct RawJson {
  std::string text = "null";
};

/// An optional member that is written as `null` when empty.
template <typename T>
struct Nullable : std::optional<T> {
  using std::optional<T>::optional;
  using std::optional<T>::operator=;
};

/// Params that are ignored, or a result that is `null`.
struct Nothing {};

namespace codec {

template <typename T, template <typename...> class Template>
constexpr bool isA = false;
template <template <typename...> class Template, typename... Args>
constexpr bool isA<Template<Args...>, Template> = true;

template <typename T, typename Visit>
void forEachMember(Visit &&visit) {
  using namespace boost::describe;
  boost::mp11::mp_for_each<describe_members<T, mod_public | mod_inherited>>(visit);
}

template <typename T, typename Visit>
void forEachEnumerator(Visit &&visit) {
  boost::mp11::mp_for_each<boost::describe::describe_enumerators<T>>(visit);
}

constexpr std::string_view wireName(std::string_view name) {
  return name.ends_with('_') ? name.substr(0, name.size() - 1) : name;
}

void writeString(std::string &out, std::string_view text);
void writeInteger(std::string &out, std::int64_t number);
/// Semantic tokens are millions of small numbers.
void writeIntegers(std::string &out, const std::vector<std::uint32_t> &numbers);
void writeReal(std::string &out, double number);

/// Swaps the comma after the last element, if there was one, for the closing bracket.
inline void close(std::string &out, char bracket) {
  if (out.back() == ',')
    out.back() = bracket;
  else
    out += bracket;
}

/// Walks a JSON value and remembers the first mismatch, with the path to it.
class Reader {
public:
  bool read(const Json &json, bool &value);
  bool read(const Json &json, double &value);
  bool read(const Json &json, std::string &value);
  /// Points into `json`.
  bool read(const Json &json, std::string_view &value);
  static bool read(const Json &json, RawJson &value);
  bool readInteger(const Json &json, std::int64_t &value, std::int64_t min, std::int64_t max);
  bool expectObject(const Json &json);
  bool elements(const Json &json, const std::function<bool(const Json &)> &visit);
  bool entries(const Json &json,
               const std::function<bool(const std::string &, const Json &)> &visit);
  static bool isNull(const Json &json);
  static const Json *member(const Json &object, std::string_view name);

  /// Both return false, for the caller to pass on.
  bool fail(std::string what);
  bool failedInside(std::string_view name);
  Error error() const;

private:
  std::string problem;
  std::string path;
};

} // namespace codec

/// The name under which a described enumerator travels.
template <typename Enum>
std::string_view nameOf(Enum value) {
  return codec::wireName(boost::describe::enum_to_string(value, ""));
}

namespace codec {

template <typename T>
void write(std::string &out, const T &value) {
  if constexpr (std::is_same_v<T, RawJson>) {
    out += value.text;
  } else if constexpr (std::is_same_v<T, Nothing>) {
    out += "null";
  } else if constexpr (std::is_same_v<T, bool>) {
    out += value ? "true" : "false";
  } else if constexpr (boost::describe::has_describe_enumerators<T>::value) {
    writeString(out, nameOf(value));
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    writeInteger(out, static_cast<std::int64_t>(value));
  } else if constexpr (std::is_floating_point_v<T>) {
    writeReal(out, value);
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    writeString(out, value);
  } else if constexpr (isA<T, std::optional> || isA<T, Nullable>) {
    if (value)
      write(out, *value);
    else
      out += "null";
  } else if constexpr (isA<T, std::variant>) {
    std::visit([&](const auto &held) { write(out, held); }, value);
  } else if constexpr (std::is_same_v<T, std::vector<std::uint32_t>>) {
    writeIntegers(out, value);
  } else if constexpr (isA<T, std::vector>) {
    out += '[';
    for (const auto &element : value) {
      write(out, element);
      out += ',';
    }
    close(out, ']');
  } else if constexpr (isA<T, std::map>) {
    out += '{';
    for (const auto &[key, element] : value) {
      writeString(out, key);
      out += ':';
      write(out, element);
      out += ',';
    }
    close(out, '}');
  } else {
    out += '{';
    forEachMember<T>([&](auto member) {
      const auto &field = value.*member.pointer;
      if constexpr (isA<std::remove_cvref_t<decltype(field)>, std::optional>) {
        if (!field)
          return;
      }
      out += '"';
      out += wireName(member.name);
      out += "\":";
      write(out, field);
      out += ',';
    });
    close(out, '}');
  }
}

template <typename T>
bool read(Reader &reader, const Json &json, T &value);

template <typename Enum>
bool readEnumerator(Reader &reader, const Json &json, Enum &value) {
  std::string name;
  if (!reader.read(json, name))
    return false;
  bool found = false;
  std::string known;
  forEachEnumerator<Enum>([&](auto enumerator) {
    (known += ' ') += wireName(enumerator.name);
    if (wireName(enumerator.name) == name) {
      value = enumerator.value;
      found = true;
    }
  });
  return found || reader.fail("must be one of:" + known);
}

template <typename Struct>
bool readMembers(Reader &reader, const Json &json, Struct &value) {
  bool good = reader.expectObject(json);
  forEachMember<Struct>([&](auto member) {
    if (!good)
      return;
    auto &field = value.*member.pointer;
    using Field = std::remove_cvref_t<decltype(field)>;
    const std::string_view name = wireName(member.name);
    if (const Json *given = Reader::member(json, name))
      good = read(reader, *given, field);
    else if (!isA<Field, std::optional> && !isA<Field, Nullable>)
      good = reader.fail("is missing");
    if (!good)
      reader.failedInside(name);
  });
  return good;
}

template <typename T>
bool read(Reader &reader, const Json &json, T &value) {
  if constexpr (requires { reader.read(json, value); }) {
    return reader.read(json, value);
  } else if constexpr (std::is_same_v<T, Nothing>) {
    return true;
  } else if constexpr (boost::describe::has_describe_enumerators<T>::value) {
    return readEnumerator(reader, json, value);
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    constexpr bool narrow = sizeof(T) < sizeof(std::int64_t);
    constexpr std::int64_t max = !narrow                 ? INT64_MAX
                                 : std::is_unsigned_v<T> ? UINT32_MAX
                                                         : INT32_MAX;
    std::int64_t number = 0;
    const bool good = reader.readInteger(json, number, std::is_unsigned_v<T> ? 0 : -max - 1, max);
    value = static_cast<T>(number);
    return good;
  } else if constexpr (isA<T, std::optional> || isA<T, Nullable>) {
    return Reader::isNull(json) || read(reader, json, value.emplace());
  } else if constexpr (isA<T, std::variant>) {
    bool good = false;
    boost::mp11::mp_for_each<T>([&](auto alternative) {
      Reader attempt;
      if (!good && (good = read(attempt, json, alternative)))
        value = std::move(alternative);
    });
    return good || reader.fail("has none of the allowed forms");
  } else if constexpr (isA<T, std::vector>) {
    return reader.elements(
        json, [&](const Json &element) { return read(reader, element, value.emplace_back()); });
  } else if constexpr (isA<T, std::map>) {
    return reader.entries(json, [&](const std::string &key, const Json &element) {
      return read(reader, element, value[key]);
    });
  } else {
    return readMembers(reader, json, value);
  }
}

/// Parses `text` and passes the tree to `visit`. False if it is not JSON.
bool withParsed(std::string_view text, const std::function<void(const Json &)> &visit);

} // namespace codec

template <typename T>
RawJson encode(const T &value) {
  RawJson json{""};
  codec::write(json.text, value);
  return json;
}

/// Fails with `invalidParams`, naming the field at fault.
template <typename T>
Expected<T> decode(const Json &json) {
  T value{};
  codec::Reader reader;
  if (!codec::read(reader, json, value))
    return reader.error();
  return value;
}

template <typename T>
Expected<T> decodeText(std::string_view text) {
  Expected<T> result = Error{ErrorCode::parseError, "not valid JSON"};
  codec::withParsed(text, [&](const Json &json) { result = decode<T>(json); });
  return result;
}

} // namespace irlens::protocol
