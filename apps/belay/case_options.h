// The options that the commands on operator projects share.
#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "base/text.h"
#include "cases/destinations.h"
#include "engine/request.h"
#include "report/verdict.h"

namespace belay::app {

template <typename T>
CLI::Validator within(T lowest, T highest) {
  return {[=](const std::string& text) {
            const auto value = parse_number<T>(text);
            return value && *value >= lowest && *value <= highest
                       ? ""
                       : fmt::format("'{}' is not a number from {} to {}", text, lowest, highest);
          },
          ""};
}

template <typename T>
CLI::Option* add_optional(CLI::App& app, const char* name, std::optional<T>& value, T lowest, T highest,
                          const char* help) {
  const auto store = [&value](const std::string& text) { value = parse_number<T>(text); };
  return app.add_option_function<std::string>(name, store, help)->type_name("NUMBER")->check(within(lowest, highest));
}

CLI::Option* add_repeatable(CLI::App& app, const char* name, std::vector<std::string>& values, const char* form,
                            const char* help);

template <typename T>
Result<std::vector<T>> parse_all(const std::vector<std::string>& arguments, std::string_view option,
                                 Result<T> (*parse)(std::string_view)) {
  std::vector<T> values;
  for (const std::string& argument : arguments) {
    auto value = parse(argument);
    if (!value) return error("{}: {}", option, value.failure().message);
    values.push_back(std::move(*value));
  }
  return values;
}

void add_budget(CLI::App& app, double& seconds);

// Writes a file that an option names, with its folder; "-" is standard output.
Status deliver(const std::string& file, const std::string& text);

class CaseOptions {
 public:
  CaseOptions() = default;
  CaseOptions(const CaseOptions&) = delete;

  // Each adds one group of options.
  void add_description(CLI::App& app);  // the project, its operators, tensors and attributes
  void add_expectations(CLI::App& app);
  void add_tolerances(CLI::App& app);  // a part of the expectations
  void add_replay(CLI::App& app);
  void add_conduct(CLI::App& app, double timeout_seconds);  // the SoC, checks, limits and forms of report

  // Each command begins with this. It refuses if --junit, --sarif or one of `others` would replace a file that must
  // stay, or if two of them meet. Then nothing is touched, and no report may be written. Else it removes the old
  // reports.
  Status claim_files(std::vector<runner::Destination> others = {}, const fs::path& save_directory = {},
                     const std::vector<fs::path>& case_paths = {}) const;

  // Without the inputs and outputs, whose shapes a sweep fills in first.
  Result<runner::Request> request_without_tensors() const;
  Result<runner::Request> request() const;

  // Writes the files of --junit and --sarif, prints the one report that standard output takes, and gives `status`.
  int report(const std::vector<runner::Verdict>& verdicts, const std::string& text_or_json, int status) const;
  int refuse(const Error& failure) const;

  bool wants_json() const { return json_; }

  std::vector<std::string> inputs;
  std::vector<std::string> outputs;

 private:
  bool prints_a_file() const { return junit_file_ == "-" || sarif_file_ == "-"; }
  Result<std::vector<std::string>> compiler_flags() const;
  std::vector<fs::path> files_read(const std::vector<fs::path>& case_paths) const;
  Status check_files(std::vector<runner::Destination> destinations, const fs::path& save_directory,
                     const std::vector<fs::path>& case_paths) const;
  Status write_files(const std::vector<runner::Verdict>& verdicts) const;

  runner::Request request_;
  std::string project_;
  std::string tiling_file_;
  std::string auto_sync_;
  std::string junit_file_;
  std::string sarif_file_;
  std::vector<std::string> fields_;
  std::vector<std::string> ranges_;
  std::vector<std::string> formats_;
  std::vector<std::string> include_directories_;
  std::vector<std::string> macros_;
  std::vector<std::string> attributes_;
  std::vector<std::string> expectations_;
  std::vector<std::string> rtols_;
  std::vector<std::string> atols_;
  std::vector<std::string> standards_;
  std::vector<std::string> ignored_;
  bool no_check_ = false;
  bool strict_ = false;
  bool json_ = false;
};

}  // namespace belay::app
