#include "server/features/Features.h"
#include "server/features/Reporting.h"
#include "server/features/editor/Expectations.h"
#include "server/features/editor/WorkspaceEdit.h"
#include "server/features/fixes/Fixes.h"
#include "server/features/lit/Lit.h"

namespace irlens::fixes {
namespace {

using protocol::CodeAction;
using protocol::ErrorCode;

/// More than a menu can show.
constexpr std::size_t maxActions = 100;
/// In a function up to this size, trying a fix takes so little time that it is done when listing.
constexpr std::size_t maxBytesToTry = 32 * 1024;

constexpr std::string_view quickFix = "quickfix";
constexpr std::string_view refactorInline = "refactor.inline";
/// Not under `source.fixAll`, which editors run on saving: in a test, dead ops are on purpose.
constexpr std::string_view sourceFix = "source.irlens";

std::vector<text::Edit> editsOf(Snapshot &snapshot, passes::ParsedUnit &unit,
                                const protocol::ActionData &data) {
  const auto offset = static_cast<text::Offset>(data.offset);
  const text::Span selection =
      data.wholeFunction ? snapshot.selection(std::nullopt) : text::Span{offset, offset + 1};
  const std::vector<const FixType *> types = fixTypes([&](const FixType &type) {
    return llvm::is_contained(data.kinds, type.name) && (isSafe(type) || !data.wholeFunction);
  });
  const bool cascade = data.wholeFunction && anyCascades(types);
  return applyFixes(snapshot, unit, findFixes(snapshot, unit, types, selection), cascade).edits;
}

std::string_view actionKindOf(const FixType &type) {
  return type.rewrite == Rewrite::inlineCall ? refactorInline : quickFix;
}

class Menu {
public:
  Menu(Snapshot &snapshot, const protocol::CodeActionParams &params)
      : snapshot(snapshot), params(params) {}

  /// For the ops that start in `lines`, and for the function around them.
  void addFixes(passes::ParsedUnit &unit, text::Span lines) {
    const std::vector<Fix> here =
        findFixes(snapshot, unit,
                  fixTypes([&](const FixType &type) { return wants(actionKindOf(type)); }), lines);
    for (const Fix &fix : here)
      add(fix.type->title(snapshot, fix), actionKindOf(*fix.type), unit, fix.type, fix.op);

    // Offering these on every line would keep the editor's light bulb on.
    const bool isOnHeader = lines.contains(snapshot.span(unit.ops.front()).begin);
    const bool wantsAll = wants(sourceFix) && params.context && params.context->only;
    if (here.empty() && !isOnHeader && !wantsAll)
      return;
    const std::vector<const FixType *> safeTypes = fixTypes(isSafe);
    const std::vector<Fix> all =
        findFixes(snapshot, unit, safeTypes, snapshot.selection(std::nullopt));
    const std::string where = " in " + mentionOf(unit.ops.front());
    for (const FixType *type : safeTypes) {
      const auto isOfType = [&](const Fix &fix) { return fix.type == type; };
      const auto count = llvm::count_if(all, isOfType);
      if (llvm::any_of(here, isOfType) ? count > 1 : isOnHeader && count > 0)
        add(type->titleOfAll + where, quickFix, unit, type);
    }
    if (!all.empty())
      add("Apply all safe fixes" + where, sourceFix, unit, safeTypes);
  }

  /// An action whose edits are already known.
  void add(std::string title, std::string_view kind, std::vector<protocol::TextEdit> edits) {
    if (wants(kind))
      actions.push_back(
          {std::move(title), std::string(kind), toWorkspaceEdit(snapshot, std::move(edits))});
  }

  void add(CodeAction action) {
    if (wants(*action.kind))
      actions.push_back(std::move(action));
  }

  bool isFull() const { return actions.size() >= maxActions; }

  std::vector<CodeAction> actions;

private:
  bool wants(llvm::StringRef kind) const {
    const auto &context = params.context;
    return !context || !context->only || llvm::any_of(*context->only, [&](const std::string &only) {
      return only.empty() || kind == only || kind.starts_with(only + ".");
    });
  }

