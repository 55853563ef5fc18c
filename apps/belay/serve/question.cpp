#include "serve/question.h"
#include "base/processors.h"
#include "cases/judged_case.h"
#include "project/tokens.h"

namespace belay::app {

std::string Question::text(const Json& value) const {
  return value.is_null() ? "" : value.contains("part") ? std::string(part(value)) : cases::attribute_text(value);
}

std::vector<std::string> Question::texts(const Json& values) const {
  std::vector<std::string> all;
  for (const Json& value : values) all.push_back(text(value));
  return all;
}

std::vector<cases::NamedText> Question::named_texts(const Json& object) const {
  std::vector<cases::NamedText> all;
  for (const auto& member : object.items()) all.push_back({member.key(), text(member.value())});
  return all;
}

std::vector<cases::NamedText> Question::ranges() const {
  std::vector<cases::NamedText> all;
  for (const auto& range : (*this)["ranges"].items())
    all.push_back({range.key(), fmt::to_string(fmt::join(texts(range.value()), ".."))});
  return all;
}

Status Question::attach_values(const Json& tensor, cases::TensorSpec& spec) const {
  if (!tensor.contains("values")) return {};
  const std::string_view bytes = part(tensor["values"]);
  spec.bytes = {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
  if (bytes.size() == spec.type.bytes()) return {};
  return error("{} is {}, and has {} bytes", spec.name, to_string(spec.type), bytes.size());
}

Status Question::read_build(cases::Request& request) const {
  request.project = text((*this)["project"]);
  if (!(*this)["source"].is_null()) request.project /= text((*this)["source"]);
  request.input_names = texts((*this)["input_names"]);
  request.output_names = texts((*this)["output_names"]);
  BELAY_TRY(read_number("threads", kThreads, request.threads));
  request.operators = texts((*this)["op"]);
  request.soc = text((*this)["soc"]);
  for (const std::string& folder : texts((*this)["include_dirs"])) {
    if (!fs::is_directory(folder)) return error("include_dirs: there is no folder {}", folder);
    request.compiler_flags.push_back("-I" + folder);
  }
  request.third_party = text((*this)["third_party"]);
  if (!request.third_party.empty() && !fs::is_directory(request.third_party))
    return error("third_party: there is no folder {}", request.third_party.string());
  for (const auto& macro : (*this)["defines"].items())
    request.compiler_flags.push_back("-D" + macro.key() + (macro.value().is_null() ? "" : "=" + text(macro.value())));
  request.sink = (*this)["sink"] == true;
  request.deterministic = (*this)["deterministic"] == true;
  request.replay.fields = named_texts((*this)["fields"]);
  BELAY_TRY(read_number("ranks", kRanks, request.ranks));
  BELAY_TRY(read_number("block_dim", kBlocks, request.replay.block_dim));
  BELAY_TRY(read_number("tiling_key", kTilingKeys, request.replay.key));
  return read_number("workspace_bytes", kCaseBytes, request.replay.workspace_bytes);
}

Status Question::read_policy(Policy& policy) const {
  for (const RuleLevel level : kRuleLevels)
    BELAY_TRY(choose_level_by_option(policy.levels, texts((*this)[name_of(level)]), level));
  policy.heeds_author = (*this)["suppressions"] != false;
  if ((*this)["suppressions"].is_array()) {
    for (const std::string& file : texts((*this)["suppressions"])) policy.named_files.emplace_back(file);
  }
  policy.file_to_write = text((*this)["write_suppressions"]);
  policy.reason = text((*this)["reason"]);
  return {};
}

Status Question::read_checks(cases::Request& request) const {
  const bool is_strict = (*this)["strict"] == true;
  const bool is_unchecked = (*this)["check"] == false;
  if (is_strict && is_unchecked) return error("strict=True excludes check=False");
  request.checks = is_unchecked ? check::Level::kOff : is_strict ? check::Level::kStrict : check::Level::kOn;
  request.fast_path = (*this)["fast_path"] != false;
  if (!(*this)["auto_sync"].is_null()) request.auto_sync = (*this)["auto_sync"] == true;
  BELAY_TRY(read_policy(request.policy));
  request.partial_outputs = texts((*this)["allow_unwritten"]);
  request.jobs = usable_processors();
  BELAY_TRY(read_number("jobs", kJobs, request.jobs));
  return read_number("timeout", kSeconds, request.timeout_seconds);
}

Status Question::read_expectations(cases::Request& request) const {
  for (const Json& given : (*this)["expect"]) {
    cases::Expected& expected =
        request.expectations.emplace_back(cases::Expected{given.at("name"), text(given.at("text"))});
    if (given.contains("function")) expected.function = part(given["function"]);
    if (!given.contains("values")) continue;
    cases::TensorSpec spec = BELAY_TRY(cases::parse_output({expected.name, std::exchange(expected.text, "")}));
    BELAY_TRY(attach_values(given, spec));
    expected.values.emplace(spec.type, *spec.bytes);
  }
  const auto choices = [&](const char* option) {
    const Json& given = (*this)[option];
    return given.is_object() || given.is_null() ? named_texts(given) : std::vector<cases::NamedText>{{"", text(given)}};
  };
  request.tolerances = BELAY_TRY(cases::parse_tolerances(choices("rtol"), choices("atol"), choices("standard")));
  return {};
}

Result<cases::Request> Question::request_without_tensors() const {
  cases::Request request;
  BELAY_TRY(read_build(request));
  BELAY_TRY(read_checks(request));
  BELAY_TRY(read_expectations(request));
  request.attributes = named_texts((*this)["attributes"]);
  request.formats = named_texts((*this)["formats"]);
  for (const Json& given : (*this)["values"]) {
    request.values.push_back({given.at("name"), text(given.at("text"))});
    if (given.contains("function")) request.values.back().function = part(given["function"]);
  }
  BELAY_TRY(read_number("seed", kSeeds, request.seed));
  request.is_judged = (*this)["judge"] == true;
  if (request.is_judged) {
    const Policy& policy = request.policy;
    if (request.checks == check::Level::kOff || !policy.named_files.empty() || !policy.file_to_write.empty())
      return error("judge=True excludes check=False, suppressions= and write_suppressions=");
    if (!project::is_one_of(text((*this)["verb"]), {"describe", "files", "run", "test"}))
      return error("judge=True is only for run() and run_batch()");
    cases::prepare_to_judge(request, !(*this)["seed"].is_null());
  }
  if (!request.soc.empty()) BELAY_TRY(arch::find_soc(request.soc));
  return request;
}

Result<cases::Request> Question::request() const {
  cases::Request request = BELAY_TRY(request_without_tensors());
  request.inputs = BELAY_TRY(tensors("inputs", cases::parse_input, std::identity()));
  for (const cases::NamedText& range : ranges()) request.ranges.push_back(BELAY_TRY(cases::parse_range(range)));
  request.outputs = BELAY_TRY(tensors("outputs", cases::parse_output, std::identity()));
  return request;
}

}  // namespace belay::app
