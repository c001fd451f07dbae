/// Diffs and logs are read from their text alone, so these methods need no worker.
#include "server/diff/Diff.h"
#include "server/features/Features.h"
#include "server/features/editor/Bytecode.h"
#include "server/features/editor/LlvmImport.h"
#include "server/features/logs/InEditors.h"
#include "server/log/Timeline.h"

namespace irlens {
namespace {

void compareFiles(MethodCall &call, const protocol::DiffParams &params) {
  call.replyFromTexts(
      {params.before, params.after}, [](std::vector<text::Files> texts) -> MethodTable::Result {
        for (const text::Files &files : texts)
          if (!files[0].path.empty() || isBytecode(files[0].text) || isLlvmIr(files[0].text))
            return protocol::Error{
                protocol::ErrorCode::invalidParams,
                "irlens/diff compares texts of MLIR, not folders, bytecode or LLVM IR"};
        return protocol::encode(diff::compare(texts[0][0].text, texts[1][0].text));
      });
}

template <typename Params, typename Out>
void addLogMethod(MethodTable &methods, const std::string &name,
                  Out (logs::Timeline::*answer)(const Params &) const) {
  methods.addAsync<Params>(name, [answer](MethodCall &call, Params params) {
    std::vector<protocol::TextDocument> documents;
    documents.push_back(std::exchange(params.log, {}));
    call.replyFromTexts(std::move(documents), [answer, params](std::vector<text::Files> texts) {
      const logs::Timeline timeline(std::move(texts[0]));
      return MethodTable::toResult((timeline.*answer)(params));
    });
  });
}

} // namespace

void addLogs(MethodTable &methods) {
  methods.addAsync<protocol::DiffParams>("irlens/diff", compareFiles);
  addLogMethod(methods, "irlens/log", &logs::Timeline::list);
  addLogMethod(methods, "irlens/logStep", &logs::Timeline::show);
  addLogMethod(methods, "irlens/logBlame", &logs::Timeline::blame);
  methods.addPart(logs::blameTextMethod, logs::blameText);
}

} // namespace irlens
