#include "server/features/pipeline/RunLines.h"

#include "passes/pipeline/Flags.h"
#include "protocol/Pipeline.h"
#include "server/features/pipeline/ReproducerResource.h"
#include "server/text/Lexer.h"

namespace irlens {
using llvm::StringRef;

std::vector<protocol::CodeLens> runLineLenses(const View &view) {
  std::vector<protocol::CodeLens> lenses;
  const auto offer = [&](text::Span line, std::string title, const std::string &pipeline) {
    lenses.push_back({view.range(line),
                      {std::move(title), "irlens.runPipeline",
                       std::vector{protocol::encode(
                           protocol::RunPipelineArgument{view.client.uri, pipeline})}}});
  };
  std::string command;
  std::optional<text::Span> firstLine;
  for (const auto &piece : view.source.pieces()) {
    const std::string_view comments =
        std::string_view(piece->text)
            .substr(0, piece->shape.kind == text::PieceKind::blank ? std::string_view::npos
                                                                   : piece->head);
    if (comments.find("RUN:") == std::string_view::npos)
      continue;
    text::Lexer lexer(comments);
    for (text::Token token = lexer.next(); token.kind != text::TokenKind::end;
         token = lexer.next()) {
      StringRef line = StringRef(token.text).ltrim("/ \t").rtrim();
      if (token.kind != text::TokenKind::comment || !line.consume_front("RUN:"))
        continue;
      if (!firstLine)
        firstLine = token.span().shifted(view.source.start(*piece));
      const bool continues = line.consume_back("\\");
      command += line;
      if (continues)
        continue;
      if (const std::string pipeline = passes::pipeline::pipelineOfCommand(command);
          !pipeline.empty())
        offer(*firstLine, "Run " + pipeline, pipeline);
      command.clear();
      firstLine.reset();
    }
  }
  for (const pipeline::ReproducerResource &found : pipeline::reproducerResources(view.source)) {
    // The resource is at the end of what may be a long file.
    if (view.source.chunks().size() == 1)
      offer({0, 0}, "Run the reproducer's pipeline", found.pipeline);
    offer(found.key, "Run the reproducer's pipeline", found.pipeline);
  }
  return lenses;
}

} // namespace irlens
