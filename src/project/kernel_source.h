// Reads the entries out of a kernel's source, and turns that source into standard C++.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace belay::project {

// Entries get this before their names: they are extern "C", and called such things as sqrt and div.
constexpr std::string_view kEntryPrefix = "belay_entry_";

constexpr std::string_view kPlainEntryMacro = "BELAY_PLAIN_ENTRY";

// A macro stands for any number of values.
enum class TemplateParameter : uint8_t { kValue, kType, kMacro };

struct KernelEntry {
  std::string name;
  std::string scope;  // such as "outer::inner::"
  int line = 0;
  bool is_template = false;
  std::vector<TemplateParameter> parameters;
  bool has_plain_form = false;  // too, under another #if. kPlainEntryMacro is defined if that one is compiled
};

// Each __global__ function once.
std::vector<KernelEntry> find_entries(std::string_view source);

// Renames the entries, and empties each function that launches with <<<>>>. Such a helper is host code that an operator
// package never runs, and is often too stale to compile. Every line keeps its number.
std::string to_standard_cpp(std::string_view source);

}  // namespace belay::project
