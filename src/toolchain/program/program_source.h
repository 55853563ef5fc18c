// A program's source after preprocessing: its kernels and launches, and the standard C++ that stands for them.
//
// Preprocessing comes first because kernels and launches are also written in headers, in macros and under #if.
// basic_api/program_kernel.h shows what they become.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "belay/abi/program/program.h"
#include "kernel/declarations.h"
#include "project/not_inline.h"
#include "project/tokens.h"

namespace belay::toolchain {

using project::Token;
using project::TokenSpan;

struct ProgramParameter {
  TokenSpan tokens;       // without a default value
  std::string_view name;  // empty if it has none
  bool is_pack = false;
  bool is_workspace = false;
};

// The definition of a __global__ function.
struct ProgramKernel {
  std::string_view name;
  TokenSpan heading;  // from the end of the declaration before it, up to its parameters
  std::vector<ProgramParameter> parameters;
  TokenSpan body;  // braces included
  bool is_cube_only = false;
  bool is_cpu_debug = false;
  std::string build_switches;  // the expansion of BELAY_BUILD_SWITCHES
};

class ProgramSource {
 public:
  explicit ProgramSource(std::string preprocessed);
  ProgramSource(const ProgramSource&) = delete;

  // Whether the source is standard C++ as it stands.
  bool is_plain() const { return kernels_.empty() && edits_.empty(); }
  const std::vector<ProgramKernel>& kernels() const { return kernels_; }
  // All but the directives, and what came from the system's headers or from Belay's.
  TokenSpan authors_tokens() const { return authors_tokens_; }
  // Those of them that are outside the bodies of kernels and of functions for the device alone.
  std::vector<std::string_view> hosts_words() const;
  // The files that those came from.
  const std::vector<std::string>& authors_files() const { return authors_files_; }

  // `declared` has one entry for each kernel. `unit` tells this source from the program's others. Every line keeps its
  // number. For the host alone, the bodies of device code are left out.
  std::string to_standard_cpp(std::span<const kernel::Declarations> declared, bool auto_sync, std::string_view soc,
                              uint64_t unit, program::Side side = program::Side::kHostAndVector) const;

 private:
  // `text` takes the place of a token, or goes before an empty one.
  struct Edit {
    std::string_view place;
    std::string text;
  };

  // From the line after `text_line` of the preprocessed text on, the lines are those of `file`, from `line` on.
  struct LineMarker {
    int text_line;
    std::string_view file;  // a literal
    int line;
  };

  void read_tokens();
  std::vector<project::DeviceFunction> not_inline_functions() const;
  void read_kernel(size_t marker);
  void read_device_function(size_t marker);
  void read_launch(size_t opening);
  void erase(TokenSpan tokens);
  void mark_as_device_code(size_t marker);

  std::string text_;
  std::vector<Token> tokens_;
  std::vector<Token> authors_tokens_;
  std::vector<LineMarker> markers_;
  std::vector<std::string> authors_files_;
  std::vector<TokenSpan> device_bodies_;  // without their braces
  std::vector<ProgramKernel> kernels_;
  std::vector<Edit> edits_;
};

// On one line, with a space wherever the source has any.
std::string to_text(TokenSpan tokens);

}  // namespace belay::toolchain
