#include "project/cmake/trace.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "project/cmake/program.h"

namespace belay::project::cmake {

std::vector<std::string> Call::words() const { return elements_of(fmt::to_string(fmt::join(arguments, ";"))); }

std::vector<Call> parse_trace(std::string_view trace) {
  std::vector<Call> calls;
  std::set<std::string> scripts;
  ScriptLine place;
  fs::path directory;
  for (const std::string_view line : split(trace, '\n')) {
    const bool is_fact = line.find(R"("cmd":"belay_fact")") != std::string_view::npos;
    const size_t file_at = line.rfind(R"("file":")");
    if (file_at == std::string_view::npos || (!is_fact && line.find(kStandIns, file_at) != std::string_view::npos))
      continue;
    const auto json = nlohmann::json::parse(line, nullptr, false);
    if (!json.contains("args")) continue;
    Call call{lower_case(json.value("cmd", "")), json["args"]};
    if (is_fact && !call.arguments.empty()) {
      call.name = "belay:" + call.arguments[0];
      call.arguments.erase(call.arguments.begin());
      if (call.name == "belay:directory") directory = call.arguments.at(0);
      if (call.name == "belay:script") scripts.insert(call.arguments.at(0));
    } else if (const std::string file = json.value("file", ""); scripts.contains(file)) {
      place = {file, json.value("line", 0)};
    } else if (!file.ends_with(":EVAL")) {
      continue;  // one of CMake's own modules
    }
    call.place = place;
    call.directory = directory;
    calls.push_back(std::move(call));
  }
  return calls;
}

std::vector<std::string> elements_of(std::string_view list) {
  std::vector<std::string> elements;
  for (const std::string_view element : split(list, ';')) {
    if (!element.empty()) elements.emplace_back(element);
  }
  return elements;
}

}  // namespace belay::project::cmake
