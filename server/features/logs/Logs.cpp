#include "server/diff/Diff.h"
#include "server/features/Features.h"
#include "server/features/editor/Bytecode.h"

namespace irlens {
namespace {

void compareFiles(MethodCall &call, const protocol::DiffParams &params) {
  call.replyFromTexts(
      {params.before, params.after}, [](std::vector<text::Files> texts) -> MethodTable::Result {
        for (const text::Files &files : texts)
          if (!files[0].path.empty() || isBytecode(files[0].text))
            return protocol::Error{protocol::ErrorCode::invalidParams,
                                   "irlens/diff compares texts, not folders or bytecode"};
        return protocol::encode(diff::compare(texts[0][0].text, texts[1][0].text));
      });
}

} // namespace

void addLogs(MethodTable &methods) {
  methods.addAsync<protocol::DiffParams>("irlens/diff", compareFiles);
}

} // namespace irlens
