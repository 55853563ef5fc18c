#include "project/cmake/expressions.h"

#include <algorithm>

#include "base/text.h"
#include "project/cmake/program.h"

namespace belay::project::cmake {
namespace {

constexpr std::string_view kUsage[] = {"COMPILE_DEFINITIONS", "COMPILE_OPTIONS", "INCLUDE_DIRECTORIES",
                                       "LINK_LIBRARIES"};

// $<COMPILE_LANGUAGE:CXX> needs the language. CMake takes this compiler as it is, and never runs it.
constexpr std::string_view kPreamble = R"(
foreach(language C CXX)
  set(CMAKE_${language}_COMPILER "${CMAKE_COMMAND}")
  set(CMAKE_${language}_COMPILER_ID GNU)
  set(CMAKE_${language}_COMPILER_VERSION 12.0.0)
endforeach()
set(CMAKE_CXX_COMPILER_ID_RUN TRUE)
set(CMAKE_CXX_COMPILER_FORCED TRUE)
set(CMAKE_CXX_STANDARD_COMPUTED_DEFAULT 17)
set(CMAKE_CXX_EXTENSIONS_COMPUTED_DEFAULT ON)
project(belay LANGUAGES CXX)
add_library(belay_head OBJECT "${CMAKE_CURRENT_LIST_FILE}")
set_property(TARGET belay_head PROPERTY LINKER_LANGUAGE CXX)
)";

bool has_expression(const std::string& word) { return word.find("$<") != std::string::npos; }

std::string value_of(const Properties& properties, const std::string& name) {
  return properties.contains(name) ? properties.at(name) : "";
}

// A link that another folder has made stands between marks that mean something only to the CMake that wrote them.
// An imported target has no objects.
std::string imported_target(const std::string& name, const Properties& properties, const std::string& prefix) {
  std::string script = fmt::format("add_library({} INTERFACE IMPORTED)\n", literal(name));
  for (const std::string_view usage : kUsage) {
    std::vector<std::string> elements = elements_of(value_of(properties, prefix + std::string(usage)));
    std::erase_if(elements, [](const std::string& element) {
      return element.starts_with("::@") || element.find("$<TARGET_OBJECTS:") != std::string::npos;
    });
    script += fmt::format("set_property(TARGET {} PROPERTY INTERFACE_{} {})\n", literal(name), usage,
                          literal(fmt::to_string(fmt::join(elements, ";"))));
  }
  return script;
}

}  // namespace

Expressions::Expressions(const Configuration& configuration) : folder_(configuration.scratch / "expressions") {
  for (const Call& call : configuration.calls) {
    if (call.name == "belay:property") libraries_[call.arguments.at(0)][call.arguments.at(1)] = call.arguments.at(2);
    if (call.name == "belay:variable") variables_[call.arguments.at(0)] = call.arguments.at(1);
  }
}

void Expressions::ask(std::vector<std::string>& list) {
  if (std::ranges::any_of(list, has_expression)) lists_.push_back(&list);
}

void Expressions::ask_for_flags(const std::string& library, std::vector<std::string>& list) {
  Properties own = libraries_[library];
  own["COMPILE_DEFINITIONS"] = own["FOLDER_DEFINITIONS"] + ";" + own["COMPILE_DEFINITIONS"];
  own["COMPILE_OPTIONS"] = own["FOLDER_OPTIONS"] + ";" + own["COMPILE_OPTIONS"];
  if (std::ranges::all_of(kUsage, [&](std::string_view usage) { return elements_of(own[std::string(usage)]).empty(); }))
    return;
  const std::string probe = fmt::format("belay_probe_{}", lists_.size());
  probes_ += imported_target(probe, own, "");
  const auto prefixed = [&](std::string_view prefix, std::string_view usage) {
    return fmt::format("{0}$<JOIN:$<TARGET_PROPERTY:{1},INTERFACE_{2}>,$<SEMICOLON>{0}>", prefix, probe, usage);
  };
  list = {prefixed("-I=", "INCLUDE_DIRECTORIES"), prefixed("-D=", "COMPILE_DEFINITIONS"),
          prefixed("", "COMPILE_OPTIONS")};
  lists_.push_back(&list);
}

Status Expressions::evaluate(std::vector<Assumption>& assumptions) {
  if (lists_.empty()) return {};
  std::string script =
      fmt::format("{}set(CMAKE_BUILD_TYPE {})\n{}", kPreamble, literal(variable("CMAKE_BUILD_TYPE")), probes_);
  for (const auto& [name, properties] : libraries_) script += imported_target(name, properties, "INTERFACE_");
  for (size_t i = 0; i < lists_.size(); ++i) {
    // A kernel's language is ASC, and only the kernel's options can name that.
    const std::string content =
        replaced(fmt::to_string(fmt::join(*lists_[i], ";")), "_LANGUAGE:ASC>", "_LANGUAGE:CXX>");
    script += fmt::format("file(GENERATE OUTPUT {}.txt CONTENT {} TARGET belay_head)\n", i, literal(content));
  }
  const process::Finished finished = BELAY_TRY(run_project(folder_, script));
  if (finished.status != 0) {
    const std::vector<Assumption> errors = errors_in(finished.output);
    assumptions.push_back(
        {.reason = "CMake reports an error: " + (errors.empty() ? finished.output : errors[0].reason)});
  }
  for (size_t i = 0; i < lists_.size(); ++i) {
    const auto text = read_file(folder_ / "build" / fmt::format("{}.txt", i));
    if (text && (finished.status == 0 || !text->empty())) *lists_[i] = elements_of(*text);
    std::erase_if(*lists_[i], has_expression);
    // The mark keeps an empty list from becoming an option that takes the next word.
    std::erase_if(*lists_[i], [](const std::string& word) { return word == "-I=" || word == "-D="; });
    for (std::string& word : *lists_[i]) {
      if (word.starts_with("-I=") || word.starts_with("-D=")) word.erase(2, 1);
    }
  }
  return {};
}

}  // namespace belay::project::cmake
