#include "tests/bench/RandomEdits.h"

#include "tests/support/Environment.h"

#include <algorithm>
#include <regex>

namespace irlens::bench {
namespace {

/// The line with its op changed, where it is of a kind that stays valid.
std::optional<std::string> changed(const std::string &line) {
  static const std::regex commutative(
      R"re(= "?(?:llvm|arith)\.f?(?:add|mul|and|or|xor)[if]?"?[ (](%[\w#]+), (%[\w#]+))re");
  static const std::regex constant(R"(%.*constant.*[ (](\d+) : (?:i32|i64|index))");
  static const std::regex alignment(R"((?:load|store|alloca).*alignment = (\d+))");
  std::smatch match;
  const auto with = [&](const std::string &text) {
    return std::string(line.begin(), match[1].first) + text +
           std::string(match[match.size() - 1].second, line.end());
  };
  if (std::regex_search(line, match, commutative) && match[1] != match[2])
    return with(match.str(2) + ", " + match.str(1));
  if (std::regex_search(line, match, constant))
    return with(std::to_string(std::stoull(match[1]) ^ 2));
  if (std::regex_search(line, match, alignment))
    return with(match[1] == "16" ? "32" : "16");
  return std::nullopt;
}

bool hasResult(const std::string &line) { return line[line.find_first_not_of(' ')] == '%'; }

/// Lines and columns here are far below 2^32, and the lines that get edited are ASCII.
protocol::Position at(std::size_t line, std::size_t column) {
  return {static_cast<std::uint32_t>(line), static_cast<std::uint32_t>(column)};
}

} // namespace

RandomEdits::RandomEdits(std::string_view text) : random(test::seed()) {
  for (const std::string_view line : test::split(text))
    lines.emplace_back(line);
}

std::uint32_t RandomEdits::pickLine(const std::function<bool(const std::string &)> &accept) {
  for (int attempt = 0; attempt < 100000; ++attempt) {
    const std::size_t number = random() % lines.size();
    // std::regex recurses on each character, so a long line would overflow the stack.
    if (lines[number].size() < 1000 && accept(lines[number]))
      return number;
  }
  throw std::runtime_error("the workload has no line of the kind that this row needs");
}

/// An edit is within one line, or adds or deletes a whole one.
Edit RandomEdits::apply(Edit edit) {
  const auto [start, end] = edit.range;
  if (end.line > start.line)
    lines.erase(lines.begin() + start.line);
  else if (edit.text.ends_with('\n'))
    lines.insert(lines.begin() + start.line, edit.text.substr(0, edit.text.size() - 1));
  else
    lines[start.line].replace(start.character, end.character - start.character, edit.text);
  return edit;
}

/// A line's number, and an op that may go before it.
std::pair<std::uint32_t, std::string> RandomEdits::newOp() {
  const std::uint32_t number =
      pickLine([](const std::string &line) { return changed(line) && hasResult(line); });
  std::string line = changed(lines[number]).value();
  const std::size_t name = line.find('%');
  line.replace(name, line.find(' ', name) - name, "%added" + std::to_string(count));
  return {number, line};
}

Edit RandomEdits::next() {
  if (++count % 4 == 0) {
    const auto [number, line] = newOp();
    return apply({{at(number, 0), at(number, 0)}, line + "\n"});
  }
  if (count % 8 == 7) {
    const auto added = std::ranges::find_if(
        lines, [](const std::string &line) { return line.find("%added") < 200; });
    const std::size_t number = added - lines.begin();
    return apply({{at(number, 0), at(number + 1, 0)}, ""});
  }
  const std::uint32_t number =
      pickLine([](const std::string &line) { return changed(line).has_value(); });
  return apply({{at(number, 0), at(number, lines[number].size())}, changed(lines[number]).value()});
}

void RandomEdits::planKeys() {
  const auto insert = [&](protocol::Position place, std::string text, std::optional<bool> breaks) {
    keys.push_back({{place, place}, std::move(text), breaks});
  };
  // A new op takes as many keys as ten of the others.
  if (rounds++ % 16 == 0) {
    ++count;
    const auto [number, line] = newOp();
    const std::size_t indent = line.find('%');
    insert(at(number, 0), line.substr(0, indent) + "\n", false);
    for (std::size_t column = indent; column < line.size(); ++column)
      insert(at(number, column), line.substr(column, 1), std::nullopt);
    keys.back().leavesError = false;
    return;
  }
  const Cursor op = cursor();
  const std::uint32_t number = op.onName.line;
  if (rounds % 3 == 0) {
    keys.push_back({{at(number, 0), at(number + 1, 0)}, "", std::nullopt});
    insert(at(number, 0), lines[number] + "\n", false);
    return;
  }
  const protocol::Position place =
      rounds % 3 == 1 ? op.onOperand : at(number, lines[number].find('.', op.onName.character) + 1);
  // In generic form, the LLVM dialect takes ops of any name.
  const bool mayPass = rounds % 3 != 1 && lines[number].find("\"llvm.") != std::string::npos;
  insert(place, "q", mayPass ? std::nullopt : std::optional(true));
  keys.push_back({{place, at(number, place.character + 1)}, ""});
}

Edit RandomEdits::nextKey() {
  if (keys.empty())
    planKeys();
  Edit key = std::move(keys.front());
  keys.pop_front();
  return apply(std::move(key));
}

Edit RandomEdits::breakAnOp() {
  const protocol::Position name = cursor().onOperand;
  return apply({{name, name}, "undefined", true});
}

Cursor RandomEdits::cursor() {
  const std::uint32_t number = pickLine([](const std::string &line) {
    return std::ranges::count(line, '%') > 1 && hasResult(line) && changed(line);
  });
  const std::size_t equals = lines[number].find('=');
  return {at(number, equals + 4), at(number, lines[number].find('%', equals) + 1)};
}

protocol::Position RandomEdits::symbolUse() {
  static const std::regex call("call.*@");
  const std::uint32_t number =
      pickLine([](const std::string &line) { return std::regex_search(line, call); });
  return at(number, lines[number].find('@') + 1);
}

protocol::Range RandomEdits::viewAround(std::uint32_t line) const {
  const std::size_t first = std::max(line, 30U) - 30;
  return {at(first, 0), at(std::min(first + 60, lines.size()), 0)};
}

std::string RandomEdits::text() const {
  std::string whole;
  for (const std::string &line : lines)
    (whole += line) += '\n';
  return whole;
}

} // namespace irlens::bench
