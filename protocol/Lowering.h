/// Why a pipeline did not get where it was going.
#pragma once

#include "protocol/Pipeline.h"

namespace irlens::protocol {

/// `irlens/explainLowering`. Fails if a pass does.
struct LoweringParams : PipelineParams {
  /// The dialect that all ops should end in. By default the pipeline's passes tell.
  std::optional<std::string> target;
  /// The step whose output is meant. By default the last, which takes one more run to find.
  std::optional<std::uint32_t> step;
};
BOOST_DESCRIBE_STRUCT(LoweringParams, (PipelineParams), (target, step))

/// The ops of one name in the output.
struct LeftOps {
  std::string name;
  std::uint32_t count = 0;
  /// The source op that the first of them came from, if that is known.
  std::optional<Range> range;
  /// How many `unrealized_conversion_cast`s they hold.
  std::uint32_t casts = 0;
  /// A pass after which a copy of the output had none of them.
  std::optional<std::string> removedBy;
};
BOOST_DESCRIBE_STRUCT(LeftOps, (), (name, count, range, casts, removedBy))

/// An op that was not converted, and that gives or takes the value of a cast.
struct CastHolder {
  std::string name;
  /// In the output, from 0.
  std::uint32_t line = 0;
  std::optional<Range> range;
};
BOOST_DESCRIBE_STRUCT(CastHolder, (), (name, line, range))

struct LeftCast {
  /// In the output, from 0.
  std::uint32_t line = 0;
  /// Such as `i64 to index`.
  std::string types;
  /// Empty if only other casts use it, so that `reconcile-unrealized-casts` is all it may lack.
  std::vector<CastHolder> holders;
};
BOOST_DESCRIBE_STRUCT(LeftCast, (), (line, types, holders))

struct LoweringResult {
  std::int64_t version = 0;
  /// Missing if the passes do not tell. Only the ops that hold casts are then `left`.
  std::optional<std::string> target;
  std::vector<LeftOps> left;
  std::vector<LeftCast> casts;
  /// Passes to add at the end, and whether a copy of the output had nothing left after them.
  std::vector<std::string> remedy;
  bool finishes = false;
  /// The pipeline with the `remedy` added.
  std::optional<std::string> completed;
  /// False if the output is too large to try every conversion on it.
  bool triedAll = true;
};
BOOST_DESCRIBE_STRUCT(LoweringResult, (),
                      (version, target, left, casts, remedy, finishes, completed, triedAll))

/// The first step that did not succeed.
struct PassFailure {
  std::uint32_t step = 0;
  std::string pass;
  StepStatus status = StepStatus::failed;
  /// Its notes are the `relatedInformation`.
  Diagnostic error;
  /// The IR that the pass got.
  std::string input;
};
BOOST_DESCRIBE_STRUCT(PassFailure, (), (step, pass, status, error, input))

struct Reproducer : PassFailure {
  /// A file with a RUN line, on which the pass fails with the same message.
  std::string text;
  /// The ops that are written in `input` and in `text`.
  std::uint32_t opsBefore = 0;
  std::uint32_t opsAfter = 0;
  /// Why cutting stopped while more might have been cut, if it did.
  std::optional<std::string> stopped;
};
BOOST_DESCRIBE_STRUCT(Reproducer, (PassFailure), (text, opsBefore, opsAfter, stopped))

/// `irlens/reproducer`
struct ReproducerParams : PipelineParams {
  /// For the RUN line. By default `mlir-opt`.
  std::optional<std::string> program;
};
BOOST_DESCRIBE_STRUCT(ReproducerParams, (PipelineParams), (program))

struct ReproducerResult {
  std::int64_t version = 0;
  /// Missing if every pass succeeds.
  std::optional<Reproducer> reproducer;
};
BOOST_DESCRIBE_STRUCT(ReproducerResult, (), (version, reproducer))

} // namespace irlens::protocol
