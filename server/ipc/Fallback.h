#pragma once

#include <boost/describe/enum.hpp>

#include <cstddef>
#include <cstdint>

namespace irlens {

/// Why an edited unit was parsed whole, and not spliced. docs/protocol.md lists these.
enum class Fallback : std::uint8_t {
  outsideBody,
  structure,
  size,
  hadErrors,
  firstEdit,
  laterName,
  laterText,
  foreign,
  nested,
};
BOOST_DESCRIBE_ENUM(Fallback, outsideBody, structure, size, hadErrors, firstEdit, laterName,
                    laterText, foreign, nested)
constexpr std::size_t fallbackCount = static_cast<std::size_t>(Fallback::nested) + 1;

} // namespace irlens
