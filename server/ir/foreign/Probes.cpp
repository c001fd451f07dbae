#include "server/ir/foreign/Probes.h"

#include "server/text/Lexer.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <deque>
#include <map>
#include <numeric>
#include <set>

namespace irlens::ir {
namespace {

using compiler::ListedOp;
using compiler::Listing;
using llvm::StringRef;
using Effects = Probe::Effects;

/// The location of what is added has this file, the probe's number as its line, and a `Copy`.
constexpr std::string_view probeFile = "probe";
enum class Copy : std::uint8_t { helper = 1, unused, first, adjacent, swapped, apart };

/// Every compiler has these two: a pure op for any types, and one of unknown effects.
constexpr const char *cast = "\"builtin.unrealized_conversion_cast\"";
constexpr const char *barrier = "\"builtin.module\"() ({\n^bb0:\n}) : () -> ()";

/// An op in generic form, in parts.
struct OpText {
  OpText(const Listing &listing, const ListedOp &op) {
    const StringRef first = listing.lines[op.line];
    const std::size_t open = first.find("\"(");
    const std::size_t close = first.find(')', open);
    name = first.slice(first.find('"'), open + 1);
    operands = first.slice(open + 2, close);
    const StringRef last = StringRef(listing.lines[op.lastLine]).rsplit(" loc(").first;
    rest = StringRef(first.data() + close + 1, last.end() - first.data() - close - 1);

    // The type is behind the last colon that is in no brackets.
    std::vector<std::pair<int, text::Token>> marks;
    int depth = 0;
    text::Lexer lexer(last);
    for (text::Token token = lexer.next(); token.kind != text::TokenKind::end;
         token = lexer.next()) {
      if (token.is(':') || token.text == "->")
        marks.emplace_back(depth, token);
      else if (token.kind == text::TokenKind::punctuation)
        depth += static_cast<int>(StringRef("({[<").contains(token.text)) -
                 static_cast<int>(StringRef(")}]>").contains(token.text));
    }
    std::erase_if(marks, [&](const auto &mark) { return mark.first != depth; });
    const auto colon =
        llvm::find_if(llvm::reverse(marks), [](const auto &mark) { return mark.second.is(':'); });
    if (colon == marks.rend() || colon == marks.rbegin())
      return;
    const text::Token &arrow = std::prev(colon)->second;
    operandTypes = last.slice(colon->second.span().end, arrow.offset).trim();
    const StringRef results = last.substr(arrow.span().end).trim();
    resultTypes = results.starts_with("(") ? results.str() : "(" + results.str() + ")";
  }

  StringRef name;
  StringRef operands;
  /// From behind the operands to the location.
  StringRef rest;
  /// Both in parentheses.
  StringRef operandTypes;
  std::string resultTypes;
};

/// Writes the ops of one probe.
class Writer {
public:
  Writer(std::string &out, std::size_t probe) : out(out), number(std::to_string(probe + 1)) {}

  void add(const std::string &op, Copy copy = Copy::helper) {
    out += op + " loc(\"" + std::string(probeFile) + "\":" + number + ":" +
           std::to_string(static_cast<int>(copy)) + ")\n";
  }

  /// Gives the list of its results.
  std::string define(unsigned results, const std::string &op, Copy copy = Copy::helper) {
    const std::string name = "%irlens." + number + "." + std::to_string(out.size()) + suffix;
    add((results == 0 ? "" : name + ":" + std::to_string(results) + " = ") + op, copy);
    std::vector<std::string> values;
    values.reserve(results);
    for (unsigned result = 0; result < results; ++result)
      values.push_back(name + "#" + std::to_string(result));
    return llvm::join(values, ", ");
  }

  /// CSE looks at an op before its users, so a user that is itself dead will do.
  void use(const std::string &values, const std::string &types) {
    define(1, cast + ("(" + values + ") : " + types + " -> i1"));
  }

