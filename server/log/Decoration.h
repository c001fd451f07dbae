/// What terminals and CI services add to the lines of a log.
#pragma once

#include <string>
#include <string_view>

namespace irlens::logs {

void stripColours(std::string &text);

/// Removes colour codes, and whatever stands ahead of a banner and of the lines after it, such as
/// a timestamp. Every line keeps its number. True if the lines had such a prefix.
bool stripDecoration(std::string &text);

/// Gives the dumps the indentation of a printer, if the first one has lost it.
void restoreIndentation(std::string &text);

/// The line starts in the first column with something that no line of IR starts with.
bool isPlainlyNoIr(std::string_view line);

/// The line starts as `2026-03-02T10:15:41` does, perhaps after a `[`.
bool startsWithTimestamp(std::string_view line);

} // namespace irlens::logs
