// An option of the user's, as a message mentions it. Libraries name the option, and the front end spells it.
//
//   error("{} needs {}", op, Option{"output", "z", "float32:SHAPE"})
//
// reads `--output z=float32:SHAPE` on the command line, and `z="float32:SHAPE"` in Python.
#pragma once

#include <fmt/format.h>

#include <map>
#include <string>

namespace belay {

struct Option {
  std::string name;     // such as "allow-unwritten"
  std::string subject;  // the tensor, attribute or field that it is for
  std::string value;    // an example, or the form of one
};

// Patterns with the fields {name}, {keyword}, {subject} and {value}. The keyword is the name with _ for each -.
struct Spelling {
  struct Forms {
    std::string bare;
    std::string with_value;
    std::string with_subject;
  };

  Forms usual{"--{name}", "--{name} {value}", "--{name} {subject}={value}"};
  // By name; an empty form is the usual one. "tile" is the way to call a tiling function alone.
  std::map<std::string, Forms> special{{"I", {"-I"}}, {"D", {"-D"}}, {"tile", {"`belay tile`"}}};
};

// A process has one front end, which calls this before any work.
void use_spelling(Spelling spelling);

std::string to_string(const Option& option);

}  // namespace belay

template <>
struct fmt::formatter<belay::Option> : formatter<std::string> {
  auto format(const belay::Option& option, format_context& context) const {
    return formatter<std::string>::format(to_string(option), context);
  }
};