  void copy(const OpText &op, const std::string &operands, unsigned results, Copy copy) {
    const std::string values =
        define(results, (op.name + "(" + operands + ")" + op.rest).str(), copy);
    if (copy != Copy::unused)
      use(values, op.resultTypes);
  }

  /// Equal to no op of another probe.
  std::string fresh(unsigned results, StringRef types, Copy copy = Copy::helper) {
    return define(results, cast + ("() {irlens.probe = " + number + "} : () -> " + types.str()),
                  copy);
  }

  std::string freshOperands(const OpText &op) {
    return op.operands.empty() ? "" : fresh(op.operands.count(',') + 1, op.operandTypes);
  }

  std::string suffix;

private:
  std::string &out;
  std::string number;
};

class Prober {
public:
  Prober(const Listing &listing, llvm::MutableArrayRef<Probe> probes, RunPass runPass)
      : listing(listing), probes(probes), runPass(runPass) {
    for (const Probe &probe : probes)
      sites.push_back(probe.op);
  }

  void askAboutEffects() {
    for (const std::size_t index : ask(all(), &Prober::writeEffects)) {
      Probe &probe = probes[index];
      if (probe.isOfRegion)
        probe.isIsolated = stays(index, Copy::apart);
      else if (stays(index, Copy::unused))
        probe.effects = Effects::mayWrite;
      else if (probe.results == 0)
        probe.effects = Effects::reads;
      else if (stays(index, Copy::adjacent))
        probe.effects = Effects::allocates;
      else
        probe.effects = stays(index, Copy::apart) ? Effects::reads : Effects::none;
      probe.isCommutative = probe.canSwap && probe.results != 0 && !stays(index, Copy::swapped);
    }
  }

  /// Puts each op that must stay between two equal reads, if there is a read to be had.
  void askAboutWrites() {
    read = llvm::find_if(probes, [&](const Probe &probe) {
      const ListedOp &op = listing.ops[probe.op];
      return probe.effects == Effects::reads && probe.results != 0 && op.line == op.lastLine;
    });
    std::vector<std::size_t> asked;
    for (const auto [index, probe] : llvm::enumerate(probes))
      if (probe.effects == Effects::mayWrite && read != probes.end())
        asked.push_back(index);
    for (const std::size_t index : ask(std::move(asked), &Prober::writeBetweenReads))
      if (!stays(index, Copy::apart))
        probes[index].effects = Effects::doesNotWrite;
  }

  std::vector<std::optional<bool>> askAboutLoops() {
    std::vector<std::optional<bool>> answers(probes.size());
    for (const std::size_t index : ask(all(), &Prober::writePureOp))
      if (sites[index] == probes[index].op && stays(index, Copy::first))
        answers[index] = hoisted.contains(index);
    return answers;
  }

private:
  /// What goes before each line.
  using Additions = std::map<std::uint32_t, std::string>;
  using Write = void (Prober::*)(std::size_t, Additions &) const;

  std::vector<std::size_t> all() const {
    std::vector<std::size_t> indices(probes.size());
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
  }

  void writePureOp(std::size_t index, Additions &additions) const {
    Writer(additions[listing.ops[sites[index]].line], index).fresh(1, "i1", Copy::first);
  }

  std::string operandsAtSite(std::size_t index, const OpText &op, Writer &writer) const {
    return sites[index] == probes[index].op ? op.operands.str() : writer.freshOperands(op);
  }

