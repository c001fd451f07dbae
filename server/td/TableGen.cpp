#include "server/td/TableGen.h"

#include "protocol/Codec.h"
#include "server/platform/Isolation.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/TableGen/Parser.h"
#include "llvm/TableGen/Record.h"

namespace irlens::td {
namespace {

using llvm::Record;

/// MLIR's largest dialect takes a tenth of each.
constexpr platform::IsolationLimits limits{.processorTime = std::chrono::seconds(2),
                                           .memoryBytes = std::uint64_t{1} << 30};

// The files may be those of any version of MLIR, so no field is taken for granted.
template <typename Init>
const Init *fieldOf(const Record &record, llvm::StringRef name) {
  const llvm::RecordVal *field = record.getValue(name);
  return field ? llvm::dyn_cast<Init>(field->getValue()) : nullptr;
}

std::string toUtf8(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

std::string stringOf(const Record &record, llvm::StringRef name) {
  const auto *field = fieldOf<llvm::StringInit>(record, name);
  return field ? toUtf8(field->getValue()) : "";
}

const Record *recordOf(const Record &record, llvm::StringRef name) {
  const auto *field = fieldOf<llvm::DefInit>(record, name);
  return field ? field->getDef() : nullptr;
}

std::vector<const Record *> recordsOf(const Record &record, llvm::StringRef name) {
  std::vector<const Record *> records;
  if (const auto *list = fieldOf<llvm::ListInit>(record, name))
    for (const llvm::Init *element : *list)
      if (const auto *def = llvm::dyn_cast<llvm::DefInit>(element))
        records.push_back(def->getDef());
  return records;
}

std::string lastName(llvm::StringRef qualified) {
  qualified = qualified.split('<').first;
  qualified.consume_back("::Trait");
  return qualified.substr(qualified.rfind(':') + 1).str();
}

std::string oneLine(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(text, words);
  return llvm::join(words, " ");
}

std::string withoutIndentation(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> lines;
  text.split(lines, '\n');
  // The first line follows the opening bracket.
  std::size_t indentation = llvm::StringRef::npos;
  for (const llvm::StringRef line : llvm::drop_begin(lines))
    indentation = std::min(indentation, line.rtrim().find_first_not_of(" \t"));
  std::string result = lines.front().trim().str();
  for (const llvm::StringRef line : llvm::drop_begin(lines))
    result += '\n' + line.rtrim().substr(indentation).str();
  return llvm::StringRef(result).trim().str();
}

std::vector<DeclaredEffect> effectsIn(const Record &record, llvm::StringRef field) {
  std::vector<DeclaredEffect> effects;
  for (const Record *effect : recordsOf(record, field))
    if (effect->isSubClassOf("MemoryEffect"))
      effects.push_back({lastName(stringOf(*effect, "effect")), stringOf(*effect, "resource")});
  return effects;
}

void addTraits(OpRecord &op, const Record &record) {
  const auto addOnce = [](std::vector<std::string> &names, std::string name) {
    if (!name.empty() && !llvm::is_contained(names, name))
      names.push_back(std::move(name));
  };
  llvm::SetVector<const Record *> traits;
  traits.insert(&record);
  for (std::size_t next = 0; next < traits.size(); ++next) {
    const Record &trait = *traits[next];
    for (const char *field : {"traits", "dependentTraits", "baseInterfaces"})
      for (const Record *implied : recordsOf(trait, field))
        traits.insert(implied);
    addOnce(trait.isSubClassOf("InterfaceTrait") ? op.interfaces : op.traits,
            lastName(stringOf(trait, "trait")));
    if (trait.isSubClassOf("MemoryEffects")) {
      op.effects = op.effects.value_or(std::vector<DeclaredEffect>());
      llvm::append_range(*op.effects, effectsIn(trait, "effects"));
    }
  }
}

/// Puts each part into `values`, or into `attributes` if it is one.
void addParts(const Record &record, llvm::StringRef field, std::vector<OpPart> &values,
              std::vector<OpPart> &attributes) {
  const auto *dag = fieldOf<llvm::DagInit>(record, field);
  for (unsigned index = 0; dag && index < dag->getNumArgs(); ++index) {
    const auto *def = llvm::dyn_cast<llvm::DefInit>(dag->getArg(index));
    const Record *constraint = def ? def->getDef() : nullptr;
    OpPart part{.name = dag->getArgNameStr(index).str()};
    if (constraint && constraint->isSubClassOf("OpVariable")) {
      part.summary = oneLine(stringOf(*constraint, "summary"));
      part.effects = effectsIn(*constraint, "decorators");
      constraint = recordOf(*constraint, "constraint");
    }
    if (!constraint)
      continue;
    const auto *isOptional = fieldOf<llvm::BitInit>(*constraint, "isOptional");
    part.constraint = oneLine(stringOf(*constraint, "summary"));
    part.isOptional =
        constraint->isSubClassOf("Optional") || (isOptional && isOptional->getValue());
    part.isVariadic =
        constraint->isSubClassOf("Variadic") || constraint->isSubClassOf("VariadicRegion");
    const bool isAttribute =
        constraint->isSubClassOf("AttrConstraint") || constraint->isSubClassOf("Property");
    (isAttribute ? attributes : values).push_back(std::move(part));
  }
}

OpRecord readOp(const Record &record, const std::string &dialect) {
  OpRecord op{.name = dialect + '.' + stringOf(record, "opName"),
              .summary = oneLine(stringOf(record, "summary")),
              .description = withoutIndentation(stringOf(record, "description"))};
  addTraits(op, record);
  addParts(record, "arguments", op.operands, op.attributes);
  addParts(record, "results", op.results, op.attributes);
  addParts(record, "regions", op.regions, op.attributes);
  for (const std::vector<OpPart> *parts : {&op.operands, &op.results, &op.attributes})
    if (!op.effects &&
        llvm::any_of(*parts, [](const OpPart &part) { return !part.effects.empty(); }))
      op.effects.emplace();
  if (op.effects && !llvm::is_contained(op.interfaces, "MemoryEffectOpInterface"))
    op.interfaces.emplace_back("MemoryEffectOpInterface");
  return op;
}

/// In the child process.
struct Run {
  const std::string &text;
  const std::string &dialect;
  const platform::Finish &finish;
  llvm::RecordKeeper records;

  std::uint64_t offsetOf(llvm::SMLoc location) const {
    return location.isValid() ? location.getPointer() - text.data() : 0;
  }

  void report(Parsed parsed) const {
    for (const auto &[name, record] : records.getDefs()) {
      const Record *owner = record->isSubClassOf("Op") ? recordOf(*record, "opDialect") : nullptr;
      if (owner && stringOf(*owner, "name") == dialect && !record->getLoc().empty())
        parsed.ops.push_back({readOp(*record, dialect), offsetOf(record->getLoc().back())});
    }
    finish(protocol::encode(parsed).text);
  }

  void parse() {
    llvm::remove_fatal_error_handler();
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text), {});
    sources.setDiagHandler(
        [](const llvm::SMDiagnostic &diagnostic, void *context) {
          const Run &run = *static_cast<Run *>(context);
          if (diagnostic.getKind() == llvm::SourceMgr::DK_Error)
            run.report({{}, toUtf8(diagnostic.getMessage()), run.offsetOf(diagnostic.getLoc())});
        },
        this);
    report({.error = llvm::TableGenParseFile(sources, records) ? "TableGen refused it" : ""});
  }
};

} // namespace

Parsed runTableGen(const std::string &text, const std::string &dialect) {
  const platform::Isolated result = platform::runIsolated(
      [&](const platform::Finish &finish) { Run{text, dialect, finish}.parse(); }, limits);
  if (!result.failure.empty())
    return {.error = "TableGen " + result.failure};
  protocol::Expected<Parsed> parsed = protocol::decodeText<Parsed>(result.output);
  return parsed ? std::move(*parsed) : Parsed{.error = parsed.error().message};
}

} // namespace irlens::td
