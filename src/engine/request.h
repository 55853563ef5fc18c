// One case, as its author describes it, and the spellings of its parts.
#pragma once

#include <unistd.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "base/shape.h"
#include "cases/expect/tolerance.h"
#include "check/checker.h"
#include "timing/places.h"

namespace belay::runner {

// All the tensors of one case together, and any one workspace.
constexpr uint64_t kMaxCaseBytes = uint64_t{16} << 30;

struct NamedText {
  std::string name;
  std::string text;
};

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

  bool is_random() const { return file.empty() && values.empty(); }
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

// What takes the place of the last operator's tiling function's answers.
struct Replay {
  fs::path data_file;
  std::optional<uint32_t> block_dim;
  std::optional<uint64_t> key;
  std::optional<uint64_t> workspace_bytes;
  std::vector<NamedText> fields;

  bool is_wanted() const { return !data_file.empty() || block_dim || key || workspace_bytes || !fields.empty(); }
};

// What is wanted beside an estimate of the time on the chip.
struct Timing {
  bool is_timing_only = false;  // nothing is checked, and nothing computed that the kernel's course does not depend on
  bool wants_advice = true;
  bool wants_pictures = false;
  timing::Places computed = timing::Places::everything();  // for one attempt at a timing-only run
};

// Which of the author's code runs in a child process.
enum class Isolation : uint8_t {
  kAll,
  kKernels,  // for a process that is itself expendable
  kNone,     // for a debugger, and built for one
};

struct Request {
  fs::path project;
  std::vector<std::string> operators;  // run in this order on one stream; empty for the project's only one
  std::string soc;
  std::vector<std::string> compiler_flags;  // each a whole -I or -D
  std::vector<TensorSpec> inputs;
  std::vector<TensorSpec> outputs;
  std::vector<Range> ranges;
  std::vector<NamedText> formats;
  std::vector<NamedText> attributes;
  uint64_t seed = 0;
  bool sink = false;
  Replay replay;
  std::optional<Timing> timing;

  std::vector<NamedText> expectations;
  std::optional<ReferenceFunction> reference;
  std::vector<ToleranceChoice> tolerances;
  std::optional<ToleranceChoice> filed_tolerance;  // a case file's, for the outputs that have none above
  fs::path save_directory;

  check::Level checks = check::Level::kOn;
  std::optional<bool> auto_sync;  // else as the project's build files say
  std::vector<std::string> ignored_rules;
  std::vector<std::string> partial_outputs;  // that the kernel need not write in full

  Isolation isolation = Isolation::kAll;
  FindingSink on_finding;  // without isolation, told of each as it happens
  unsigned jobs = 1;
  double timeout_seconds = 60;                      // for each call into the author's code
  std::optional<double> reference_timeout_seconds;  // if references get longer than that
  int output_descriptor = STDOUT_FILENO;            // takes what that code prints; -1 drops it

  bool is_timing_only() const { return timing && timing->is_timing_only; }
};

// NAME=TEXT
Result<NamedText> parse_named(std::string_view argument);
// NAME=FILE.npy or NAME=DTYPE:SHAPE[:FILE]. A file's header and size are checked; its values are not read.
Result<TensorSpec> parse_input(std::string_view argument);
// NAME=DTYPE:SHAPE
Result<TensorSpec> parse_output(std::string_view argument);
// NAME=LOW..HIGH
Result<Range> parse_range(std::string_view argument);

bool has_npy_extension(const fs::path& path);

// NumPy has no bfloat16, int4 or complex32, so a file of the next wider dtype may stand for one. This is that narrow
// dtype; any other dtype gives itself.
DataType dtype_stood_for(DataType stored);

// A raw file must be exactly as long as its tensor.
Status check_raw_size(const fs::path& file, const TensorType& type);

}  // namespace belay::runner
