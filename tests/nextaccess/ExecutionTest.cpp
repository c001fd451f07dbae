/// Runs random programs, and holds every claim of the analysis against what they do.
#include "tests/nextaccess/RandomProgram.h"
#include "tests/support/LspClient.h"
#include "tests/support/Test.h"

#include <set>

namespace irlens::test {
namespace {

struct Claim {
  std::set<OpNumber> next;
  bool mayEnd = false;
  bool isUnknown = false;
  bool isTruncated = false;
  bool isDead = false;
  bool isUnreachable = false;
};
using Claims = std::map<std::pair<OpNumber, Touching>, Claim>;

Claims claimsAbout(const std::string &text) {
  LspClient client;
  const std::string uri = client.open(text);
  REQUIRE(client.diagnostics(uri) == Json::array());
  const std::vector<std::string_view> lines = split(text);
  const auto numberOf = [&](const Json &entry) {
    const std::string_view line = lines[entry["range"]["start"]["line"].get<std::size_t>()];
    return std::stoi(std::string(line.substr(line.find("{n = ") + 5)));
  };
  Claims claims;
  const Json answer = client.query("irlens/nextAccess", uri);
  for (const Json &reason : answer["undecided"])
    FAIL(reason, "\n", text.substr(offsetAt(text, reason["range"]["start"]), 4000));
  for (const Json &access : answer["accesses"]) {
    Claim &claim =
        claims[{numberOf(access), access["effect"] == "read" ? Touching::read : Touching::write}];
    claim = {{},
             access["mayEnd"],
             !access["unknown"].is_null(),
             access.contains("truncated"),
             access["deadStore"],
             access.contains("unreachable")};
    for (const Json &next : access["next"])
      claim.next.insert(numberOf(next));
  }
  return claims;
}

class Judge : public Witness {
public:
  explicit Judge(const Claims &claims) : claims(claims) {}

  void touches(OpNumber op, Touching how, int object) override {
    for (const Key &last : std::exchange(latest[object], {})) {
      const Claim &claim = claims.at(last);
      ++checked;
      if (op == outsider ? !claim.isUnknown : !claim.next.contains(op) && !claim.isTruncated)
        blame(last.first, "was followed by " + std::to_string(op));
    }
    if (op == outsider || how == Touching::free)
      return;
    running.emplace_back(object, Key(op, how));
    const Claim &claim = claims.at({op, how});
    deadStoresRun += claim.isDead ? 1 : 0;
    if (claim.isUnreachable)
      blame(op, "ran");
  }

  void readsValueOf(OpNumber store) override {
    if (claims.at({store, Touching::write}).isDead)
      blame(store, "was read");
  }

  void completes() override {
    for (const auto &[object, key] : std::exchange(running, {}))
      latest[object].push_back(key);
  }

  void ends(int object) override {
    for (const Key &last : std::exchange(latest[object], {}))
      if (const Claim &claim = claims.at(last); !claim.mayEnd && !claim.isUnknown)
        blame(last.first, "was the last");
  }

  void startRun() { latest.clear(); }

  std::string contradiction;
  int checked = 0;
  int deadStoresRun = 0;

private:
  using Key = Claims::key_type;
  void blame(OpNumber op, const std::string &what) {
    if (contradiction.empty())
      contradiction = "op " + std::to_string(op) + " " + what;
  }

  const Claims &claims;
  /// The accesses of the last op to touch each object.
  std::map<int, std::vector<Key>> latest;
  std::vector<std::pair<int, Key>> running;
};

void checkBatch(std::uint32_t firstSeed, ProgramStyle style, bool asBranches) {
  constexpr int programCount = 20;
  constexpr int runCount = 24;
  std::vector<RandomProgram> programs;
  OpNumber nextOp = 0;
  std::string text;
  for (int index = 0; index < programCount; ++index)
    text += programs.emplace_back(firstSeed + index, style, nextOp).text + "// -----\n";
  if (asBranches)
    text = runMlirOpt({"--split-input-file", "--convert-scf-to-cf"}, text).out;

  const Claims claims = claimsAbout(text);
  if (!style.isOpen)
    CHECK(std::ranges::none_of(claims, [](const auto &entry) {
      return entry.second.isUnknown && !entry.second.isTruncated;
    }));
  Judge judge(claims);
  for (const RandomProgram &program : programs) {
    for (int input = 0; input < runCount; ++input) {
      judge.startRun();
      program.run(judge, input);
    }
    INFO(program.text);
    REQUIRE(judge.contradiction == "");
  }
  CHECK(judge.checked > 1000);
  CHECK(judge.deadStoresRun > 20);
}

} // namespace

TEST_CASE("no run of a random program contradicts a next access or a dead store") {
  for (int round = 0; round < scaled(24); ++round) {
    const std::uint32_t firstSeed = seed() * 1000003 + round * 100;
    CAPTURE(round);
    checkBatch(firstSeed, {(round & 1) != 0, (round & 2) != 0, (round & 8) != 0}, (round & 4) != 0);
  }
}

} // namespace irlens::test
