// One case, as its author describes it, and the spellings of its parts.
#pragma once

#include <optional>
#include <vector>

#include "cases/expect/array.h"
#include "cases/expect/tolerance.h"
#include "engine/graph.h"
#include "project/project.h"

namespace belay::cases {

using engine::NamedText, engine::Session, engine::Tensor, engine::TensorList, engine::TensorPtr, engine::TensorTable;

struct Range {
  std::string name;
  long double low = 0;
  long double high = 0;
};

enum class Distribution : uint8_t { kUniform, kNormal, kBeta, kLaplace, kTriangular, kRelu, kSigmoid, kSoftmax, kTanh };

// How the model has a tensor, where that differs from how it is stored.
struct OriginalForm {
  std::optional<Shape> shape;
  std::string format;
};

// A name that comes several times gives the tensors of a dynamic parameter, in order.
struct TensorSpec {
  std::string name;
  TensorType type;
  fs::path file;  // empty for an output, or for random values
  bool is_npy = false;
  bool has_files_dtype = false;     // none was named, so it may stand in for one that NumPy lacks
  std::vector<long double> values;  // in place of random ones; one stands for all
  std::optional<Range> range;       // a case file's; the request's own ranges win
  Distribution distribution = Distribution::kUniform;
  OriginalForm original;
  std::optional<std::span<const uint8_t>> bytes;  // in place of a file; they must outlive the request

  bool is_random() const { return file.empty() && values.empty() && !bytes; }
};

// What one tensor should hold after the run. The two views must outlive the request.
struct Expected {
  std::string name;
  std::string text;                 // a file's name, a NumPy expression, or FILE.py:function
  std::optional<ArrayView> values;  // in place of those that the text would give
  std::string_view function;        // if one is pickled here, the text is what follows it in an expression: "(x, y)[0]"
};

// A Python function that gives all the expected outputs, called as msopst calls it.
struct ReferenceFunction {
  struct Argument {
    std::string name;       // the function's
    std::string parameter;  // the OpDef's; empty for an absent tensor
    bool is_input = false;
    std::string format;
  };

  fs::path file;
  std::string function;
  std::string attributes_json;
  std::vector<Argument> arguments;
};

struct Request : engine::Settings {
  fs::path project;
  std::vector<std::string> compiler_flags;  // each a whole -I or -D
  fs::path third_party;                     // the folder of what a library would download
  std::vector<TensorSpec> inputs;
  std::vector<TensorSpec> outputs;
  std::map<std::string, std::string> in_place;  // outputs that are written into inputs of other names
  std::vector<Range> ranges;
  std::vector<Expected> values;  // of random inputs: the words of a ValueStyle, or what makes them
  std::vector<NamedText> formats;
  std::vector<NamedText> attributes;
  uint64_t seed = 0;

  std::vector<Expected> expectations;
  std::optional<ReferenceFunction> reference;
  std::optional<double> reference_timeout_seconds;  // if references get longer than the operator
  std::vector<ToleranceChoice> tolerances;
  std::optional<ToleranceChoice> filed_tolerance;  // a case file's, for the outputs that have none above
  fs::path save_directory;
  bool keeps_values = false;  // the report gets the random inputs and the expected values
  bool is_judged = false;     // the operator is a candidate, and has no say in its verdict

  // Of a kernel that is launched directly, if `inputs` and `outputs` do not tell yet.
  std::vector<std::string> input_names;
  std::vector<std::string> output_names;

  project::Choices choices() const;
  double seconds_for_references() const { return reference_timeout_seconds.value_or(timeout_seconds); }
};

// NAME=TEXT
Result<NamedText> parse_named(std::string_view argument);
// FILE.npy or DTYPE:SHAPE[:FILE]. A file's header and size are checked; its values are not read.
Result<TensorSpec> parse_input(const NamedText& named);
// DTYPE:SHAPE
Result<TensorSpec> parse_output(const NamedText& named);
std::string spec_text(const TensorType& type);
// FILE.py:function, perhaps with more arguments in brackets.
struct ScriptCall {
  std::string file;
  std::string function;
  std::string arguments;  // such as "n=3"
};
std::optional<ScriptCall> parse_script_call(std::string_view text);

// NAME=WHAT, or a script's call alone, which is for all outputs and has no name.
Result<Expected> parse_expected(std::string_view argument);

// Whether the name is a word of the expression.
bool uses_name(std::string_view expression, std::string_view name);

// LOW..HIGH
Result<Range> parse_range(const NamedText& named);

bool has_npy_extension(const fs::path& path);

// NumPy has no bfloat16, int4, complex32 or floats of 8 and 4 bits, so this wider dtype stands for one. Any other dtype
// gives itself.
DataType dtype_standing_for(DataType narrow);

// A raw file must be exactly as long as its tensor.
Status check_raw_size(const fs::path& file, const TensorType& type);

// The values are to come from this file, which must fit. With `converts`, a .npy file may have another dtype.
Status take_file(TensorSpec& spec, const fs::path& file, bool converts);

}  // namespace belay::cases
