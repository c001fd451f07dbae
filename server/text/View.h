#pragma once

#include "protocol/Abilities.h"
#include "protocol/Settings.h"
#include "server/text/Source.h"

namespace irlens {

/// What a request takes from the connection that sent it.
struct ClientContext {
  /// As this client spells it.
  std::string uri;
  protocol::Encoding encoding = protocol::Encoding::utf16;
  protocol::Settings settings;
  protocol::ClientAbilities abilities;
};
BOOST_DESCRIBE_STRUCT(ClientContext, (), (uri, encoding, settings, abilities))

/// One version of a document's text, as one client addresses it. Lasts for one request.
struct View {
  const text::Source &source;
  std::int64_t version;
  const ClientContext &client;

  protocol::Position position(text::Offset offset) const {
    return source.position(offset, client.encoding);
  }
  protocol::Range range(text::Span span) const {
    return {position(span.begin), position(span.end)};
  }
  text::Offset offset(protocol::Position position) const {
    return source.offset(position, client.encoding);
  }
  text::Span span(protocol::Range range) const {
    const text::Offset begin = offset(range.start);
    return {begin, std::max(begin, offset(range.end))};
  }
  /// What the `range` of a query selects.
  text::Span selection(const std::optional<protocol::Range> &range) const {
    return range ? span(*range) : text::Span{0, source.size()};
  }
};

} // namespace irlens
