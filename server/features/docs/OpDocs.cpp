#include "server/features/docs/OpDocs.h"

#include "server/features/Uri.h"
#include "server/features/docs/Docstrings.h"
#include "server/features/editor/Typing.h"

#include <algorithm>
#include <filesystem>

namespace irlens::docs {
namespace {

constexpr std::chrono::milliseconds pollInterval{2};

void await(MethodCall &call, const std::string &dialect, const td::PendingDialect &pending,
           const std::function<void(const DialectDocs &)> &then) {
  // Less than a hover waits in all, so that it can still show what there is.
  if (pending.isWorthWaitingFor(workerPatience * 3 / 4))
    return call.after(pollInterval,
                      [&call, dialect, pending, then] { await(call, dialect, pending, then); });
  const bool isComplete = pending.isComplete();
  const DialectDocs found{pending.definitions(), isComplete};
  const auto hasOps = [](const auto &source) { return !source->ops.empty(); };
  if (std::ranges::any_of(found.sources, hasOps))
    return then(found);
  askForDocstrings(call, dialect, [found, then](std::shared_ptr<const td::Dialect> records) {
    DialectDocs all = found;
    if (records)
      all.sources.push_back(std::move(records));
    then(all);
  });
}

} // namespace

const td::OpRecord *DialectDocs::find(std::string_view op) const {
  for (const std::shared_ptr<const td::Dialect> &source : sources)
    if (const auto found = source->ops.find(op); found != source->ops.end())
      return &found->second;
  return nullptr;
}

void lookUp(MethodCall &call, const std::string &dialect,
            const std::function<void(const DialectDocs &)> &then) {
  await(call, dialect, td::PendingDialect(dialect), then);
}

std::string fullNameOf(text::OpRef op) {
  std::string name(op->name);
  if (name.find('.') != std::string::npos)
    return name;
  const text::Scopes &scopes = *op.index->scopes;
  const text::Id parent = scopes.parent(op.id);
  const std::string around(parent == text::noId ? "" : scopes.ops[parent].name);
  if (name == "module" || name == "unrealized_conversion_cast")
    return "builtin." + name;
  // In a huge function, the lines that were scanned may not include its head.
  return (around.find('.') == std::string::npos ? "func" : dialectOf(around)) + '.' + name;
}

std::optional<protocol::Location> definitionOf(const td::OpRecord &op) {
  if (std::error_code ignored; !std::filesystem::exists(op.place.path, ignored))
    return std::nullopt;
  return protocol::Location{uriOfPath(op.place.path),
                            rangeInSource(op.place.line + 1, op.place.column + 1)};
}

void replyWithRecord(MethodCall &call, protocol::Position position,
                     const std::vector<protocol::Location> &known) {
  if (!known.empty())
    return call.reply(protocol::encode(known));
  const View view = call.view();
  text::Navigator navigator(view.source, view.offset(position));
  const text::OpRef op = navigator.opNamedAt(view.offset(position));
  if (!op)
    return call.reply(protocol::encode(known));
  const std::string name = fullNameOf(op);
  lookUp(call, dialectOf(name), [&call, name](const DialectDocs &found) {
    std::vector<protocol::Location> locations;
    if (const td::OpRecord *record = found.find(name))
      if (const std::optional<protocol::Location> location = definitionOf(*record))
        locations.push_back(*location);
    call.reply(protocol::encode(locations));
  });
}

} // namespace irlens::docs
