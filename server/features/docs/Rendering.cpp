#include "server/features/docs/Rendering.h"

#include "passes/common/Clip.h"
#include "server/features/editor/Markdown.h"

#include "llvm/ADT/StringExtras.h"

namespace irlens::docs {
namespace {

using llvm::StringRef;

constexpr std::size_t hoverBytes = 4000;
constexpr std::size_t completionBytes = 600;
constexpr std::size_t maxSummaryBytes = 300;
constexpr std::size_t maxConstraintBytes = 80;
constexpr std::size_t maxParts = 24;

std::size_t backticksAt(StringRef text) { return text.size() - text.ltrim('`').size(); }

/// Where a run of exactly `count` backticks starts, from `from` on.
std::size_t findFence(StringRef text, std::size_t from, std::size_t count) {
  std::size_t at = text.find('`', from);
  while (at != StringRef::npos && backticksAt(text.substr(at)) != count)
    at = text.find('`', at + backticksAt(text.substr(at)));
  return at;
}

/// `text` has no code spans. A link becomes its words.
std::string renderWords(StringRef text) {
  std::string out;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const StringRef rest = text.substr(at);
    if (rest.starts_with("](") && rest.contains(')'))
      at += rest.find(')');
    else if (rest.starts_with("**"))
      out += text.substr(at++, 2);
    else if (rest[0] != '[' || !rest.substr(rest.find(']')).starts_with("]("))
      out += markdown::escape(rest.take_front());
  }
  return out;
}

std::string renderLine(StringRef text) {
  std::string out;
  while (text.contains('`')) {
    const std::size_t start = text.find('`');
    const std::size_t count = backticksAt(text.substr(start));
    const std::size_t end = findFence(text, start + count, count);
    const StringRef code = end == StringRef::npos ? "" : text.slice(start + count, end).trim();
    out += renderWords(text.take_front(code.empty() ? start + count : start));
    out += code.empty() ? "" : markdown::code(code);
    text = text.substr((code.empty() ? start : end) + count);
  }
  return out + renderWords(text);
}

bool isFence(StringRef line) {
  line = line.ltrim();
  return line.starts_with("~~~") || (line.starts_with("```") && !line.ltrim('`').contains('`'));
}

bool isBullet(StringRef line) { return line.starts_with("* ") || line.starts_with("- "); }

bool startsItem(StringRef line) {
  return isBullet(line) || (line.find_first_not_of("0123456789") > 0 &&
                            line.drop_while(llvm::isDigit).starts_with(". "));
}

using Lines = llvm::ArrayRef<StringRef>;

Lines takeWhile(Lines &lines, llvm::function_ref<bool(StringRef)> belongs) {
  const Lines taken = lines.take_while(belongs);
  lines = lines.drop_front(taken.size());
  return taken;
}

std::string renderCode(Lines lines) {
  std::size_t indentation = StringRef::npos;
  for (const StringRef line : lines)
    indentation = std::min(indentation, line.find_first_not_of(' '));
  std::string text;
  for (const StringRef line : lines)
    text += line.substr(indentation).str() + '\n';
  return markdown::mlirBlock(StringRef(text).rtrim());
}

/// The first line is not blank. Lines are joined, since a code span may run over several.
std::string takeParagraph(Lines &lines) {
  std::vector<std::string> items;
  for (StringRef line :
       takeWhile(lines, [](StringRef each) { return !each.trim().empty() && !isFence(each); })) {
    line = line.trim();
    if (items.empty() || startsItem(line))
      items.push_back(isBullet(line) ? '-' + line.drop_front().str() : line.str());
    else
      items.back() += ' ' + line.str();
  }
  return llvm::join(llvm::map_range(items, renderLine), "\n");
}

std::string takeBlock(Lines &lines) {
  const StringRef first = lines.front();
  if (isFence(first)) {
    lines = lines.drop_front();
    const Lines code = takeWhile(lines, std::not_fn(isFence));
    lines = lines.drop_front(lines.empty() ? 0 : 1);
    return renderCode(code);
  }
  // A table is kept as it is laid out.
  for (const StringRef start : {"    ", "|"})
    if (first.starts_with(start))
      return renderCode(takeWhile(lines, [&](StringRef line) { return line.starts_with(start); }));
  if (!first.starts_with("#") || !first.ltrim('#').starts_with(" "))
    return takeParagraph(lines);
  lines = lines.drop_front();
  return "**" + renderLine(first.ltrim('#').trim()) + "**";
}

void addDescription(std::vector<std::string> &blocks, const td::OpRecord &op, std::size_t limit) {
  // A paragraph is cut only if it is long itself.
  const std::size_t end = std::min(op.description.find("\n\n", limit), 2 * limit);
  const std::string text = passes::clip(op.description, end);
  llvm::SmallVector<StringRef> all;
  StringRef(text).split(all, '\n');
  for (Lines lines = all; !lines.empty();) {
    if (lines.front().trim().empty())
      lines = lines.drop_front();
    else
      blocks.push_back(takeBlock(lines));
  }
}

std::string renderPart(const td::OpPart &part, bool withDetail) {
  std::string text = part.name.empty() ? "(unnamed)" : markdown::code(part.name);
  if (!withDetail)
    return text;
  std::vector<std::string> notes;
  if (part.isOptional)
    notes.emplace_back("optional");
  if (const std::string &about = part.summary.empty() ? part.constraint : part.summary;
      !about.empty())
    notes.push_back(renderLine(passes::clip(about, maxConstraintBytes)));
  return notes.empty() ? text : text + " (" + llvm::join(notes, ", ") + ')';
}

std::vector<std::string> renderHead(const td::OpRecord &op, bool withDetail) {
  std::vector<std::string> blocks;
  if (!op.summary.empty())
    blocks.push_back(renderLine(passes::clip(op.summary, maxSummaryBytes)));
  std::vector<std::string> rows;
  for (const auto &[title, parts] : {std::pair("Operands", &op.operands),
                                     {"Attributes", &op.attributes},
                                     {"Results", &op.results}}) {
    std::vector<std::string> shown;
    for (const td::OpPart &part : llvm::ArrayRef(*parts).take_front(maxParts))
      shown.push_back(renderPart(part, withDetail));
    if (!shown.empty())
      rows.push_back("- " + std::string(title) + ": " + llvm::join(shown, ", ") +
                     (parts->size() > maxParts ? ", ..." : ""));
  }
  if (!rows.empty())
    blocks.push_back(llvm::join(rows, "\n"));
  return blocks;
}

} // namespace

std::string renderForHover(const DialectDocs &docs, const std::string &name, bool withLinks) {
  const td::OpRecord *op = docs.find(name);
  if (!op) {
    for (const std::shared_ptr<const td::Dialect> &source : docs.sources)
      if (!source->problems.empty())
        return "No record of this op was found, and a `.td` file could not be read: " +
               markdown::code(source->problems.front());
    return {};
  }
  std::vector<std::string> blocks = renderHead(*op, /*withDetail=*/true);
  addDescription(blocks, *op, hoverBytes);
  if (const std::optional<protocol::Location> place = withLinks ? definitionOf(*op) : std::nullopt)
    blocks.push_back("[" + markdown::escape(op->place.path.substr(op->place.path.rfind('/') + 1)) +
                     "](<" + place->uri + "#L" + std::to_string(op->place.line + 1) + ">)");
  return llvm::join(blocks, "\n\n");
}

std::string renderForCompletion(const td::OpRecord &op) {
  std::vector<std::string> blocks = renderHead(op, /*withDetail=*/false);
  addDescription(blocks, op, completionBytes);
  return llvm::join(blocks, "\n\n");
}

} // namespace irlens::docs
