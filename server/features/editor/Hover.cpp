/// Hover joins the checker's description, the analyser's findings and an op's documentation, and
/// waits long for none.

#include "protocol/Display.h"
#include "protocol/Findings.h"
#include "server/features/Features.h"
#include "server/features/Uri.h"
#include "server/features/docs/Docstrings.h"
#include "server/features/docs/Rendering.h"
#include "server/features/editor/Describe.h"
#include "server/features/editor/Markdown.h"
#include "server/features/editor/Typing.h"
#include "server/features/logs/InEditors.h"
#include "server/features/source/SourceFiles.h"
#include "server/features/source/SourceLocations.h"

#include <algorithm>
#include <memory>
#include <sstream>

namespace irlens {
namespace {

constexpr const char *describeMethod = "irlens/describe";
/// For an analyser that has other work to finish first.
constexpr std::chrono::milliseconds busyPatience{300};
constexpr std::size_t maxLinks = 8;

/// Between angle brackets, only these could end a link's target.
bool isLinkable(std::string_view uri) {
  return uri.starts_with("file:") && uri.find_first_of("<>\\\r\n") == std::string_view::npos;
}

/// Such as `a.c:7`.
std::string shortName(const protocol::SourcePlace &place) {
  return markdown::escape(place.path.substr(place.path.rfind('/') + 1)) + ':' +
         std::to_string(place.line);
}

std::string render(const protocol::QuotedPlace &place, bool hasLinks) {
  const std::string uri = hasLinks && place.path.starts_with('/') ? uriOfPath(place.path) : "";
  std::string text = shortName(place);
  if (isLinkable(uri))
    text = '[' + text + "](<" + uri + "#L" + std::to_string(place.line) + ">)";
  return "**Source:** " + text + (place.text ? ' ' + markdown::code(*place.text) : "");
}

std::string render(const protocol::Finding &finding, const std::string &uri) {
  std::string text = "**" + std::string(findAnalysis(finding.kind)->title) + ":** ";
  text += markdown::escape(finding.message) + '\n';
  for (std::size_t index = 0; index < finding.links.size(); ++index) {
    if (index == maxLinks)
      return text + "\n- and " + std::to_string(finding.links.size() - index) + " more\n";
    const protocol::Link &link = finding.links[index];
    const std::string line = std::to_string(link.range.start.line + 1);
    if (isLinkable(uri))
      text.append("\n- [line ").append(line).append("](<").append(uri).append("#L" + line + ">)");
    else
      text += "\n- line " + line;
    if (link.source)
      text += " (" + shortName(*link.source) + ")";
    text += ": " + markdown::escape(link.message);
  }
  return finding.links.empty() ? text : text + '\n';
}

/// The token under the cursor, unless it is a comment.
std::optional<text::Span> wordAt(const text::Source &source, text::Offset offset) {
  const text::Piece &piece = source.pieceAt(offset);
  const text::Offset start = source.start(piece);
  const std::size_t lineStart = piece.text.find_last_of("\r\n", offset - start) + 1;
  text::Lexer lexer(piece.text, lineStart);
  text::Token token = lexer.nextCode();
  while (token.kind != text::TokenKind::end && start + token.span().end <= offset)
    token = lexer.nextCode();
  if (token.kind == text::TokenKind::end || start + token.offset > offset)
    return std::nullopt;
  return token.span().shifted(start);
}

class PendingHover : public std::enable_shared_from_this<PendingHover> {
public:
  PendingHover(MethodCall &call, protocol::Range range, std::string description)
      : call(call), isMarkdown(call.view().client.abilities.markdownHover), range(range),
        description(std::move(description)) {}

  void document(const std::string &op) {
    const auto self = shared_from_this();
    isDocumented = false;
    docs::lookUp(call, docs::dialectOf(op), [self, op](const docs::DialectDocs &found) {
      self->documentation = docs::renderForHover(found, op, self->isMarkdown);
      self->isDocumented = true;
      self->replyIfComplete();
    });
  }

  /// Where the op under the cursor came from.
  std::optional<protocol::QuotedPlace> source;

  void ask(const protocol::PositionParams &params) {
    const auto self = shared_from_this();
    isQuoted = !source;
    if (source)
      quoteSources(call, {&*source}, [self] {
        self->isQuoted = true;
        self->replyIfComplete();
      });
    if (call.isBusy(Lane::analyser))
      call.after(busyPatience, [self] { self->stopWaitingForFindings(); });
    call.after(workerPatience, [self] { self->reply(); });
    call.ask(Lane::checker, describeMethod, protocol::encode(params),
             [self](const MethodTable::Result &result) { self->takeDescription(result); });
    protocol::FindingsParams wanted;
    wanted.textDocument = params.textDocument;
    wanted.position = params.position;
    // The analyser answers in order, so this comes ahead of the findings.
    if (const View view = call.view();
        view.source.pieceAt(view.offset(params.position)).unit->chunk->isDump())
      call.ask(Lane::analyser, logs::blameTextMethod, protocol::encode(params),
               [self](const MethodTable::Result &result) { self->takeBlame(result); });
    call.ask(Lane::analyser, "irlens/findings", protocol::encode(wanted),
             [self](const MethodTable::Result &result) { self->takeFindings(result); });
  }

