#include "tests/fixes/Scenarios.h"

#include "tests/support/Environment.h"

#include <cctype>
#include <map>

namespace irlens::test {
namespace {

constexpr std::size_t none = std::string_view::npos;

/// The first `wanted` that is in no `{{...}}`.
std::size_t findOutside(std::string_view text, std::string_view wanted) {
  for (std::size_t at = 0, depth = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (depth == 0 && rest.starts_with(wanted))
      return at;
    if (rest.starts_with("{{") || rest.starts_with("}}")) {
      depth += rest[0] == '{' ? 1 : -1;
      ++at;
    }
  }
  return none;
}

class Expander {
public:
  explicit Expander(std::mt19937 &random) : random(random) {}

  std::string expand(std::string_view text) {
    std::string result;
    for (std::size_t open = 0; (open = text.find("{{")) != none;) {
      result += text.substr(0, open);
      text.remove_prefix(open + 2);
      const std::size_t close = findOutside(text, "}}");
      result += evaluate(std::string(text.substr(0, close)));
      text.remove_prefix(close + 2);
    }
    return result += text;
  }

private:
  std::string evaluate(const std::string &form) {
    if (const std::vector<std::string_view> all = choices(form); all.size() > 1)
      return expand(all[random() % all.size()]);
    if (const std::size_t equals = findOutside(form, " = ");
        equals < form.find_first_of(" \n") + 1) {
      variables[form.substr(0, equals)] = expand(form.substr(equals + 3));
      return "";
    }
    if (form.empty() || std::isdigit(form[0]) == 0)
      return variables.at(form);
    std::size_t digits = 0;
    const unsigned first = std::stoul(form, &digits);
    const std::string rest = form.substr(digits);
    if (rest.starts_with(".."))
      return std::to_string(first + (random() % (std::stoul(rest.substr(2)) - first + 1)));
    std::string result;
    for (unsigned count = 0; count < first; ++count) {
      variables["#"] = std::to_string(count);
      result += expand(rest.substr(std::string_view(" times").size()));
    }
    return result;
  }

  static std::vector<std::string_view> choices(std::string_view form) {
    std::vector<std::string_view> all;
    for (std::size_t bar = 0; bar != none; form.remove_prefix(bar == none ? 0 : bar + 2)) {
      bar = findOutside(form, "||");
      std::string_view choice = form.substr(0, bar);
      choice.remove_prefix(choice.starts_with(' ') ? 1 : 0);
      choice.remove_suffix(choice.ends_with(' ') ? 1 : 0);
      all.push_back(choice);
    }
    return all;
  }

  std::mt19937 &random;
  std::map<std::string, std::string> variables;
};

} // namespace

RandomProgram generateProgram(std::string_view file, std::mt19937 &random) {
  constexpr std::string_view marker = "//--- ";
  const std::string text =
      Expander(random).expand(readFile(sourceFolder() / "tests/fixes/scenarios" / file));
  RandomProgram program;
  bool isLeftOut = false;
  for (const std::string_view line : split(text)) {
    if (line.starts_with(marker)) {
      const std::vector<std::string_view> words = split(line.substr(marker.size()), ' ');
      isLeftOut = words.size() > 1 && mlirVersion() < std::stoi(std::string(words[1]));
      if (!isLeftOut)
        program.scenarios.push_back({std::string(words[0]), ""});
      continue;
    }
    if (isLeftOut)
      continue;
    std::string named;
    for (const char c : line)
      c == '$' ? named += program.scenarios.back().kind + "_" : named += c;
    (program.text += named) += '\n';
    if (!program.scenarios.empty())
      (program.scenarios.back().text += named) += '\n';
  }
  return program;
}

} // namespace irlens::test
