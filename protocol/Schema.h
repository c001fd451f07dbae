/// The JSON Schema of what the codec reads into a type.
#pragma once

#include "protocol/Codec.h"

namespace irlens::protocol {

/// The keywords of JSON Schema that the wire types need.
struct Schema {
  std::string type;
  std::optional<std::string> description;
  std::optional<std::vector<std::string>> enum_; // NOLINT(readability-identifier-naming)
  std::optional<std::int64_t> minimum;
  /// A `Schema`, as are the `properties`.
  std::optional<RawJson> items;
  std::optional<std::map<std::string, RawJson>> properties;
  std::optional<std::vector<std::string>> required;
  std::optional<bool> additionalProperties;
};
BOOST_DESCRIBE_STRUCT(Schema, (),
                      (type, description, enum_, minimum, items, properties, required,
                       additionalProperties))

/// What members mean, by name.
using Descriptions = std::map<std::string, std::string, std::less<>>;

/// Unlike the codec, the schema allows no members but the described ones.
template <typename T>
Schema schemaOf(const Descriptions &descriptions) {
  Schema schema;
  if constexpr (codec::isA<T, std::optional>) {
    schema = schemaOf<typename T::value_type>(descriptions);
  } else if constexpr (std::is_same_v<T, bool>) {
    schema.type = "boolean";
  } else if constexpr (boost::describe::has_describe_enumerators<T>::value) {
    schema = {.type = "string", .enum_ = std::vector<std::string>()};
    codec::forEachEnumerator<T>(
        [&](auto enumerator) { schema.enum_->emplace_back(codec::wireName(enumerator.name)); });
  } else if constexpr (std::is_arithmetic_v<T>) {
    schema.type = std::is_integral_v<T> ? "integer" : "number";
    if constexpr (std::is_unsigned_v<T>)
      schema.minimum = 0;
  } else if constexpr (std::is_same_v<T, std::string>) {
    schema.type = "string";
  } else if constexpr (codec::isA<T, std::vector>) {
    schema = {.type = "array", .items = encode(schemaOf<typename T::value_type>(descriptions))};
  } else {
    schema = {.type = "object", .additionalProperties = false};
    schema.properties.emplace();
    codec::forEachMember<T>([&](auto member) {
      using Field = std::remove_cvref_t<decltype(std::declval<T>().*member.pointer)>;
      const std::string name(codec::wireName(member.name));
      Schema field = schemaOf<Field>(descriptions);
      if (const auto found = descriptions.find(name); found != descriptions.end())
        field.description = found->second;
      schema.properties->emplace(name, encode(field));
      if constexpr (!codec::isA<Field, std::optional>)
        (schema.required ? *schema.required : schema.required.emplace()).push_back(name);
    });
  }
  return schema;
}

/// Names the first member of `json`, at any depth, that the schema does not have.
std::optional<Error> findUnknownMember(const Json &json, const Schema &schema);

} // namespace irlens::protocol
