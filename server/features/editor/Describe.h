/// The first half of a hover: what the thing under the cursor is.
#pragma once

#include "protocol/Basics.h"
#include "server/text/Navigator.h"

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

Description describeFromIr(Snapshot &snapshot, const protocol::PositionParams &params);

} // namespace irlens
