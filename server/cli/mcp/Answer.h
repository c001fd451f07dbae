#pragma once

#include "protocol/Coverage.h"
#include "protocol/Tools.h"

namespace irlens::mcp {

/// All that a tool has to say, as plain text.
struct Answer {
  /// A few lines that every page starts with: the totals, and what was not analysed.
  std::vector<std::string> head;
  /// The weightiest first. An entry may have several lines, which stay on one page.
  std::vector<std::string> entries;

  /// Makes an entry of each line.
  void addLines(std::string_view text);
  /// Counts the functions in the head, and gives each an entry.
  void addUndecided(const std::vector<protocol::Undecided> &undecided);
};

/// The head, the entries from `offset` on that fit, and how to get the others.
protocol::Expected<std::string> pageOf(const Answer &answer, const protocol::PageArguments &page);

/// Such as `line 12`.
std::string lineOf(const protocol::Range &range);
/// Such as `3 kept, 1 inlined`, the largest first.
std::string tally(const std::map<std::string, std::size_t> &counts);

} // namespace irlens::mcp
