#include "server/features/docs/Docstrings.h"

#include "server/compiler/Compilers.h"
#include "server/ir/Snapshot.h"
#include "server/ir/foreign/Answers.h"
#include "server/ir/foreign/DialectUse.h"

namespace irlens::docs {
namespace {

constexpr const char *docstringsMethod = "irlens/docstrings";
/// Documents can name any number of dialects.
constexpr std::size_t maxDialectsKept = 256;

struct Question {
  std::string dialect;
};
BOOST_DESCRIBE_STRUCT(Question, (), (dialect))

struct Docstring {
  std::string op;
  std::string text;
};
BOOST_DESCRIBE_STRUCT(Docstring, (), (op, text))

std::vector<Docstring> docstringsOf(Snapshot &snapshot, const Question &question) {
  std::vector<Docstring> found;
  if (!ir::isUnknownDialect(question.dialect, snapshot.registry()))
    return found;
  if (compiler::Compiler *compiler = ir::compilerWith(snapshot, {question.dialect}))
    for (auto &[op, text] : compiler->documentation(question.dialect))
      if (op.starts_with(question.dialect + '.'))
        found.push_back({op, std::move(text)});
  return found;
}

std::shared_ptr<const td::Dialect> toRecords(const std::vector<Docstring> &docstrings) {
  const auto records = std::make_shared<td::Dialect>();
  for (const auto &[op, text] : docstrings)
    records->ops[op] = {.name = op, .description = text};
  return docstrings.empty() ? nullptr : records;
}

} // namespace

void askForDocstrings(MethodCall &call, const std::string &dialect,
                      const std::function<void(std::shared_ptr<const td::Dialect>)> &then) {
  // The compilers are the same for all documents.
  static std::map<std::string, std::shared_ptr<const td::Dialect>> known;
  if (!compiler::isConfigured())
    return then(nullptr);
  if (const auto found = known.find(dialect); found != known.end())
    return then(found->second);
  call.ask(Lane::checker, docstringsMethod, protocol::encode(Question{dialect}),
           [dialect, then](const MethodTable::Result &result) {
             const auto docstrings =
                 result ? protocol::decodeText<std::vector<Docstring>>(result->text)
                        : result.error();
             if (known.size() >= maxDialectsKept)
               known.clear();
             then(docstrings ? known[dialect] = toRecords(*docstrings) : nullptr);
           });
}

void addDocstrings(MethodTable &methods) { methods.addPart(docstringsMethod, docstringsOf); }

} // namespace irlens::docs
