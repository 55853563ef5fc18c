// The options that the commands on operator projects share.
#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "bounds.h"
#include "output_files.h"
#include "policy_options.h"
#include "search/sweep/sweep.h"
#include "terminal.h"

namespace belay::app {

template <typename T>
CLI::Validator within(Bounds<T> bounds) {
  return {[=](const std::string& text) { return bounds.read(text) ? "" : bounds.read(text).failure().message; }, ""};
}

template <typename T, typename Number>
CLI::Option* add_number(CLI::App& app, const char* name, Number& value, Bounds<T> bounds, const std::string& help) {
  const auto store = [&value, bounds](const std::string& text) { value = *bounds.read(text); };
  return app.add_option_function<std::string>(name, store, help)->type_name("NUMBER")->check(within(bounds));
}

CLI::Option* add_repeatable(CLI::App& app, const char* name, std::vector<std::string>& values, const char* form,
                            const char* help);

// Each argument is NAME=TEXT.
template <typename T, typename Parse>
Result<std::vector<T>> parse_all(const std::vector<std::string>& arguments, std::string_view option, Parse parse) {
  std::vector<T> values;
  for (const std::string& argument : arguments) {
    const auto named = cases::parse_named(argument);
    Result<T> value = named ? Result<T>(parse(*named)) : named.failure();
    if (!value) return value.failure().within(fmt::format("{}: ", option));
    values.push_back(std::move(*value));
  }
  return values;
}

Result<std::vector<cases::NamedText>> parse_all(const std::vector<std::string>& arguments, std::string_view option);

void add_third_party(CLI::App& app, fs::path& folder);
void add_budget(CLI::App& app, double& seconds);

class CaseOptions {
 public:
  CaseOptions() = default;
  CaseOptions(const CaseOptions&) = delete;

  // Each adds one group of options.
  void add_description(CLI::App& app);  // the project, its operators, tensors and attributes
  void add_expectations(CLI::App& app);
  void add_tolerances(CLI::App& app);  // a part of the expectations
  void add_dimensions(CLI::App& app, const char* help);
  void add_watch(CLI::App& app);
  void add_replay(CLI::App& app);
  void add_block_dim(CLI::App& app);  // a part of the replay
  // The SoC, checks, limits and forms of report.
  void add_conduct(CLI::App& app, double timeout_seconds = engine::Settings().timeout_seconds);

  void add_judge(CLI::App& app);  // after add_conduct

  // Each command goes through this, once or under --watch again and again. It refuses if --junit, --sarif or one of
  // `others` would replace a file that must stay, or if two of them meet. Then nothing is touched. Else it removes the
  // old reports. An error of `run` goes into the new ones too, or a CI service would take this run for a pass.
  Result<int> carry_out(const std::function<Result<int>()>& run, const std::vector<cases::Destination>& others = {},
                        const fs::path& save_directory = {}, const std::vector<fs::path>& case_paths = {}) const;

  // Without the inputs, outputs and ranges, which a sweep fills in first.
  Result<cases::Request> request_without_tensors() const;
  Result<cases::Request> request() const;
  bool has_dimensions() const { return !dimensions_.empty(); }
  // Gives `request` its case and its dimensions.
  Status describe_shapes(search::SweepRequest& request) const;

  // With the seed, if a judge has drawn it.
  std::string repeating(const std::string& command_line, const cases::Request& request) const;

  // Prints the one report that standard output takes, writes the files that options ask for, and gives `status`.
  int report(const std::vector<report::Verdict>& verdicts, const std::string& text_or_json, int status) const;

  // For a command whose own processes write the suppression file.
  void forget_file_to_write() { policy_.file_to_write.clear(); }

  bool wants_json() const { return json_; }
  std::FILE* report_stream() const { return prints_a_file() ? stderr : stdout; }
  Style style() const { return style_for(report_stream()); }

 private:
  bool prints_a_file() const { return junit_file_ == "-" || sarif_file_ == "-"; }
  Status claim_files(std::vector<cases::Destination> others, const fs::path& save_directory,
                     const std::vector<fs::path>& case_paths) const;
  Result<int> note_failure(Result<int> status) const;
  Result<std::vector<std::string>> compiler_flags() const;
  std::vector<fs::path> files_read(const std::vector<fs::path>& case_paths) const;
  Status write_files(const std::vector<report::Verdict>& verdicts) const;

  cases::Request request_;
  PolicyOptions policy_;
  std::string project_;
  std::string tiling_file_;
  std::string auto_sync_;
  std::string junit_file_;
  std::string sarif_file_;
  std::vector<std::string> fields_;
  std::vector<std::string> inputs_;
  std::vector<std::string> outputs_;
  std::vector<std::string> ranges_;
  std::vector<std::string> dimensions_;
  std::vector<std::string> values_;
  std::vector<std::string> formats_;
  std::vector<std::string> include_directories_;
  std::vector<std::string> macros_;
  std::optional<uint64_t> seed_;
  std::vector<std::string> attributes_;
  std::vector<std::string> expectations_;
  std::vector<std::string> rtols_;
  std::vector<std::string> atols_;
  std::vector<std::string> standards_;
  bool no_check_ = false;
  bool no_fast_path_ = false;
  bool strict_ = false;
  bool json_ = false;
  bool watches_ = false;
};

}  // namespace belay::app
