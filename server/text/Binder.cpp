#include "server/text/Binder.h"

#include <map>
#include <utility>

namespace irlens::text {

void Binder::enterRegion(std::uint32_t hidesBefore) {
  frames.push_back({shadowed.size(), std::max(hidesBefore, frames.back().hidesBefore)});
}

void Binder::forgetRegion() {
  for (; shadowed.size() > frames.back().shadowedCount; shadowed.pop_back())
    shadowed.back().first->visible = shadowed.back().second;
}

void Binder::leaveRegion() {
  forgetRegion();
  frames.pop_back();
}

bool Binder::isVisible(const Entry &entry) const {
  return entry.visible != noId && scopes.names[entry.visible].offset >= frames.back().hidesBefore;
}

bool Binder::isVisible(Id name) { return isVisible(entries[scopes.names[name].text]); }

void Binder::use(Id name) {
  Entry &entry = entries[scopes.names[name].text];
  scopes.names[name].definition = entry.visible;
  if (isVisible(entry))
    return;
  // Some ops name their arguments once for all of their regions.
  if (entry.visible == noId && entry.lastArgument != noId) {
    const Name &argument = scopes.names[entry.lastArgument];
    if (argument.op != noId && scopes.ops[argument.op].end == 0) {
      scopes.names[name].definition = entry.lastArgument;
      // An argument that is named before the regions is certain, so no later definition claims the
      // use.
      if (argument.offset < scopes.regions[argument.region].span.begin)
        return;
    }
  }
  entry.waiting.push_back(name);
}

void Binder::reveal(Id argument) {
  Entry &entry = entries[scopes.names[argument].text];
  shadowed.emplace_back(&entry, std::exchange(entry.visible, argument));
}

void Binder::define(Id name, Name::Role role) {
  Name &defined = scopes.names[name];
  defined.role = role;
  defined.definition = name;
  reveal(name);
  Entry &entry = entries[defined.text];
  if (role == Name::Role::argument)
    entry.lastArgument = name;
  const Offset regionBegin = scopes.regions[defined.region].span.begin;
  while (!entry.waiting.empty() && scopes.names[entry.waiting.back()].offset >= regionBegin) {
    scopes.names[entry.waiting.back()].definition = name;
    entry.waiting.pop_back();
  }
}

void Binder::useOrDefine(Id name, Id region) {
  Entry &entry = entries[scopes.names[name].text];
  if (entry.visible == noId) {
    entry.lastArgument = name;
    possibleArguments.emplace_back(name, region);
  }
  use(name);
}

void Binder::finish() {
  for (const auto &[id, region] : possibleArguments) {
    if (Name &name = scopes.names[id]; name.definition == id) {
      name.role = Name::Role::argument;
      name.region = region;
    }
  }
  bindBlocks();
}

void Binder::bindBlocks() {
  std::map<std::pair<Id, std::string_view>, Id> labels;
  for (Id id = 0; id < scopes.names.size(); ++id) {
    Name &name = scopes.names[id];
    if (name.kind == TokenKind::block && name.role == Name::Role::definition) {
      labels.try_emplace({name.region, name.text}, id);
      name.definition = id;
    }
  }
  for (Name &name : scopes.names)
    if (name.kind == TokenKind::block && name.role == Name::Role::use)
      if (const auto label = labels.find({name.region, name.text}); label != labels.end())
        name.definition = label->second;
}

} // namespace irlens::text