  void reply() {
    // The answer comes first, since a long description would push it out of sight.
    std::string text = findings;
    if (source)
      text += (text.empty() ? "" : "\n\n") + render(*source, isMarkdown);
    for (const std::string *part : {&blame, &description, &documentation})
      text += (text.empty() || part->empty() ? "" : "\n\n---\n\n") + *part;
    if (text.empty())
      return call.reply(protocol::RawJson());
    call.reply(
        protocol::encode(protocol::Hover{markdown::contentOf(std::move(text), isMarkdown), range}));
  }

  void replyWithoutFindings() {
    findings.clear();
    reply();
  }

private:
  void takeDescription(const MethodTable::Result &result) {
    const auto answer = result ? protocol::decodeText<Description>(result->text) : Description();
    isDescribed = true;
    if (answer && !answer->markdown.empty())
      description = answer->markdown;
    replyIfComplete();
  }

  void takeBlame(const MethodTable::Result &result) {
    const auto answer = result ? protocol::decodeText<std::string>(result->text) : std::string();
    std::istringstream lines(answer ? *answer : "");
    for (std::string line; std::getline(lines, line);)
      blame += (blame.empty() ? "**Log:** " : "\n- ") + markdown::escape(line) + '\n';
  }

  void takeFindings(const MethodTable::Result &result) {
    auto answer = result ? protocol::decodeText<protocol::FindingsResult>(result->text)
                         : protocol::Expected<protocol::FindingsResult>(result.error());
    findings.clear();
    if (answer) {
      // Each of JAX's ops has a long chain of calls, which is not what the hover is for.
      std::ranges::stable_partition(answer->findings, [](const protocol::Finding &finding) {
        return finding.code != "location";
      });
      for (const protocol::Finding &finding : answer->findings)
        findings += (findings.empty() ? "" : "\n") +
                    render(finding, isMarkdown ? call.view().client.uri : "");
      for (const protocol::Undecided &undecided : answer->undecided) {
        // A finding on this op may have given the same reason.
        const std::string why =
            markdown::escape(undecided.message.substr(undecided.message.find(": ") + 1));
        if (findings.find(why) == std::string::npos)
          findings += (findings.empty() ? "" : "\n") + markdown::escape(undecided.message) + '\n';
      }
    } else {
      findings = "The analyses failed: " + markdown::escape(answer.error().message);
    }
    stopWaitingForFindings();
  }

  void stopWaitingForFindings() {
    isAnalysed = true;
    replyIfComplete();
  }

  void replyIfComplete() {
    if (isDescribed && isAnalysed && isDocumented && isQuoted)
      reply();
  }

  MethodCall &call;
  bool isMarkdown;
  protocol::Range range;
  std::string description;
  std::string blame;
  std::string findings = "*The analysis is still running.*";
  std::string documentation;
  bool isDocumented = true;
  bool isDescribed = false;
  bool isAnalysed = false;
  bool isQuoted = false;
};

void hover(MethodCall &call, const protocol::PositionParams &params) {
  const View view = call.view();
  const text::Offset offset = view.offset(params.position);
  text::Navigator navigator(view.source, offset);
  std::optional<text::Span> span;
  std::string description;
  std::string opName;
  if (const text::NameRef name = navigator.nameAt(offset)) {
    span = {name.span().begin, name.span().end + name->suffixSize};
    description = describeFromText(navigator, name);
  } else if (const text::OpRef op = navigator.opNamedAt(offset)) {
    span = op.nameSpan();
    description = describeFromText(navigator, op);
    opName = docs::fullNameOf(op);
  } else {
    span = wordAt(view.source, offset);
  }
  if (!span)
    return call.reply(protocol::RawJson());

  const auto pending = std::make_shared<PendingHover>(call, view.range(*span), description);
  if (const auto source = SourceLocations(view).sourceOf(opAround(navigator, offset)))
    pending->source = {*source};
  if (!opName.empty())
    pending->document(opName);
  if (navigator.indexAt(offset).scopes->ops.empty())
    pending->replyWithoutFindings();
  else if (isCheckerFarBehind(call, span->begin))
    pending->reply(); // Documentation that is still being read would take longer than the checker.
  else
    pending->ask({{params.textDocument}, view.position(span->begin)});
}

} // namespace

void addHover(MethodTable &methods) {
  methods.addAsync<protocol::PositionParams>("textDocument/hover", hover);
  methods.addPart(describeMethod, describeFromIr);
  docs::addDocstrings(methods);
  methods.offer("hoverProvider", "true");
}

} // namespace irlens
