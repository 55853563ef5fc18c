#include "cases/kit_file.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/csv.h"
#include "base/text.h"
#include "cases/case_search.h"
#include "cases/expect/interpreter.h"
#include "host/platform_entries.h"
#include "project/library_folders.h"
#include "project/tokens.h"

namespace belay::cases {
namespace {

constexpr size_t kMaxHeaderBytes = 4096;
constexpr double kMaxCaseElements = 1e9;

std::string cell_of(const FiledCase& filed, const char* column) { return filed.kit_row->value(column, ""); }

Json parameters_of(const std::vector<host::Parameter>& parameters) {
  return mapped(parameters, [](const host::Parameter& parameter) {
    return Json{{"name", parameter.name}, {"is_dynamic", parameter.presence == host::Presence::kDynamic}};
  });
}

// Only those that may have such a function, since loading one may need a module that is missing.
Json scripts_with(const fs::path& project, std::initializer_list<std::string_view> marks) {
  Json scripts = Json::array();
  for (const std::string& file : cache::matches_of(project / "tests/assets/*.py", false)) {
    const auto text = read_file(file);
    if (text && has_any(*text, marks)) scripts.push_back(file);
  }
  return scripts;
}

Result<TensorSpec> spec_of(const Json& tensor, std::vector<NamedText>& formats) {
  TensorSpec spec{.name = tensor["name"],
                  .type = {BELAY_TRY(parse_data_type(tensor["dtype"].get<std::string>())), tensor["shape"]},
                  .original = {tensor["ori_shape"].get<Shape>(), tensor["ori_format"]}};
  if (tensor["format"] != "ND" && std::ranges::count(formats, spec.name, &NamedText::name) == 0)
    formats.push_back({spec.name, tensor["format"]});
  return spec;
}

// A pair of rtol and the share of elements that may differ. The user's own choice comes first. A case for another SoC
// may count on that one's very roundings, so there it can only widen Belay's usual tolerance.
void add_tolerance(const Json& output, DataType dtype, bool is_for_other_soc, Request& request) {
  if (choice_for(request.tolerances, output["name"])) return;
  ToleranceChoice choice{output["name"]};
  if (const Json& pair = output["tolerance"]; pair.size() == 2 && pair[0].is_number() && pair[1].is_number()) {
    choice.rtol = std::max(pair[0].get<double>(), is_for_other_soc ? default_rtol(dtype) : 0);
    choice.mismatch_share = pair[1];
  }
  const double least_atol = is_for_other_soc ? default_rtol(dtype) : 0;
  if (output["atol"].is_number() && output["atol"] >= least_atol) choice.atol = output["atol"];
  if (choice.mismatch_share >= 1) request.partial_outputs.push_back(choice.name);
  if (choice.rtol || choice.atol) request.tolerances.push_back(choice);
}

}  // namespace

bool is_kit_file(const fs::path& file) {
  const auto bytes = lower_case(file.extension().native()) == ".csv" ? file_bytes(file) : Error();
  std::vector<uint8_t> start(bytes ? std::min<uint64_t>(*bytes, kMaxHeaderBytes) : 0);
  if (start.empty() || !read_file_part(file, 0, start)) return false;
  const std::string header = lower_case(as_text(start));
  return has_any(header, {"testcase_name"}) && has_any(header, {"op_name", "api_name"});
}

std::vector<FiledCase> read_kit_file(const fs::path& file) {
  const auto text = case_file_text(file);
  const auto rows = text ? parse_csv(without_byte_order_mark(*text)) : text.failure();
  if (!rows) return {{.file = file, .error = rows.failure().message}};
  // A spreadsheet may have put a title above it.
  const auto header = std::ranges::find_if(*rows, [](const CsvRow& row) {
    return std::ranges::any_of(row.cells,
                               [](const std::string& cell) { return lower_case(trim(cell)) == "testcase_name"; });
  });
  if (header == rows->end()) return {{.file = file, .error = "no row has a cell testcase_name, to name the columns"}};
  const std::vector<std::string>& columns = header->cells;
  std::vector<FiledCase> cases;
  for (const CsvRow& row : std::span(header + 1, rows->end())) {
    Json cells;
    for (size_t i = 0; i < std::min(columns.size(), row.cells.size()); ++i)
      cells[lower_case(trim(columns[i]))] = trim(row.cells[i]);
    if (lexer::is_one_of(lower_case(cells.value("is_enabled", "")), {"0", "false"})) continue;
    FiledCase& filed = cases.emplace_back(FiledCase{file, cells.value("testcase_name", "")});
    if (filed.name.empty()) filed.name = fmt::format("line {}", row.line);
    filed.op_type = cells.value("op_name", "");
    filed.kit_row = std::make_shared<const Json>(std::move(cells));
  }
  return cases;
}

double kit_case_elements(const FiledCase& filed) {
  double elements = 0;
  for (const std::string shapes = replaced(cell_of(filed, "input_shapes"), "]", ")");
       const std::string_view shape : split(shapes, ')')) {
    double product = 1;
    for (const lexer::Token& token : lexer::tokenize(shape)) product *= parse_number<double>(token.text).value_or(1);
    elements += product;
  }
  return elements;
}

Result<Json> KitCase::ask(bool wants_expected) {
  described_["wants_expected"] = wants_expected;
  PythonQuestion question("kit", request.project);
  question.add(report::compact(described_));
  auto answer = question.ask(request.seconds_for_references());
  if (!answer) return error("the test kit's cases need {}", answer.failure().message);
  if (!answer->complaint.empty())
    return error("cannot work out the {}: {}", wants_expected ? "expected values" : "inputs", answer->complaint);
  std::ranges::move(std::span(answer->arrays).subspan(1), std::back_inserter(arrays_));
  return parse_json(as_text(answer->arrays[0].bytes));
}

Result<std::string> KitCase::take_inputs(const host::LibraryDescription& library) {
  if (filed_.op_type.empty()) return std::string("it calls a hand-written interface, which Belay does not build");
  auto sections = host::sections_of(soc_);
  const std::string family = sections["version"]["Short_SoC_version"];
  const std::string series = cell_of(filed_, "soc_series");
  const auto lists = [&](const std::string& name) {
    return lexer::has_word(lexer::tokenize(replaced(replaced(series, "'", " "), "\"", " ")), name);
  };
  if (series.find("Ascend") != std::string::npos && lists(family) == (series.find("-Ascend") != std::string::npos))
    return fmt::format("it is not for {}", family);
  if (kit_case_elements(filed_) > kMaxCaseElements) return std::string("its inputs have over 1e9 elements");
  const auto op = std::ranges::find_if(library.operators, [&](const host::OperatorDescription& each) {
    return library.operators.size() == 1 || letters_of(each.type) == letters_of(filed_.op_type);
  });
  if (op == library.operators.end()) return error("the project has no operator {}", filed_.op_type);
  described_ = {
      {"row", *filed_.kit_row},
      {"seed", request.seed},
      {"full_soc_version", soc_.name},
      {"short_soc_version", family},
      {"inputs", parameters_of(op->general.inputs)},
      {"outputs", parameters_of(op->general.outputs)},
      {"attributes", mapped(op->attributes, &host::Attribute::name)},
      {"scripts",
       {{"__input__", scripts_with(real_path(request.project), {"__input__", "customize_inputs", " input = "})},
        {"__golden__", scripts_with(real_path(request.project), {"__golden__", "__spec__"})}}}};
  const Json reply = BELAY_TRY(ask(false));
  if (reply.contains("not_run")) return reply["not_run"].get<std::string>();

  for (const char* side : {"inputs", "outputs"}) {
    for (const Json& tensor : reply[side]) {
      const std::string dtype = tensor["dtype"];
      if (!parse_data_type(dtype)) return fmt::format("Belay has no tensors of {}", dtype);
    }
  }
  request.operators = {op->type};
  for (const auto& attribute : reply["attributes"].items())
    request.attributes.push_back({attribute.key(), attribute.value()});
  for (const Json& input : reply["inputs"]) {
    Array& values = arrays_.at(request.inputs.size());
    TensorSpec& spec = request.inputs.emplace_back(BELAY_TRY(spec_of(input, request.formats)));
    if (values.type.dtype != spec.type.dtype) values = widened({values.type, values.bytes}, spec.type.dtype);
    spec.bytes = values.bytes;
  }
  for (const Json& output : reply["outputs"]) {
    const TensorSpec& spec = request.outputs.emplace_back(BELAY_TRY(spec_of(output, request.formats)));
    add_tolerance(output, spec.type.dtype, project::lies_in_other_arch(filed_.file, soc_), request);
    if (output["in_place"].is_number_unsigned() && output["in_place"] < op->general.inputs.size())
      request.in_place[spec.name] = op->general.inputs[output["in_place"]].name;
  }
  return std::string();
}

Result<std::string> KitCase::take_expected_outputs() {
  size_t next = arrays_.size();
  const Json reply = BELAY_TRY(ask(true));
  if (reply.contains("not_run")) return reply["not_run"].get<std::string>();
  for (const Json& output : reply["outputs"]) {
    const Array& values = arrays_.at(next++);
    request.expectations.push_back({.name = output["name"], .values = ArrayView{values.type, values.bytes}});
    // The kit goes by the golden function, and the shapes in some files are stale.
    if (std::ranges::count(request.outputs, output["name"].get<std::string>(), &TensorSpec::name) != 1) continue;
    TensorSpec& spec = *std::ranges::find(request.outputs, output["name"].get<std::string>(), &TensorSpec::name);
    if (spec.type.shape != values.type.shape) spec = {spec.name, {spec.type.dtype, values.type.shape}};
  }
  // The function gives nothing for an output that this mode leaves unused.
  for (const TensorSpec& spec : request.expectations.empty() ? std::vector<TensorSpec>() : request.outputs) {
    if (std::ranges::count(request.expectations, spec.name, &Expected::name) == 0)
      add_once(request.partial_outputs, spec.name);
  }
  return std::string();
}

}  // namespace belay::cases
