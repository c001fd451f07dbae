/// The documentation of ops, from `.td` files or else from a compiler, for hover, completion and
/// go to definition. It is the front's, and takes no worker unless a compiler is asked.
#pragma once

#include "protocol/Basics.h"
#include "server/features/MethodCall.h"
#include "server/td/Catalog.h"
#include "server/text/Navigator.h"

namespace irlens::docs {

/// What the sources have on one dialect, the most trusted first.
struct DialectDocs {
  std::vector<std::shared_ptr<const td::Dialect>> sources;
  /// No source is still being read.
  bool isComplete = false;

  /// Null if no source has the op.
  const td::OpRecord *find(std::string_view op) const;
};

/// Calls `then` once, perhaps at once. What is slow to read is left out until it is there.
void lookUp(MethodCall &call, const std::string &dialect,
            const std::function<void(const DialectDocs &)> &then);

/// With the dialect that the text may leave out, as in `return`.
std::string fullNameOf(text::OpRef op);
inline std::string dialectOf(const std::string &op) { return op.substr(0, op.find('.')); }

/// Nothing if its file is not on this machine.
std::optional<protocol::Location> definitionOf(const td::OpRecord &op);

/// Replies with `known`, or if that is empty with the record of the op named at `position`.
void replyWithRecord(MethodCall &call, protocol::Position position,
                     const std::vector<protocol::Location> &known);

} // namespace irlens::docs
