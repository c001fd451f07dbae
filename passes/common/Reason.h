#pragma once

#include <boost/describe/enum.hpp>
#include <boost/describe/enum_to_string.hpp>
#include <boost/describe/enumerators.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace mlir {
class Operation;
} // namespace mlir

namespace irlens::passes {

/// Why a function has no answer, in any analysis.
enum class NoAnswer : std::uint8_t {
  notParsed,
  unknownDialect,
  crashed,
  deadline,
  overBudget,
  pipelineFailed,
  optToolFailed,
};
BOOST_DESCRIBE_ENUM(NoAnswer, notParsed, unknownDialect, crashed, deadline, overBudget,
                    pipelineFailed, optToolFailed)

/// An enumerator of any described enum, so that each analysis lists its own codes. Users see its
/// name.
class ReasonCode {
public:
  template <typename Enum>
    requires boost::describe::has_describe_enumerators<Enum>::value
  ReasonCode(Enum code) : spelling(boost::describe::enum_to_string(code, "")) {}

  std::string name() const { return std::string(spelling); }
  bool operator==(const ReasonCode &) const = default;

private:
  std::string_view spelling;
};

/// Why an analysis says what it says.
struct Reason {
  ReasonCode code;
  std::string message;
  /// The resident op to blame, if there is one.
  mlir::Operation *blamed = nullptr;
};

} // namespace irlens::passes
