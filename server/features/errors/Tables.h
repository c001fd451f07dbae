/// All that irlens can add to MLIR's own words for an error.
#pragma once

#include "passes/compat/Messages.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace irlens::errors {

using compat::Message;

/// What MLIR's printer writes in place of something that is missing.
struct Placeholder {
  std::string_view text;
  std::string_view meaning;
};

constexpr auto placeholders = std::to_array<Placeholder>({
    {"<<UNKNOWN SSA VALUE>>", "a dangling operand: a pass erased the op that defined the value, or "
                              "the value is defined outside what was printed"},
    {"<<NULL VALUE>>", "a null operand: a pass dropped the value, or never set it"},
    {"<<NULL TYPE>>", "a null type: a pass left a null operand, or made a value with no type"},
    {"<<NULL-TYPE>>", "a null type: a pass made an LLVM type with a part missing"},
    {"<<NULL ATTRIBUTE>>", "a null attribute: a pass stored one that it had failed to make"},
    {"<<NULL AFFINE MAP>>", "a null affine map: a pass stored one that it had failed to make"},
    {"<<NULL AFFINE EXPR>>", "a null affine expression: a pass left a part of this map unset"},
    {"<<INVALID EMPTY SYMBOL>>", "a symbol with an empty name: a pass gave it none"},
    {"<<UNKNOWN OPERATION>>", "an op outside what was printed"},
    {"<<UNLINKED BLOCK>>", "a block that is in no region: a pass took it out, or never put it in"},
    {"INVALIDBLOCK", "a dangling successor: a pass erased the block, or it is outside what was "
                     "printed"},
    {"{...}", "a region that was left out: print the IR without --mlir-print-skip-regions"},
});

/// Characters that MLIR takes only in strings and comments. The first range that has one counts.
struct Characters {
  char32_t first;
  char32_t last;
  std::string_view name;
  std::string_view advice;
};

constexpr std::string_view useSpace = "replace it with a plain space";
constexpr std::string_view deleteIt = "it is invisible, so delete it";
constexpr std::string_view useAscii = "retype it in ASCII";
constexpr std::string_view stripColour = "strip the codes, or copy the text with colour turned off";

constexpr auto characters = std::to_array<Characters>({
    {0x08, 0x08, "a backspace", deleteIt},
    {0x0B, 0x0B, "a vertical tab", useSpace},
    {0x0C, 0x0C, "a form feed", useSpace},
    {0x1B, 0x1B, "the escape character (ESC) of a terminal's colour code", stripColour},
    {0x85, 0x85, "a next-line character", "replace it with a plain line end"},
    {0x00, 0x9F, "a control character", deleteIt},
    {0xA0, 0xA0, "a no-break space", useSpace},
    {0xAD, 0xAD, "a soft hyphen", deleteIt},
    {0xD7, 0xD7, "a multiplication sign", "write the letter x"},
    {0x37E, 0x37E, "a Greek question mark", useAscii},
    {0x370, 0x3FF, "a Greek letter", useAscii},
    {0x400, 0x52F, "a Cyrillic letter", useAscii},
    {0x2002, 0x2002, "an en space", useSpace},
    {0x2003, 0x2003, "an em space", useSpace},
    {0x2009, 0x2009, "a thin space", useSpace},
    {0x2000, 0x200A, "a typographic space", useSpace},
    {0x200B, 0x200B, "a zero-width space", deleteIt},
    {0x200C, 0x200C, "a zero-width non-joiner", deleteIt},
    {0x200D, 0x200D, "a zero-width joiner", deleteIt},
    {0x200E, 0x200F, "a mark of writing direction", deleteIt},
    {0x2013, 0x2013, "an en dash", "write -"},
    {0x2014, 0x2014, "an em dash", "write -"},
    {0x2010, 0x2015, "a typographic hyphen or dash", "write -"},
    {0x2018, 0x201F, "a curly quotation mark", "write a straight \""},
    {0x2026, 0x2026, "an ellipsis", "put back the text that it stands for"},
    {0x2028, 0x2029, "a line or paragraph separator", "replace it with a plain line end"},
    {0x202A, 0x202E, "a mark of writing direction", deleteIt},
    {0x202F, 0x202F, "a narrow no-break space", useSpace},
    {0x205F, 0x205F, "a mathematical space", useSpace},
    {0x2060, 0x2060, "a word joiner", deleteIt},
    {0x2061, 0x206F, "a formatting character", deleteIt},
    {0x2192, 0x2192, "an arrow", "write ->"},
    {0x2212, 0x2212, "a minus sign", "write -"},
    {0x241B, 0x241B, "the picture of the escape character of a colour code", stripColour},
    {0x27E8, 0x27E9, "a mathematical angle bracket", "write < or >"},
    {0x3000, 0x3000, "an ideographic space", useSpace},
    {0xFB00, 0xFB06, "a ligature", "write its letters one by one"},
    {0xFE00, 0xFE0F, "a variation selector", deleteIt},
    {0xFEFF, 0xFEFF, "a byte order mark, or zero-width no-break space", deleteIt},
    {0xFF01, 0xFF5E, "a full-width character", useAscii},
    {0xFFFD, 0xFFFD, "a replacement character", "the text was once read in the wrong encoding"},
    {0x00, 0x10FFFF, "a character outside ASCII", "MLIR takes it only in strings and comments"},
});

