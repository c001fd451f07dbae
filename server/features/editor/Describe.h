/// The first half of a hover: what the thing under the cursor is.
#pragma once

#include "protocol/Basics.h"
#include "server/text/Navigator.h"

namespace mlir {
class ValueRange;
} // namespace mlir

namespace irlens {

class Snapshot;

/// In Markdown, from the text alone.
std::string describeFromText(text::Navigator &navigator, text::NameRef name);
std::string describeFromText(text::Navigator &navigator, text::OpRef op);

struct Description {
  /// Empty if the IR adds nothing to the text.
  std::string markdown;
};
BOOST_DESCRIBE_STRUCT(Description, (), (markdown))

/// As plain text, without what is large.
std::string typesOf(mlir::ValueRange values);

Description describeFromIr(Snapshot &snapshot, const protocol::PositionParams &params);

} // namespace irlens
