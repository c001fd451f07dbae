/// `irlens/explainLowering`: tries conversions on copies of a pipeline's output.
#include "passes/pipeline/Flags.h"
#include "server/features/pipeline/Leftovers.h"
#include "server/features/pipeline/Methods.h"
#include "server/features/pipeline/PrintedOps.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

namespace irlens::pipeline {
namespace {

using protocol::Expected;

constexpr std::string_view reconcile = "reconcile-unrealized-casts";
constexpr std::string_view bufferize = "one-shot-bufferize{bufferize-function-boundaries}";
constexpr std::size_t longestRemedy = 24;
/// The search ends when the texts that it has tried add up to this, with a share for each start.
constexpr std::size_t budgetBytes = std::size_t{24} << 20;
constexpr std::size_t bytesPerTrial = std::size_t{24} << 10;

/// Goes in rounds: finds a pass for each op that is left, applies one of them, and starts again.
class Search : public std::enable_shared_from_this<Search> {
public:
  Search(MethodCall &call, protocol::LoweringParams params)
      : call(call), params(std::move(params)),
        target(LoweringTarget::of(this->params.pipeline, this->params.target)) {}

  void start() {
    if (params.step)
      return askForStep();
    protocol::RunPipelineParams run;
    static_cast<protocol::PipelineParams &>(run) = params;
    ask<protocol::RunPipelineResult>(
        call, "irlens/runPipeline", run, [this, self = shared_from_this()](auto ran) {
          if (const auto error = ran ? whyIncomplete(*ran) : ran.error())
            return call.reply(*error);
          if (ran->steps.empty() || isFinished(findLeftovers({ran->output, {}}, target)))
            return explain({std::move(ran->output), {}}, ran->version);
          params.step = ran->steps.size() - 1;
          askForStep();
        });
  }

private:
  struct Trial {
    /// Empty if the pass did not succeed, or changed nothing.
    std::string output;
    OpCounts ops;
  };

  static bool isFinished(const protocol::LoweringResult &found) {
    return found.left.empty() && found.casts.empty();
  }

  void askForStep() {
    protocol::PipelineStepParams step;
    static_cast<protocol::PipelineParams &>(step) = params;
    step.step = *params.step;
    ask<protocol::PipelineStepResult>(
        call, "irlens/pipelineStep", step, [this, self = shared_from_this()](auto sides) {
          if (!sides)
            return call.reply(sides.error());
          if (printedOps(sides->after.text).empty())
            return call.reply(
                protocol::Error{.message = "the pipeline does not get past '" + sides->pass + "'"});
          explain(std::move(sides->after), sides->version);
        });
  }

  void explain(protocol::PrintedIr output, std::int64_t version) {
    now = findLeftovers(output, target);
    result = now;
    result.version = version;
    text = std::move(output.text);
    readable = call.view().source.text();
    sinceReadable = {passes::pipeline::pipelineOfPasted(params.pipeline)};
    if (isFinished(now))
      return finish();
    ask<std::vector<std::string>>(call, listPassesPart, protocol::Nothing(),
                                  [this, self = shared_from_this()](auto names) {
                                    if (!names)
                                      return call.reply(names.error());
                                    registered = std::move(*names);
                                    proceed();
                                  });
  }

  /// Goes as far as the trials so far allow, and is called again after the next one.
  void proceed() {
    while (!isFinished(now) && result.remedy.size() < longestRemedy) {
      // The likely passes come first for every op, in case the budget does not reach further.
      for (const bool onlyNamed : {true, false})
        for (protocol::LeftOps &left : now.left)
          if (!left.removedBy && (onlyNamed || !hopeless.contains(left.name)) &&
              !findRemover(left, onlyNamed))
            return;
      if (result.remedy.empty())
        for (auto [reported, found] : llvm::zip(result.left, now.left))
          reported.removedBy = found.removedBy;
      std::optional<std::string> next = choose();
      if (next && !trials.contains(*next) && startTrial(*next))
        return;
      const bool isStuck = !next || trials[*next].output.empty();
      if (isStuck && !(next = choosePreparation()))
        break;
      result.remedy.push_back(*next);
      usefulPasses = isStuck ? usefulPasses : result.remedy.size();
      if (!std::exchange(isUnreadable, false)) {
        readable = std::move(text);
        sinceReadable.clear();
      }
      sinceReadable.push_back(*next);
      text = std::move(trials[*next].output);
      trials.clear();
      now = findLeftovers({text, {}}, target);
    }
    finish();
  }