  void writeEffects(std::size_t index, Additions &additions) const {
    const Probe &probe = probes[index];
    const ListedOp &listed = listing.ops[probe.op];
    Writer writer(additions[listing.ops[sites[index]].line], index);
    if (probe.isOfRegion) {
      writer.use(writer.fresh(1, "i1", Copy::first), "(i1)");
      Writer inner(additions[listing.ops[probe.op + 1].line], index);
      inner.suffix = ".inner";
      inner.use(inner.fresh(1, "i1", Copy::apart), "(i1)");
      return;
    }
    const OpText op(listing, listed);
    const std::string operands = operandsAtSite(index, op, writer);
    writer.copy(op, operands, probe.results, Copy::unused);
    if (probe.results == 0)
      return;
    writer.copy(op, operands, probe.results, Copy::first);
    writer.copy(op, operands, probe.results, Copy::adjacent);
    if (probe.canSwap) {
      // The text may have the op with its own operands in either order.
      const std::string pair = writer.fresh(2, op.operandTypes);
      const auto [left, right] = StringRef(pair).split(", ");
      writer.copy(op, pair, probe.results, Copy::helper);
      writer.copy(op, (right + ", " + left).str(), probe.results, Copy::swapped);
    }
    writer.add(barrier);
    writer.copy(op, operands, probe.results, Copy::apart);
  }

  void writeBetweenReads(std::size_t index, Additions &additions) const {
    const ListedOp &listed = listing.ops[probes[index].op];
    const OpText op(listing, listed);
    const OpText reader(listing, listing.ops[read->op]);
    Writer writer(additions[listing.ops[sites[index]].line], index);
    const std::string operands = writer.freshOperands(reader);
    writer.copy(reader, operands, read->results, Copy::first);
    writer.copy(op, operandsAtSite(index, op, writer), probes[index].results, Copy::unused);
    writer.copy(reader, operands, read->results, Copy::apart);
  }

  std::string textWith(llvm::ArrayRef<std::size_t> asked, Write write) const {
    Additions additions;
    for (const std::size_t index : asked)
      (this->*write)(index, additions);
    std::string text;
    for (const auto [number, line] : llvm::enumerate(listing.lines)) {
      if (const auto added = additions.find(number); added != additions.end())
        text += added->second;
      (text += line) += '\n';
    }
    return text;
  }

  /// Gives the probes that were answered. Where a failure names no culprit, they go in halves.
  std::vector<std::size_t> ask(std::vector<std::size_t> all, Write write) {
    constexpr int mostRuns = 48;
    staying.clear();
    std::vector<std::size_t> answered;
    std::deque<std::vector<std::size_t>> groups{std::move(all)};
    for (int runs = 0; runs < mostRuns && !groups.empty(); groups.pop_front()) {
      std::vector<std::size_t> &asked = groups.front();
      if (asked.empty())
        continue;
      ++runs;
      const compiler::Output output = runPass(textWith(asked, write));
      const auto middle = asked.begin() + (std::ssize(asked) / 2);
      if (output.succeeded()) {
        noteWhatStays(Listing(output.ir));
        llvm::append_range(answered, asked);
      } else if (output.end != compiler::Output::End::failed &&
                 output.end != compiler::Output::End::crashed) {
        break;
      } else if (output.firstError() && avoidBlamed(output, asked)) {
        groups.push_back(std::move(asked));
      } else if (asked.size() > 1) {
        groups.emplace_back(asked.begin(), middle);
        groups.emplace_back(middle, asked.end());
      }
    }
    return answered;
  }

  void noteWhatStays(const Listing &after) {
    for (const ListedOp &op : after.ops) {
      if (op.places.empty() || op.places[0].file != probeFile || op.places[0].line > sites.size())
        continue;
      const std::size_t index = op.places[0].line - 1;
      staying.insert({index, op.places[0].column});
      const std::optional<std::size_t> host = listing.ops[sites[index]].parent;
      if (host && op.parent && after.ops[*op.parent].places != listing.ops[*host].places)
        hoisted.insert(index);
    }
  }

  bool stays(std::size_t index, Copy copy) const {
    return staying.contains({index, static_cast<std::uint32_t>(copy)});
  }

  /// Whether the probe is written directly in an op of one of these names.
  bool isHostedBy(std::size_t index, const std::set<std::string_view> &names) const {
    const ListedOp &site = listing.ops[sites[index]];
    return site.parent && names.contains(listing.ops[*site.parent].name);
  }

