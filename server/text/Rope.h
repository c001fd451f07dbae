#pragma once

#include "protocol/Position.h"
#include "server/text/Span.h"

#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace irlens::text {

/// Text in which a change costs a logarithm, wherever it is and however long the lines are. It
/// points into the strings that it is given. Positions mean what they do in a `Source`.
class Rope {
public:
  /// `origin` is the position at which `text` starts.
  Rope(std::string_view text, protocol::Position origin, protocol::Encoding encoding);

  /// The range must not end before it starts, nor start before the origin.
  void replace(protocol::Range range, std::string_view replacement);
  std::string text() const;

private:
  /// What some text does to the position of whatever follows it.
  struct Measure {
    std::size_t bytes = 0;
    std::size_t lineEnds = 0;
    /// Of its last line.
    std::size_t columns = 0;
    char first = 0;
    char last = 0;

    Measure operator+(const Measure &next) const;
  };
  /// An index into `nodes`; 0 is the empty tree.
  using Tree = std::size_t;
  /// Of a treap, which random priorities keep balanced.
  struct Node {
    std::string_view text;
    Measure own;
    Measure total;
    Tree left = 0;
    Tree right = 0;
    std::uint_fast32_t priority = 0;
  };

  Measure measure(char byte) const;
  Measure measure(std::string_view text) const;
  Offset offset(protocol::Position position) const;
  Tree build(std::string_view text);
  Tree withChildren(Tree node, Tree left, Tree right);
  Tree join(Tree left, Tree right);
  std::pair<Tree, Tree> split(Tree tree, Offset at);
  void append(Tree tree, std::string &out) const;

  protocol::Position origin;
  protocol::Encoding encoding;
  std::minstd_rand priorities;
  std::vector<Node> nodes{1};
  Tree root = 0;
};

} // namespace irlens::text
