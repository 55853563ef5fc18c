#include "project/cmake/doubts.h"

#include <algorithm>

#include "base/text.h"
#include "project/tokens.h"

namespace belay::project::cmake {
namespace {

// The variables that hold what a program would have printed, or something made from that.
using Unknowns = std::set<std::string>;

bool reach(const Unknowns& unknowns, const Call& call) {
  return std::ranges::any_of(call.arguments, [&](const std::string& argument) {
    return unknowns.contains(argument) || lower_case(argument).find(kNotRun) != std::string::npos;
  });
}

void follow(Unknowns& unknowns, const Call& call) {
  const std::vector<std::string>& arguments = call.arguments;
  if (call.name == "belay:unrun") unknowns.insert(arguments.begin(), arguments.end());
  if (call.name == "set" && !arguments.empty()) {
    unknowns.erase(arguments[0]);
    if (reach(unknowns, call)) unknowns.insert(arguments[0]);
  }
  // The result's name has another place in each form.
  if (call.name != "string" || !reach(unknowns, call)) return;
  for (size_t i = arguments[0] == "REGEX" ? 2 : 1; i < arguments.size(); ++i) {
    if (is_identifier(arguments[i])) unknowns.insert(arguments[i]);
  }
}

}  // namespace

bool is_source_path(const fs::path& path) {
  constexpr std::string_view kExtensions[] = {".asc", ".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".inc"};
  return std::ranges::count(kExtensions, lower_case(path.extension().string())) != 0;
}

std::vector<Assumption> doubts_about(const Configuration& configuration) {
  std::vector<Assumption> doubts;
  Unknowns unknowns;
  for (const Call& call : configuration.calls) {
    const auto doubt = [&](std::string reason) { doubts.push_back({call.place, std::move(reason)}); };
    if (call.name == "belay:refused")
      doubt(fmt::format("the project stops with '{}', and Belay went on", trim(call.arguments.at(0))));
    if (call.name == "belay:unwritten" &&
        (is_source_path(call.arguments.at(0)) || call.arguments[0].ends_with(".cmake")))
      doubt(fmt::format("the build writes {}, and Belay does not", call.arguments[0]));
    if (is_one_of(call.name, {"if", "elseif", "while"}) && reach(unknowns, call))
      doubt("this condition tests the answer of a program, and Belay runs none");
    follow(unknowns, call);
  }
  return doubts;
}

}  // namespace belay::project::cmake
