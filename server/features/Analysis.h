#pragma once

#include "passes/common/Preparation.h"
#include "protocol/Error.h"
#include "protocol/Findings.h"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace irlens {

class MethodTable;
struct FindingScope;
namespace fixes {
struct FixType;
} // namespace fixes

/// Findings that are inlay hints while a setting is on.
struct HintType {
  /// Its name under `irlens.hints`.
  std::string_view setting;
  bool isOnByDefault = true;
  protocol::Importance atLeast = protocol::Importance::remark;
  /// Empty for all that no earlier type names.
  std::string_view code;
};

/// Findings whose ops are struck through in semantic tokens, if they are `unnecessary`.
struct TokenMark {
  /// The modifiers of the legend that say why.
  enum class Modifier : std::uint8_t { dead, duplicate };
  std::string_view code;
  Modifier modifier;
};

/// All that hover, hints, tokens, fixes, `irlens check` and its formats know of an analysis.
struct Analysis {
  /// The `kind` of its findings, and its name after `--only`.
  std::string_view kind;
  /// Heads its findings in a hover.
  std::string_view title;
  /// A sentence or two on what it finds.
  std::string_view summary;
  void (*report)(const FindingScope &);
  /// Its own `irlens/*` methods, if it has any.
  void (*addMethods)(MethodTable &) = nullptr;
  /// What `report` would like done on all cores, if anything.
  const passes::Preparation *preparation = nullptr;
  std::vector<HintType> hints;
  std::vector<TokenMark> marks;
  std::vector<const fixes::FixType *> fixes;
  /// Its time is bounded by the size of a function, and it runs no pass. So the checker may work
  /// out its hints, while the analyser does the others.
  bool suitsChecker = false;
};

/// In the order in which one op's findings are shown.
std::span<const Analysis> analyses();
/// Null if there is none.
const Analysis *findAnalysis(std::string_view kind);
std::vector<std::string> findingKinds();
/// The error for a `kinds` param that names no analysis.
std::optional<protocol::Error> checkKinds(const std::optional<std::vector<std::string>> &kinds);

} // namespace irlens
