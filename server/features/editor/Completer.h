#pragma once

#include "protocol/Display.h"
#include "server/text/Navigator.h"
#include "server/text/View.h"

namespace irlens {

/// Gathers the completions at one cursor. It knows those that the text gives; the checker adds
/// those of MLIR's parser and dialects.
class Completer {
public:
  /// Earlier ones are listed first.
  enum class Rank : std::uint8_t { expected, usual, alias, dialect, rare };

  Completer(const View &view, protocol::Position position);

  /// The names that go with the sigil that has been typed, if one has.
  void addNames();
  void addValues();
  /// The labels have the sigil unless it has been typed.
  void addAliases(char sigil);
  /// A label that is there already only gains the detail.
  void add(std::string label, protocol::CompletionKind kind, Rank rank,
           std::string_view detail = {});
  /// Leaves the first `count` typed bytes in place, so labels need not repeat them.
  void keep(std::size_t count);
  /// Keeps `dialect.` in place if that is what has been typed, and gives the dialect.
  std::optional<std::string> keepDialect();
  protocol::Range replacedRange() const { return view.range({start + kept, end}); }
  protocol::CompletionList finish();

  /// Of the name, word or string that the cursor is in or behind; `end` between tokens.
  text::TokenKind kind = text::TokenKind::end;
  /// That token up to the cursor, and where it starts.
  std::string typed;
  text::Offset start = 0;
  /// The token before it on its line; empty if there is none.
  std::string_view previous;

private:
  void addBlocks();
  void addSymbols();

  const View &view;
  text::Navigator navigator{view.source};
  text::Offset cursor;
  /// Of the text that an item replaces.
  text::Offset end = cursor;
  std::size_t kept = 0;
  std::vector<protocol::CompletionItem> items;
  std::unordered_map<std::string, std::size_t> indexOfLabel;
  bool isIncomplete = false;
};

class Snapshot;
protocol::CompletionList completeWithParser(Snapshot &snapshot,
                                            const protocol::PositionParams &params);

} // namespace irlens
