#pragma once

#include "server/text/Lexer.h"
#include "server/text/Source.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

namespace irlens::fixes {

/// A copy of some lines of a document, addressed by the document's offsets, that answers
/// questions about their layout.
class Excerpt {
public:
  /// The lines that `span` touches, and the line end after them.
  Excerpt(const text::Source &source, text::Span span);

  llvm::StringRef text(text::Span span) const;
  text::Offset lineStart(text::Offset offset) const;
  /// Where the line end of this line starts, or the text ends.
  text::Offset endOfLine(text::Offset offset) const;
  text::Offset nextLine(text::Offset offset) const;
  text::Offset skipBlanks(text::Offset offset) const;
  text::Offset skipBlanksBack(text::Offset offset) const;

  /// The white space at the start of the line.
  llvm::StringRef indent(text::Offset offset) const;
  /// Only blanks are before it, or after it, on its line. Neither reads the whole line.
  bool startsLine(text::Offset offset) const;
  bool endsLine(text::Offset offset) const;
  /// The start of the comments and empty lines right above the line.
  text::Offset startOfComments(text::Offset offset) const;
  /// What to delete to be rid of `span`: its lines if it has them to itself, or else the blanks
  /// on one side too.
  text::Span withSpace(text::Span span) const;
  /// LF, CRLF or CR, as the document has it.
  const std::string &lineEnd() const { return newline; }

  /// Their offsets are the document's. A use such as `%pair#1` is one token.
  void forEachToken(text::Span span, llvm::function_ref<void(const text::Token &)> visit) const;
  /// All but the comments.
  std::vector<text::Token> codeTokens(text::Span span) const;
  /// The comments in `span`, each followed by a line end and the indentation of its first line.
  std::string comments(text::Span span) const;

private:
  text::Offset start;
  std::string lines;
  std::string newline = "\n";
};

/// Moves each line but the first from one indentation to another.
std::string reindent(llvm::StringRef text, llvm::StringRef from, llvm::StringRef to);

} // namespace irlens::fixes
