#include "server/features/pipeline/RunLines.h"

#include "passes/pipeline/Flags.h"
#include "protocol/Pipeline.h"
#include "server/features/lit/Script.h"
#include "server/features/pipeline/ReproducerResource.h"

namespace irlens {
std::vector<protocol::CodeLens> runLineLenses(const View &view) {
  std::vector<protocol::CodeLens> lenses;
  const auto offer = [&](text::Span line, std::string title, const std::string &pipeline) {
    lenses.push_back({view.range(line),
                      {std::move(title), "irlens.runPipeline",
                       std::vector{protocol::encode(
                           protocol::RunPipelineArgument{view.client.uri, pipeline})}}});
  };
  const lit::Script script(lit::headOf(view.source));
  for (const lit::Command &command : script.commands) {
    const text::Span line = lit::spanOf(view.source, command.place);
    if (const std::string pipeline = passes::pipeline::pipelineOfCommand(command.text);
        !pipeline.empty())
      offer(line, "Run " + pipeline, pipeline);
    if (&command == &script.commands.front())
      lenses.push_back(
          {view.range(line),
           {"Run the test", "irlens.runTest", std::vector{protocol::encode(view.client.uri)}}});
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
