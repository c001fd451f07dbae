/// What the TableGen record of an op says.
#pragma once

#include <boost/describe.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace irlens::td {

struct DeclaredEffect {
  /// "Read", "Write", "Allocate" or "Free".
  std::string kind;
  /// The C++ class, such as "::mlir::SideEffects::DefaultResource".
  std::string resource;
};
BOOST_DESCRIBE_STRUCT(DeclaredEffect, (), (kind, resource))

/// An operand, a result, an attribute or a region.
struct OpPart {
  /// May be empty for a result.
  std::string name;
  /// What it may be, in words.
  std::string constraint;
  /// What it is for, if the record says.
  std::string summary;
  bool isOptional = false;
  bool isVariadic = false;
  std::vector<DeclaredEffect> effects;
};
BOOST_DESCRIBE_STRUCT(OpPart, (), (name, constraint, summary, isOptional, isVariadic, effects))

struct RecordLocation {
  /// For a file that was installed with MLIR, where it was when irlens was built.
  std::string path;
  /// From zero, with the column in bytes.
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};
BOOST_DESCRIBE_STRUCT(RecordLocation, (), (path, line, column))

struct OpRecord {
  /// With its dialect.
  std::string name;
  std::string summary;
  /// Markdown as its author wrote it, less the indentation.
  std::string description;
  /// C++ names without a namespace: "IsTerminator", "IsCommutative", "HasRecursiveMemoryEffects",
  /// "AlwaysSpeculatableImplTrait". Lists such as `Pure` are expanded.
  std::vector<std::string> traits;
  /// Likewise, with their bases: "CallOpInterface", "MemoryEffectOpInterface".
  std::vector<std::string> interfaces;
  /// The effects that are on no part. Nothing unless the record lists all effects, here and in
  /// its parts: C++ code may compute them.
  std::optional<std::vector<DeclaredEffect>> effects;
  std::vector<OpPart> operands;
  std::vector<OpPart> results;
  /// With the properties.
  std::vector<OpPart> attributes;
  std::vector<OpPart> regions;
  RecordLocation place;
};
BOOST_DESCRIBE_STRUCT(OpRecord, (),
                      (name, summary, description, traits, interfaces, effects, operands, results,
                       attributes, regions, place))

} // namespace irlens::td
