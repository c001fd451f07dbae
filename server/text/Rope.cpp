#include "server/text/Rope.h"

#include "server/text/ByteWidth.h"

namespace irlens::text {

/// A position inside a node is found byte by byte.
static constexpr std::size_t nodeBytes = 128;

Rope::Measure Rope::Measure::operator+(const Measure &next) const {
  if (bytes == 0 || next.bytes == 0)
    return bytes == 0 ? next : *this;
  const std::size_t shared = last == '\r' && next.first == '\n' ? 1 : 0;
  return {bytes + next.bytes, lineEnds + next.lineEnds - shared,
          next.columns + (next.lineEnds == 0 ? columns : 0), first, next.last};
}

Rope::Rope(std::string_view text, protocol::Position origin, protocol::Encoding encoding)
    : origin(origin), encoding(encoding), priorities(text.size() + 1) {
  root = build(text);
}

Rope::Measure Rope::measure(char byte) const {
  if (byte == '\n' || byte == '\r')
    return {1, 1, 0, byte, byte};
  return {1, 0, unitsOfByte(byte, encoding), byte, byte};
}

Rope::Measure Rope::measure(std::string_view text) const {
  Measure total;
  for (const char byte : text)
    total = total + measure(byte);
  return total;
}

/// The end of the longest start of the text that does not go past the position.
Offset Rope::offset(protocol::Position position) const {
  const std::size_t line = position.line - origin.line;
  const std::size_t column = position.character - (line == 0 ? origin.character : 0);
  Measure passed;
  const auto pass = [&](const Measure &next) {
    const Measure sum = passed + next;
    const bool fits = std::pair(sum.lineEnds, sum.columns) <= std::pair(line, column);
    if (fits)
      passed = sum;
    return fits;
  };
  for (Tree tree = root; tree != 0;) {
    const Node &node = nodes[tree];
    if (!pass(nodes[node.left].total)) {
      tree = node.left;
    } else if (pass(node.own)) {
      tree = node.right;
    } else {
      for (std::size_t at = 0; pass(measure(node.text[at]));)
        ++at;
      break;
    }
  }
  return passed.bytes;
}

Rope::Tree Rope::build(std::string_view text) {
  Tree tree = 0;
  for (std::size_t at = 0; at < text.size(); at += nodeBytes) {
    const std::string_view part = text.substr(at, nodeBytes);
    const Measure own = measure(part);
    nodes.push_back({.text = part, .own = own, .total = own, .priority = priorities()});
    tree = join(tree, nodes.size() - 1);
  }
  return tree;
}

Rope::Tree Rope::withChildren(Tree node, Tree left, Tree right) {
  nodes[node].left = left;
  nodes[node].right = right;
  nodes[node].total = nodes[left].total + nodes[node].own + nodes[right].total;
  return node;
}

Rope::Tree Rope::join(Tree left, Tree right) {
  if (left == 0 || right == 0)
    return left == 0 ? right : left;
  if (nodes[left].priority > nodes[right].priority)
    return withChildren(left, nodes[left].left, join(nodes[left].right, right));
  return withChildren(right, join(left, nodes[right].left), nodes[right].right);
}

std::pair<Rope::Tree, Rope::Tree> Rope::split(Tree tree, Offset at) {
  if (tree == 0)
    return {0, 0};
  // A copy, as `build` moves the nodes.
  const Node node = nodes[tree];
  const Offset begin = nodes[node.left].total.bytes;
  if (at <= begin) {
    const auto [before, after] = split(node.left, at);
    return {before, join(after, withChildren(tree, 0, node.right))};
  }
  if (const Offset end = begin + node.text.size(); at >= end) {
    const auto [before, after] = split(node.right, at - end);
    return {withChildren(tree, node.left, before), after};
  }
  nodes[tree].text = node.text.substr(0, at - begin);
  nodes[tree].own = measure(nodes[tree].text);
  const Tree rest = build(node.text.substr(at - begin));
  return {withChildren(tree, node.left, 0), join(rest, node.right)};
}

void Rope::replace(protocol::Range range, std::string_view replacement) {
  const Offset begin = offset(range.start);
  const auto [upToEnd, after] = split(root, offset(range.end));
  const Tree before = split(upToEnd, begin).first;
  root = join(join(before, build(replacement)), after);
}

void Rope::append(Tree tree, std::string &out) const {
  for (; tree != 0; tree = nodes[tree].right) {
    append(nodes[tree].left, out);
    out += nodes[tree].text;
  }
}

std::string Rope::text() const {
  std::string out;
  out.reserve(nodes[root].total.bytes);
  append(root, out);
  return out;
}

} // namespace irlens::text
