#include "commands/tiler_command.h"

#include "base/text.h"
#include "case_options.h"
#include "report/drawings.h"
#include "report/json.h"
#include "terminal.h"
#include "tiler_front/tiler_report.h"
#include "tiler_front/tiler_table.h"

namespace belay::app {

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
  auto* table = command
                    .add_option("--csv", table_path_,
                                "One problem a row, under columns named after these options; prints a CSV of tilings")
                    ->type_name("FILE");
  command.add_option("--html", html_file_, "Draw the tiling, as one page")->type_name("FILE")->excludes(table);
  command.add_flag("--json", json_, "Print one JSON object, and nothing else, on standard output");
}

Result<TilerRequest> TilerCommand::request() const {
  TilerRequest request = BELAY_TRY(request_for(tiler_, soc_, pins_));
  for (const auto& [name, option] : options_) {
    if (option->count() != 0) request.values[name] = option->results().back();
  }
  return request;
}

Status TilerCommand::draw(const TilerRequest& request, const TilerReport& report) const {
  if (html_file_.empty()) return {};
  BELAY_TRY(cases::check_destinations({{html_file_, "--html"}}, {}));
  report::Json data = to_json(tiler_, request.chip, report);
  data["tiler"] = tiler_.name;
  return deliver(html_file_, BELAY_TRY(report::html_page("tiler.js", data)));
}

int TilerCommand::execute() const {
  const auto asked = request();
  if (!asked) return refuse(asked.failure(), json_);
  if (!table_path_.empty()) return execute_table(*asked);
  const auto report = tiler_.solve(*asked);
  if (!report) return refuse(report.failure(), json_);
  if (const Status drawn = draw(*asked, *report); !drawn) return refuse(drawn.failure(), json_);
  fmt::print("{}", json_ ? report::dump(to_json(tiler_, asked->chip, *report)) : to_text(tiler_, asked->chip, *report));
  return report->refusal.empty() ? kExitPassed : kExitFailed;
}

int TilerCommand::execute_table(const TilerRequest& defaults) const {
  const auto table = solve_table(tiler_, table_path_, defaults);
  if (!table) return refuse(table.failure(), json_);
  if (!table->unread_columns.empty())
    fmt::print(stderr, "belay: these columns name no option, and play no part: {}\n",
               list_or_none(table->unread_columns));
  const bool is_solved =
      std::ranges::all_of(table->rows, [](const tiler_front::TableRow& row) { return row.report.refusal.empty(); });
  if (json_) {
    using report::Json;
    Json json{{"format", report::kFormatVersion},
              {"status", is_solved ? "passed" : "failed"},
              {"findings", Json::array()},
              {"rows", Json::array()}};
    for (const tiler_front::TableRow& row : table->rows) {
      json["rows"].push_back(to_json(tiler_, row.chip, row.report));
      for (const Json& finding : json["rows"].back()["findings"]) json["findings"].push_back(finding);
    }
    fmt::print("{}", report::dump(json));
  } else {
    fmt::print("{}", to_csv(tiler_, *table));
  }
  return is_solved ? kExitPassed : kExitFailed;
}

}  // namespace belay::app
