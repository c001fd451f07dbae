/// An op's record as Markdown. The record is the user's text: its code, lists and emphasis are
/// kept, and nothing in it becomes a link, an image or HTML.
#pragma once

#include "server/features/docs/OpDocs.h"

namespace irlens::docs {

/// Empty if there is nothing to say of the op.
std::string renderForHover(const DialectDocs &docs, const std::string &name, bool withLinks);
/// Shorter, since a list has hundreds.
std::string renderForCompletion(const td::OpRecord &op);

} // namespace irlens::docs