  /// Without `op`, for the whole function.
  void add(std::string title, std::string_view kind, passes::ParsedUnit &unit,
           llvm::ArrayRef<const FixType *> types, mlir::Operation *op = nullptr) {
    if (isFull() || !wants(kind))
      return;
    protocol::ActionData data{
        {snapshot.client.uri, snapshot.version},
        std::to_string(unit.fingerprint),
        static_cast<std::int64_t>(snapshot.span(op ? op : unit.ops.front()).begin),
        {},
        op == nullptr};
    for (const FixType *type : types)
      data.kinds.emplace_back(type->name);
    const bool resolvesEdits = snapshot.client.abilities.resolvesEdits;
    if (!resolvesEdits || unit.textBytes <= maxBytesToTry) {
      const std::vector<text::Edit> edits = editsOf(snapshot, unit, data);
      if (edits.empty())
        return;
      if (!resolvesEdits)
        return add(std::move(title), kind, toTextEdits(snapshot, edits));
    }
    actions.push_back({std::move(title), std::string(kind), std::nullopt, std::move(data)});
  }

  Snapshot &snapshot;
  const protocol::CodeActionParams &params;
};

/// The lines of the range, and from the start of an op that the cursor is in the middle of.
text::Span selectedLines(Snapshot &snapshot, protocol::Range range) {
  const bool endsAtLineStart = range.end.character == 0 && range.end.line > range.start.line;
  text::Span lines = snapshot.span(
      {{range.start.line, 0}, {range.end.line - (endsAtLineStart ? 1 : 0), UINT32_MAX}});
  if (mlir::Operation *op = snapshot.opAt(snapshot.offset(range.start));
      op && op->getNumRegions() == 0)
    lines.begin = std::min(lines.begin, snapshot.span(op).begin);
  return lines;
}

std::vector<CodeAction> listActions(Snapshot &snapshot, const protocol::CodeActionParams &params) {
  Menu menu(snapshot, params);
  if (const auto &context = params.context; context && context->diagnostics)
    for (const protocol::ClientDiagnostic &diagnostic : *context->diagnostics)
      if (auto edits = announceDiagnostic(snapshot, diagnostic); !edits.empty() && !menu.isFull())
        menu.add("Add expected-* diagnostic checks", quickFix, std::move(edits));
  const text::Span lines = selectedLines(snapshot, params.range);
  for (const text::Unit *written : snapshot.source.unitsIn(lines))
    if (passes::ParsedUnit *unit = menu.isFull() ? nullptr : snapshot.parsed(*written))
      menu.addFixes(*unit, lines);
  for (CodeAction &action : lit::checkActions(snapshot, params.range.start))
    menu.add(std::move(action));
  return std::move(menu.actions);
}

protocol::Expected<CodeAction> resolveAction(Snapshot &snapshot, const CodeAction &chosen) {
  CodeAction action = chosen;
  const protocol::ActionData &data = *action.data;
  passes::ParsedUnit *unit =
      data.document.version == snapshot.version
          ? snapshot.parsed(*snapshot.source.pieceAt(static_cast<text::Offset>(data.offset)).unit)
          : nullptr;
  if (!unit || std::to_string(unit->fingerprint) != data.fingerprint)
    return protocol::Error{ErrorCode::contentModified,
                           "the document has changed since this action was offered"};
  const std::vector<text::Edit> edits = editsOf(snapshot, *unit, data);
  if (edits.empty())
    return protocol::Error{ErrorCode::requestFailed,
                           "this fix would leave IR that does not verify, so it was not made"};
  action.edit = toWorkspaceEdit(snapshot, toTextEdits(snapshot, edits));
  return action;
}

} // namespace
} // namespace irlens::fixes

void irlens::addCodeActions(MethodTable &methods) {
  methods.add("textDocument/codeAction", Lane::analyser, fixes::listActions);
  static constexpr const char *resolve = "codeAction/resolve";
  methods.addPart(resolve, fixes::resolveAction);
  methods.addAsync<protocol::CodeAction>(resolve, [](MethodCall &call, const auto &action) {
    if (lit::isCheckAction(action))
      lit::resolveCheckAction(call, action);
    else if (action.data)
      call.forward(Lane::analyser, resolve, protocol::encode(action));
    else
      call.reply(protocol::encode(action));
  });
  methods.offer("codeActionProvider", R"({"resolveProvider":true,
    "codeActionKinds":["quickfix","refactor.inline","refactor.rewrite","source.irlens"]})",
                &protocol::ClientAbilities::actionLiterals);
}