  /// Puts the probe before the op that it was in. False if it cannot be written there.
  bool moveOut(std::size_t index) {
    const ListedOp &op = listing.ops[probes[index].op];
    const std::optional<std::size_t> host = listing.ops[sites[index]].parent;
    const std::optional<std::size_t> outer = host ? listing.ops[*host].parent : std::nullopt;
    // A copy of an op with regions may use what is defined beside it.
    const bool copiesRegions = op.line != op.lastLine && !probes[index].isOfRegion;
    if (copiesRegions || !outer || listing.ops[*outer].name.ends_with("module"))
      return false;
    sites[index] = *host;
    return true;
  }

  /// An error is about a copy, or about an op that has rules for what is in it or for who uses its
  /// results. All probes of that kind move or go. False if there are none.
  bool avoidBlamed(const compiler::Output &output, std::vector<std::size_t> &asked) {
    std::set<std::string_view> copied;
    std::set<compiler::PrintedLocation> places;
    for (const compiler::PrintedMessage &error : output.messages) {
      if (error.level != compiler::PrintedMessage::Level::error)
        continue;
      if (error.file == probeFile && error.line - 1 < probes.size())
        copied.insert(listing.ops[probes[error.line - 1].op].name);
      places.insert({error.file, error.line, error.column});
    }
    std::set<std::string_view> blamed;
    for (const ListedOp &op : listing.ops)
      if (!op.places.empty() && places.contains(op.places[0]))
        blamed.insert(op.name);

    bool isChanged = false;
    std::erase_if(asked, [&](std::size_t index) {
      const bool isHosted = isHostedBy(index, blamed);
      isChanged = isChanged || isHosted;
      return isHosted && !moveOut(index);
    });
    if (!isChanged)
      copied.merge(blamed);
    const auto isCopied = [&](std::size_t index) {
      return copied.contains(listing.ops[probes[index].op].name);
    };
    return std::erase_if(asked, isCopied) != 0 || isChanged;
  }

  const Listing &listing;
  llvm::MutableArrayRef<Probe> probes;
  RunPass runPass;
  /// For each probe, the op that it is written before.
  std::vector<std::size_t> sites;
  const Probe *read = nullptr;
  llvm::DenseSet<std::pair<std::size_t, std::uint32_t>> staying;
  /// The probes that came back in another op than they were written in.
  llvm::DenseSet<std::size_t> hoisted;
};

} // namespace

void runProbes(const Listing &listing, llvm::MutableArrayRef<Probe> probes, RunPass cse) {
  Prober prober(listing, probes, cse);
  prober.askAboutEffects();
  prober.askAboutWrites();
}

std::vector<std::optional<bool>> areInLoops(const Listing &listing,
                                            llvm::ArrayRef<std::size_t> firstOps, RunPass hoist) {
  std::vector<Probe> probes;
  for (const std::size_t op : firstOps)
    probes.push_back({op});
  return Prober(listing, probes, hoist).askAboutLoops();
}

std::optional<std::vector<bool>> survivors(const Listing &before, const Listing &after) {
  // CSE neither adds nor moves ops, so `after` is a subsequence.
  std::vector<std::optional<std::size_t>> same(before.ops.size());
  std::vector<bool> stays(before.ops.size());
  std::size_t next = 0;
  for (const auto [index, op] : llvm::enumerate(before.ops)) {
    if (next == after.ops.size())
      break;
    const ListedOp &other = after.ops[next];
    // An op with no location takes that of the op that is merged into it.
    stays[index] = op.name == other.name && (op.places.empty() || op.places == other.places) &&
                   (!op.parent || same[*op.parent] == other.parent);
    if (stays[index])
      same[index] = next++;
  }
  return next == after.ops.size() ? std::optional(stays) : std::nullopt;
}

} // namespace irlens::ir
