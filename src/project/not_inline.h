// Finds the __aicore__ functions that are not inline. The device compiler's auto-sync does not cover them.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "project/project.h"
#include "project/tokens.h"

namespace belay::project {

struct DeviceFunction {
  std::string name;
  std::string file;
  int first_line = 0;
  int last_line = 0;
};

// Reads any number of files, since a member may be declared inline in one and defined in another.
class NotInlineSearch {
 public:
  void read(TokenSpan tokens, const std::string& file);
  std::vector<DeviceFunction> functions() const;

 private:
  void read_function(TokenSpan heading, const Token* body_end, bool is_in_class, const std::string& file);

  std::vector<DeviceFunction> without_keyword_;
  std::vector<DeviceFunction> with_noinline_;
  std::set<std::string> declared_inline_;
};

// With files named as compiled code names them.
std::vector<DeviceFunction> not_inline_functions(const Project& project);

// The definition of an array of SourceFunction, on one line.
std::string source_function_list(const std::vector<DeviceFunction>& functions, std::string_view name);

}  // namespace belay::project