/// Whether a rule is about the op at fault, or about some text that goes on up to the error.
enum class RuleScope : std::uint8_t { op, text };

/// The first rule that fits counts.
struct Rule {
  RuleScope scope;
  /// How the op's name or the text starts.
  std::string_view start;
  /// A POSIX expression for the text from there on.
  std::string_view pattern;
  /// What MLIR must have said, if that matters.
  std::optional<Message> message;
  /// `\1` is the pattern's first group.
  std::string_view advice;
  /// The rule is for text on which MLIR's parser crashes.
  bool isForCrash = false;
};

constexpr std::string_view opaquePointer = "'!llvm.ptr' with no element type, and give that type "
                                           "to each load, store, alloca and getelementptr";

constexpr std::string_view zeroPoints = "the zero points as two more operands";

/// Here the advice is the new spelling.
constexpr auto olderSyntax = std::to_array<Rule>({
    {RuleScope::text, "ptr<", "ptr<[a-z!][^>]*", Message::badPointerParameter, opaquePointer},
    {RuleScope::text, "!llvm.i", "!llvm.(i[0-9]+)", {}, R"('\1')"},
    {RuleScope::text, "!llvm.float", "!llvm.float", {}, "'f32'"},
    {RuleScope::text, "!llvm.double", "!llvm.double", {}, "'f64'"},
    {RuleScope::text, "!llvm.vec<", "!llvm.vec<", Message::unknownLlvmType, "'vector<...>'"},
    {RuleScope::text,
     "!llvm<\"",
     "!llvm<\"",
     {},
     "a type such as 'i32' or '!llvm.ptr', with no quotes"},
    {RuleScope::text, "offset", "offset *:[^:]*strides", {}, "'strided<[...], offset: ...>'"},
    {RuleScope::text,
     "opaque<",
     "opaque<\"",
     {},
     "'dense_resource<__elided__>', or the data as 'dense<...>'"},
    {RuleScope::text,
     "= (",
     R"(= \((d0[^)]*)?\)(\[s0[^]]*\])? *->)",
     {},
     "'affine_map<(...) -> (...)>'"},
    {RuleScope::text, "= type", "= type[[:space:]]", {}, "the alias without 'type'"},
    {RuleScope::text, "#sparse_tensor", "#sparse_tensor.encoding<", Message::unexpectedDimLevelType,
     "'map = (...) -> (...)'"},
    {RuleScope::text, "#sparse_tensor", "#sparse_tensor.encoding<", Message::unexpectedLvlTypes,
     "'map = (...) -> (...)'"},
    {RuleScope::op, "constant", "constant +[^@ ]", {}, "'arith.constant'"},
    {RuleScope::op, "bufferization.to_tensor", "[^:]*: *(memref<|!)", Message::expectedTo,
     "': memref<...> to tensor<...>'"},
    {RuleScope::op, "bufferization.to_buffer", "[^:]*: *memref<", Message::wrongKindOfType,
     "': tensor<...> to memref<...>'"},
    {RuleScope::op, "gpu.", "[^=]*dimension *= *\"([xyz])\"", Message::badDimension,
     R"('dimension = #gpu<dim \1>')"},
    {RuleScope::op, "linalg.", R"((linalg\.[a-z_0-9]+)\(%)", Message::wrongLinalgArity,
     R"('\1 ins(... : ...) outs(... : ...)')"},
    {RuleScope::op, "llvm.getelementptr", ".*-> *!llvm.ptr$", Message::expectedComma,
     "'-> !llvm.ptr, <element type>'"},
    {RuleScope::op, "llvm.load", ".*: *!llvm.ptr$", Message::expectedArrow,
     "': !llvm.ptr -> <loaded type>'"},
    {RuleScope::op, "llvm.store", ".*: *!llvm.ptr$", Message::expectedComma,
     "': <stored type>, !llvm.ptr'"},
    {RuleScope::op, "memref.expand_shape", ".* into ", Message::expectedOutputShape,
     "'output_shape [...]' before the ':'"},
    {RuleScope::op, "tensor.expand_shape", ".* into ", Message::expectedOutputShape,
     "'output_shape [...]' before the ':'"},
    {RuleScope::op,
     "scf.reduce",
     R"(scf.reduce *\((%[^):]*)\) *:)",
     {},
     R"('scf.reduce(\1 : <type>)')"},
    {RuleScope::op, "module", "module", Message::narrowLayoutEntry,
     "the data layout's sizes as 'vector<...xi64>'"},
    {RuleScope::op, "tosa.", R"(tosa\.(avg_pool2d|negate)[^:,{]*[{:])", Message::wrongOperandCount,
     zeroPoints},
    {RuleScope::op, "tosa.", R"(tosa\.[a-z_]*conv[23]d([^:,{]*,){2}[^:,{]*[{:])",
     Message::wrongOperandCount, zeroPoints},
    {RuleScope::op, "tosa.matmul", "[^:,{]*,[^:,{]*[{:]", Message::wrongOperandCount, zeroPoints},
    {RuleScope::op, "tosa.clamp", ".*(min|max)_(fp|int) *=", Message::missingClampBound,
     "'min_val' and 'max_val', in the element type"},
    {RuleScope::op, "tosa.slice", ".*start *=", Message::wrongOperandCount,
     "the start and the size as operands, from tosa.const_shape"},
    {RuleScope::op, "tosa.tile", ".*multiples *=", Message::wrongOperandCount,
     "the multiples as an operand, from tosa.const_shape"},
    {RuleScope::op, "tosa.transpose", "[^:,]*, *%", Message::needsOneOperand,
     "the permutation as '{perms = array<i32: ...>}'"},
    {RuleScope::op, "tosa.const", ".*value *=", Message::missingValues, "'values = ...'"},
    {RuleScope::op, "tosa.mul", ".*shift *=", Message::wrongOperandCount,
     "the shift as a third operand"},
    {RuleScope::op, "tosa.reshape", ".*new_shape *=", Message::wrongOperandCount,
     "the shape as an operand, from tosa.const_shape"},
    {RuleScope::op, "vector.extract", "[^:]*: *vector<", Message::expectedFrom,
     "': <result type> from vector<...>'"},
    {RuleScope::op,
     "vector.reduction",
     "vector.reduction +\"([a-z]+)\"",
     {},
     R"('vector.reduction <\1>')"},
});

