#include "server/td/Catalog.h"

#include "tests/support/Files.h"
#include "tests/support/Test.h"
#include "tests/td/Toy.h"

#include <algorithm>

using namespace irlens;
using namespace irlens::test;

namespace {

struct Project {
  explicit Project(const std::map<std::string, std::string> &files) {
    folder.write("include/toy/Base.td", toyBase);
    for (const auto &[name, text] : files)
      folder.write("include/toy/" + name, text);
    td::setFolders({folder.path()});
  }
  TempFolder folder;
};

bool has(const std::vector<std::string> &names, const std::string &name) {
  return std::ranges::count(names, name) == 1;
}

} // namespace

TEST_CASE("a record gives an op's traits, parts, effects and place") {
  const Project project({{"Ops.td", toyOps}});
  const auto add = td::findOp("toy.add");
  REQUIRE(add);
  CHECK(add->description == "The *sum*, as in:\n\n    %c = toy.add %a, %b");
  CHECK(has(add->traits, "IsCommutative"));
  CHECK(has(add->traits, "AlwaysSpeculatableImplTrait"));
  CHECK(has(add->interfaces, "MemoryEffectOpInterface"));
  CHECK(add->effects.value().empty());
  CHECK(add->operands.at(1).name == "rhs");
  CHECK(add->attributes.at(0).isOptional);
  CHECK(add->results.at(0).name == "sum");
  CHECK(add->place.path.ends_with("/include/toy/Ops.td"));
  CHECK(add->place.line == 1);
  CHECK(add->place.column == 4);

  const auto load = td::findOp("toy.load");
  CHECK(load->effects.value().empty());
  CHECK(load->operands.at(0).effects.at(0).kind == "Read");
  CHECK(load->operands.at(1).isVariadic);
  CHECK(td::findOp("toy.log")->effects.value().at(0).kind == "Write");
  CHECK(has(td::findOp("toy.call")->interfaces, "CallOpInterface"));
  CHECK_FALSE(td::findOp("toy.call")->effects);
  CHECK_FALSE(td::findOp("toy.missing"));
}

TEST_CASE("line ends and a byte order mark make no difference") {
  std::string windows = "\xEF\xBB\xBF";
  for (const char c : toyOps)
    windows += c == '\n' ? std::string("\r\n") : std::string(1, c);
  const Project project({{"Ops.td", windows}});
  const auto add = td::findOp("toy.add");
  REQUIRE(add);
  CHECK(add->description == "The *sum*, as in:\n\n    %c = toy.add %a, %b");
  CHECK(add->place.line == 1);
}

TEST_CASE("a missing include or a broken record costs only what needs it") {
  const Project project({{"Ops.td", "include \"toy/Base.td\"\ninclude \"toy/Generated.td\"\n"
                                    "include \"/dev/zero\"\ninclude \"toy/Ops.td\"\n"
                                    "def A : Toy_Op<\"a\", [GeneratedTrait]>;\n"
                                    "def B : Toy_Op<\"b\"> { let summary = \n"
                                    "def C : Toy_Op<\"c\"> { let nonsense = 1; }\n" +
                                        toyOps}});
  CHECK(td::findOp("toy.add")->place.line == 8);
  CHECK(td::findOp("toy.log"));
  for (const char *broken : {"toy.a", "toy.b", "toy.c"})
    CHECK_FALSE(td::findOp(broken));
  CHECK(contains(td::PendingDialect("toy").definitions().at(0)->problems.at(0), "Ops.td:5: "));
}

TEST_CASE("a file that is not top-level is read through one that includes it") {
  const Project project({{"Part.td", "def P : Toy_Op<\"part\">;"},
                         {"All.td", "include \"toy/Base.td\"\ninclude \"Part.td\""}});
  REQUIRE(td::findOp("toy.part"));
  CHECK(td::findOp("toy.part")->place.path.ends_with("Part.td"));
}

TEST_CASE("a file that TableGen cannot survive costs no other") {
  const Project project(
      {{"Ops.td", toyOps},
       {"Deep.td", "include \"toy/Base.td\"\nclass R<int n> { int v = R<!add(n, 1)>.v; }\n"
                   "def D : Toy_Op<\"deep\"> { int v = R<0>.v; }"},
       {"Long.td", "include \"toy/Base.td\"\nforeach a = 0...9999 in foreach b = 0...9999 in\n"
                   "def : Toy_Op<\"x\" # a # b>;"}});
  CHECK(td::findOp("toy.add"));
  CHECK_FALSE(td::findOp("toy.deep"));
  CHECK(td::PendingDialect("toy").definitions().at(0)->problems.size() == 2);
}

TEST_CASE("a project's files extend and override MLIR's") {
  const Project project({{"Mine.td", R"(include "mlir/Dialect/Arith/IR/ArithBase.td"
def Mine : Op<Arith_Dialect, "mine">;
def Add : Op<Arith_Dialect, "addi"> { let summary = "newer"; })"}});
  CHECK(td::findOp("arith.mine"));
  CHECK(td::findOp("arith.addi")->summary == "newer");
  CHECK(td::findOp("arith.muli")->operands.at(0).name == "lhs");
}
