// Four of Belay's checks can keep a right kernel from compiling: ASSERT, which the chip's build leaves out, the
// watched fields of the parameter structs, the list of ASCENDC_TPL_SEL, and the attribute that stands for __aicore__.
// After an error, the source is built again without the check that may have caused it. So a source that compiles at
// once costs nothing, and the errors that are left are the author's own.
//
// In the same way Belay learns that a source has the dialect of dialect.h, a tiling struct of its own, a name of
// optional_names.h, a use of one of kernel_names.h, or a template that only its arguments lead to.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "process/process.h"
#include "toolchain/dialect.h"

namespace belay::toolchain {

// What stands before the name of a generated tiling struct.
constexpr std::string_view kGeneratedStructStart = "struct /* generated */ alignas(8) ";

class Fallbacks {
 public:
  Fallbacks() = default;
  explicit Fallbacks(bool has_dialect) : rewrites_dialect_(has_dialect) {}

  // The macros for the next try. They leave a precompiled header valid, unless the fields must be plain.
  process::Command flags() const;

  // Takes the compiler's messages. False if nothing is left to give up.
  bool give_way(std::string_view errors, bool may_have_assertions);

  bool rewrites_dialect() const { return rewrites_dialect_; }
  const SourceLines& mixed_choices() const { return mixed_choices_; }

  // The checks that are lost, in words for the author. An assertion that does not compile was none.
  std::string unchecked() const;

 private:
  bool has_plain_fields_ = false;
  bool is_unmarked_ = false;
  std::set<std::string_view> host_names_;    // flags for kernel_names.h, and for what CANN's headers bring along
  std::set<std::string> unqualified_names_;  // of AscendC
  bool lacks_optional_names_ = false;
  bool rewrites_dialect_ = false;
  SourceLines mixed_choices_;
  std::set<std::string> authors_structs_;  // that have the names of generated tiling structs
  bool allows_any_selection_ = false;
  bool drops_all_assertions_ = false;
  std::set<int> assertion_lines_;
  int rounds_by_line_ = 0;
};

}  // namespace belay::toolchain
