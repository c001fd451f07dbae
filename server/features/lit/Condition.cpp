#include "server/features/lit/Condition.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Regex.h"

#include <algorithm>

namespace irlens::lit {
namespace {

using llvm::StringRef;

class Condition {
public:
  Condition(StringRef text, bool isOwnBuild) : rest(text), isOwnBuild(isOwnBuild) {}

  std::optional<Truth> read() {
    const Truth truth = either();
    return isWellFormed && rest.trim().empty() ? std::optional(truth) : std::nullopt;
  }

private:
  bool take(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }
  Truth either() {
    Truth result = both();
    while (take("||"))
      result = std::max(result, both());
    return result;
  }
  Truth both() {
    Truth result = single();
    while (take("&&"))
      result = std::min(result, single());
    return result;
  }
  Truth single() {
    constexpr int deepest = 64;
    bool isNegated = false;
    while (take("!"))
      isNegated = !isNegated;
    Truth result = Truth::unknown;
    if (depth < deepest && take("(")) {
      ++depth;
      result = either();
      --depth;
      isWellFormed &= take(")");
    } else {
      result = feature();
    }
    if (!isNegated || result == Truth::unknown)
      return result;
    return result == Truth::yes ? Truth::no : Truth::yes;
  }

  /// A name, in which `{{...}}` is a regular expression.
  Truth feature() {
    const StringRef start = rest;
    std::string pattern;
    while (!rest.empty()) {
      if (rest.starts_with("{{") && rest.contains("}}")) {
        pattern += '(' + rest.drop_front(2).split("}}").first.str() + ')';
        rest = rest.split("}}").second;
      } else if (llvm::isAlnum(rest[0]) || StringRef("-+=._").contains(rest[0])) {
        pattern += llvm::Regex::escape(rest.take_front());
        rest = rest.drop_front();
      } else {
        break;
      }
    }
    const StringRef name = start.drop_back(rest.size());
    isWellFormed &= !name.empty();
    if (name == "true")
      return Truth::yes;
    if (isOwnBuild && llvm::is_contained({"asan", "hwasan", "msan", "tsan", "ubsan",
                                          "expensive_checks", "mlir-expensive-checks"},
                                         name))
      return Truth::no;
    const llvm::Regex regex('^' + pattern + '$');
    for (const StringRef known : {"system-linux", "target=" LLVM_DEFAULT_TARGET_TRIPLE})
      if (name.starts_with(known.take_front(known.find_first_of("-=") + 1)) && regex.isValid())
        return regex.match(known) ? Truth::yes : Truth::no;
    return Truth::unknown;
  }

  StringRef rest;
  bool isOwnBuild;
  bool isWellFormed = true;
  int depth = 0;
};

} // namespace

std::optional<Truth> evaluate(StringRef text, bool isOwnBuild) {
  return Condition(text, isOwnBuild).read();
}

} // namespace irlens::lit