constexpr auto mistakes = std::to_array<Rule>({
    {RuleScope::op, "linalg.fill", R"(linalg.fill[^(]*ins *\([^:)]*: *(memref|tensor)<)",
     Message::outputNotShaped,
     "the value and the destination are the wrong way round: write "
     "'linalg.fill ins(value) outs(destination)'"},
    {RuleScope::op, "linalg.", R"((linalg\.[a-z_0-9]+))", Message::outputNotShaped,
     R"(the destination of \1, in outs(...), must be a tensor or a memref)"},
    {RuleScope::op, "linalg.",
     R"((linalg\.(abs|ceil|erf|exp|floor|log|negf|reciprocal|round|rsqrt|sqrt|square|tanh)))",
     Message::needsFloats, R"(\1 needs float elements)"},
    {RuleScope::op, "linalg.", R"((linalg\.[a-z_0-9]+))", Message::wrongLinalgArity,
     R"(\1 has the wrong number of operands in ins(...) and outs(...))"},
    {RuleScope::op,
     "linalg.reduce",
     R"(linalg.reduce *\{[^}]*\} *dimensions)",
     {},
     "this reduction has no ins(...) or outs(...) yet; they go before 'dimensions'",
     /*isForCrash=*/true},
    {RuleScope::op,
     "linalg.elementwise",
     R"([^(]*_kind<(abs|ceil|erf|exp|floor|log|negf|reciprocal|round|rsqrt|sqrt|square|tanh)>)"
     R"([^)]*[x<]([su]?i[0-9]+|index)[>,])",
     {},
     R"(the kind \1 needs float elements)",
     /*isForCrash=*/true},
    {RuleScope::text,
     "dense<",
     "dense<[^:\"]*: *tensor<[0-9x]*vector<",
     {},
     "numbers cannot fill a tensor of vectors; make the vector's sizes dimensions of the tensor"},
    {RuleScope::text,
     "dense<",
     R"(dense<[^:">]*\.\.\.)",
     {},
     "'...' stands for elements that were left out; put them back, or write "
     "'dense_resource<__elided__>'"},
    {RuleScope::text, "dense<", "dense<", Message::expectedString,
     "numbers can fill only a type whose elements are integers, indices, floats or complex"},
    {RuleScope::text, "```", "```", {}, "this is a code fence of Markdown; delete the line"},
    {RuleScope::text,
     "&",
     "&(lt|gt|amp|quot|nbsp|#[0-9x]+);",
     {},
     R"('&\1;' is HTML's way to write a character; copy the text from the page, not its source)"},
    {RuleScope::text,
     "^[[",
     R"(\^\[\[[0-9;]*m)",
     {},
     "this is what is left of a terminal's colour code; delete it"},
    {RuleScope::text,
     "[",
     R"(\[[0-9;]+m)",
     {},
     "this is what is left of a terminal's colour code; delete it"},
    {RuleScope::text,
     "\\",
     R"(\\(e|033|x1[bB]|u001[bB])\[[0-9;]*m)",
     {},
     "this is what is left of a terminal's colour code; delete it"},
});

} // namespace irlens::errors
