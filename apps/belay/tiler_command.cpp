#include "tiler_command.h"

#include "arch/soc.h"
#include "base/text.h"
#include "case_command.h"
#include "tiler_report.h"
#include "tiler_table.h"
#include "tiling/chip.h"

namespace belay::app {
namespace {

void print(const nlohmann::ordered_json& json) {
  fmt::print("{}\n", json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace));
}

}  // namespace

TilerCommand::TilerCommand(Tiler tiler, CLI::App& command) : tiler_(std::move(tiler)) {
  command.description(tiler_.help);
  command.add_option("--soc", soc_, "Default: Ascend910B1")->type_name("NAME");
  for (const auto& [name, type, help] : tiler_.options) {
    const std::string spelling = name.size() == 1 ? fmt::format("-{0},--{0}", name) : "--" + name;
    options_[name] =
        (type.empty() ? command.add_flag(spelling) : command.add_option(spelling)->type_name(type)->expected(1))
            ->description(help);
  }
  command.add_option("--set", pins_, "Pin a field; the search fills in the rest")
      ->type_name("FIELD=VALUE")
      ->allow_extra_args(false);
  command
      .add_option("--csv", table_path_,
                  "One problem a row, under columns named after these options; prints a CSV of tilings")
      ->type_name("FILE");
  command.add_flag("--json", json_, "Print one JSON object, and nothing else, on standard output");
}

Result<TilerRequest> TilerCommand::request() const {
  TilerRequest request{.chip = tiling::chip_of(*BELAY_TRY(arch::find_soc(soc_)))};
  for (const auto& [name, option] : options_) {
    if (option->count() != 0) request.values[name] = option->results().back();
  }
  for (const std::string& pin : pins_) {
    const auto sides = split(pin, '=');
    const auto value = sides.size() == 2 ? parse_number<int64_t>(sides[1]) : std::nullopt;
    if (!value) return error("--set: '{}' is not FIELD=INTEGER", pin);
    const auto index = find_name(tiler_.pinnable_fields, trim(sides[0]));
    if (!index)
      return error("--set: '{}' is not a field that the search chooses; choose from: {}", sides[0],
                   list_or_none(tiler_.pinnable_fields));
    const auto [place, is_new] = request.pins.emplace(tiler_.pinnable_fields[*index], *value);
    if (place->second != *value) return error("--set: {} is both {} and {}", place->first, place->second, *value);
  }
  return request;
}

int TilerCommand::execute() const {
  const auto asked = request();
  if (!asked) return refuse(asked.failure(), json_);
  if (!table_path_.empty()) return execute_table(*asked);
  const auto report = tiler_.solve(*asked);
  if (!report) return refuse(report.failure(), json_);
  json_ ? print(to_json(tiler_, asked->chip, *report)) : fmt::print("{}", to_text(tiler_, asked->chip, *report));
  return report->refusal.empty() ? kExitPassed : kExitFailed;
}

int TilerCommand::execute_table(const TilerRequest& defaults) const {
  const auto table = solve_table(tiler_, table_path_, defaults);
  if (!table) return refuse(table.failure(), json_);
  if (!table->unread_columns.empty())
    fmt::print(stderr, "belay: these columns name no option, and play no part: {}\n",
               list_or_none(table->unread_columns));
  const bool is_solved =
      std::ranges::all_of(table->rows, [](const TableRow& row) { return row.report.refusal.empty(); });
  if (json_) {
    using Json = nlohmann::ordered_json;
    Json json{{"format", 1},
              {"status", is_solved ? "passed" : "failed"},
              {"findings", Json::array()},
              {"rows", Json::array()}};
    for (const TableRow& row : table->rows) {
      json["rows"].push_back(to_json(tiler_, row.chip, row.report));
      for (const Json& finding : json["rows"].back()["findings"]) json["findings"].push_back(finding);
    }
    print(json);
  } else {
    fmt::print("{}", to_csv(tiler_, *table));
  }
  return is_solved ? kExitPassed : kExitFailed;
}

}  // namespace belay::app
