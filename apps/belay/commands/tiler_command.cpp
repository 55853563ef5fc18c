// `belay tile matmul` and its like: their options, and their report.
#include "base/text.h"
#include "commands/commands.h"
#include "report/drawings.h"
#include "report/json.h"
#include "tiler_front/tiler_report.h"
#include "tiler_front/tiler_table.h"

namespace belay::app {
namespace {

using report::Json, tiler_front::TableRow, tiler_front::Tiler, tiler_front::TilerReport, tiler_front::TilerRequest;

struct TilerCommand {
  TilerCommand(CLI::App& app, const Tiler& chosen) : tiler(chosen) {
    app.add_option("--soc", soc, "Default: Ascend910B1")->type_name("NAME");
    for (const auto& [name, type, help] : tiler.options) {
      const std::string spelling = name.size() == 1 ? fmt::format("-{0},--{0}", name) : "--" + name;
      options[name] = (type.empty() ? app.add_flag(spelling) : app.add_option(spelling)->type_name(type)->expected(1))
                          ->description(help);
    }
    add_repeatable(app, "--set", pins, "FIELD=VALUE", "Pin a field; the search fills in the rest");
    auto* table = app.add_option("--csv", table_path,
                                 "One problem a row, under columns named after these options; prints a CSV of tilings")
                      ->type_name("FILE");
    app.add_option("--html", html_file, "Draw the tiling, as one page")->type_name("FILE")->excludes(table);
    app.add_flag("--json", wants_json, "Print one JSON object, and nothing else, on standard output");
  }

  Result<int> execute(const std::string& /*command_line*/) const {
    TilerRequest request = BELAY_TRY(request_for(tiler, soc, pins));
    for (const auto& [name, option] : options) {
      if (option->count() != 0) request.values[name] = option->results().back();
    }
    if (!table_path.empty()) return execute_table(request);
    const TilerReport report = BELAY_TRY(tiler.solve(request));
    if (!html_file.empty()) BELAY_TRY(draw(to_json(tiler, request.chip, report)));
    fmt::print("{}",
               wants_json ? report::dump(to_json(tiler, request.chip, report)) : to_text(tiler, request.chip, report));
    return report.refusal.empty() ? kExitPassed : kExitFailed;
  }

  Status draw(Json data) const {
    BELAY_TRY(cases::check_destinations({{html_file, "--html"}}, {}));
    data["tiler"] = tiler.name;
    return deliver(html_file, BELAY_TRY(report::html_page({"tiler.js"}, data)));
  }

  Result<int> execute_table(const TilerRequest& defaults) const {
    const auto table = BELAY_TRY(solve_table(tiler, table_path, defaults));
    if (!table.unread_columns.empty())
      fmt::print(stderr, "belay: these columns name no option, and play no part: {}\n",
                 list_or_none(table.unread_columns));
    const bool is_solved =
        std::ranges::all_of(table.rows, [](const TableRow& row) { return row.report.refusal.empty(); });
    if (wants_json) {
      Json json{{"format", report::kFormatVersion},
                {"status", is_solved ? "passed" : "failed"},
                {"findings", Json::array()},
                {"rows", Json::array()}};
      for (const TableRow& row : table.rows) {
        json["rows"].push_back(to_json(tiler, row.chip, row.report));
        for (const Json& finding : json["rows"].back()["findings"]) json["findings"].push_back(finding);
      }
      fmt::print("{}", report::dump(json));
    } else {
      fmt::print("{}", to_csv(tiler, table));
    }
    return is_solved ? kExitPassed : kExitFailed;
  }

  const Tiler& tiler;
  std::map<std::string, const CLI::Option*> options;
  std::string soc = "ascend910b";
  std::string table_path;
  std::string html_file;
  std::vector<std::string> pins;
  bool wants_json = false;
};

}  // namespace

Action add_tiler(CLI::App& command, const Tiler& tiler) { return action_of<TilerCommand>(command, tiler); }

}  // namespace belay::app