  /// False if it has started a trial.
  bool findRemover(protocol::LeftOps &left, bool onlyNamed) {
    for (const std::string &pass : conversionsFor(left.name, target, registered, onlyNamed)) {
      if (!trials.contains(pass) && startTrial(pass))
        return false;
      if (const Trial &trial = trials[pass];
          !trial.output.empty() && !trial.ops.contains(left.name)) {
        left.removedBy = pass;
        return true;
      }
    }
    if (!onlyNamed)
      hopeless.insert(left.name);
    return true;
  }

  /// Bufferizing comes first and conversions to the target late, since others make work for them.
  std::optional<std::string> choose() const {
    const auto tried = trials.find(std::string(bufferize));
    if (target.dialect == "llvm" && llvm::StringRef(text).contains("tensor<") &&
        (tried == trials.end() || !tried->second.output.empty()) &&
        !llvm::is_contained(result.remedy, bufferize))
      return std::string(bufferize);
    std::optional<std::string> last;
    for (const protocol::LeftOps &left : now.left) {
      if (left.removedBy && !left.removedBy->ends_with("-to-" + target.dialect))
        return left.removedBy;
      last = last ? last : left.removedBy;
    }
    return last || now.casts.empty() ? last : std::string(reconcile);
  }

  /// A pass that leaves an op but may make it convertible, as `convert-vector-to-scf` does for a
  /// `vector.print`. Each gets one chance.
  std::optional<std::string> choosePreparation() {
    for (const protocol::LeftOps &left : now.left)
      for (const std::string &pass : conversionsFor(left.name, target, registered, true))
        if (!trials[pass].output.empty() && preparations.insert(pass).second)
          return pass;
    return std::nullopt;
  }

  /// False if the budget is spent.
  bool startTrial(const std::string &pass) {
    spent += text.size() + bytesPerTrial;
    if (spent > budgetBytes) {
      result.triedAll = false;
      return false;
    }
    const double timeout = params.timeout.value_or(0) > 0 ? *params.timeout : trialSeconds;
    std::vector<std::string> all = isUnreadable ? sinceReadable : std::vector<std::string>();
    all.push_back(pass);
    tryPipeline(call, isUnreadable ? readable : text, passes::pipeline::joinPipelines(all), timeout,
                [this, self = shared_from_this(), pass](auto ran) {
                  takeTrial(pass, std::move(ran));
                  proceed();
                });
    return true;
  }

  void takeTrial(const std::string &pass, Expected<protocol::RunPipelineResult> ran) {
    const bool isIncomplete = !ran || whyIncomplete(*ran);
    if (ran && isIncomplete && !failureOf(*ran) && !std::exchange(isUnreadable, true))
      return;
    Trial &trial = trials[pass];
    if (isIncomplete || llvm::StringRef(ran->output).trim() == llvm::StringRef(text).trim() ||
        llvm::none_of(ran->steps, [](const auto &step) { return step.changed; }))
      return;
    trial.ops = countOps(printedOps(ran->output));
    trial.output = std::move(ran->output);
  }

  void finish() {
    result.finishes = isFinished(now);
    if (!result.finishes)
      result.remedy.resize(usefulPasses);
    if (!result.remedy.empty())
      result.completed = passes::pipeline::joinPipelines(
          {passes::pipeline::pipelineOfPasted(params.pipeline), llvm::join(result.remedy, ",")});
    call.reply(protocol::encode(result));
  }

  MethodCall &call;
  protocol::LoweringParams params;
  const LoweringTarget target;
  protocol::LoweringResult result;
  std::vector<std::string> registered;
  /// The output after the remedy so far, what is left in it, and what passes make of it.
  std::string text;
  protocol::LoweringResult now;
  /// MLIR cannot parse all that it prints. Trials then start from the last text that it could, with
  /// the passes since.
  bool isUnreadable = false;
  std::string readable;
  std::vector<std::string> sinceReadable;
  std::map<std::string, Trial> trials;
  /// Ops that no conversion removed in an earlier round.
  std::set<std::string> hopeless;
  std::set<std::string> preparations;
  /// The remedy without the preparations at its end, which led nowhere.
  std::size_t usefulPasses = 0;
  std::size_t spent = 0;
};

} // namespace

void addLowering(MethodTable &methods) {
  addWithPipeline<protocol::LoweringParams>(methods, "irlens/explainLowering",
                                            [](MethodCall &call, const auto &params) {
                                              std::make_shared<Search>(call, params)->start();
                                            });
}

} // namespace irlens::pipeline
