/// What to do about a dialect that irlens lacks, in the terms of whatever started the program.
#pragma once

#include <boost/describe/enum.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace irlens {

class Snapshot;

enum class Launcher : std::uint8_t { commandLine, daemon, editor, vscode };
BOOST_DESCRIBE_ENUM(Launcher, commandLine, daemon, editor, vscode)

/// One for the whole process, which hands it to each worker that it starts.
Launcher &launcher();

/// Follows a warning that names the dialect in quotes.
std::string adviceAfter(Snapshot &snapshot, std::string_view warning);

} // namespace irlens
