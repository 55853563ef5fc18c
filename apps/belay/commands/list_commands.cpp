// `belay socs` and `belay explain`.
#include "commands/commands.h"
#include "report/rule_book.h"

namespace belay::app {
namespace {

int list_socs(bool as_json) {
  std::vector<std::string> rows;
  for (const arch::Soc& soc : arch::all_socs()) {
    const char* kernels = soc.has(arch::kTilingData) ? "run" : "refused";
    const auto row = [&](auto format) {
      return fmt::format(fmt::runtime(format), soc.name, soc.family.name, static_cast<int>(soc.arch()), soc.cube_cores,
                         soc.vector_cores(), soc.usable_ub_bytes(), soc.usable_l1_bytes(), kernels);
    };
    rows.push_back(
        as_json
            ? row(R"({{"name": "{}", "family": "{}", "arch": {}, "cube_cores": {}, "vector_cores": {}, "ub_bytes": {}, "l1_bytes": {}, "kernels": "{}"}})")
            : row("{:18} {:13} {:4} {:4} {:6} {:8} {:8}  {}"));
  }
  if (as_json) {
    fmt::print("{{\"format\": 1, \"status\": \"passed\", \"findings\": [], \"socs\": [\n  {}\n]}}\n",
               fmt::join(rows, ",\n  "));
  } else {
    fmt::print("SoC                family        arch cube vector UB bytes L1 bytes  kernels\n{}\n",
               fmt::join(rows, "\n"));
  }
  return kExitPassed;
}

Result<int> explain(const std::string& rule) {
  for (const std::string& id : rule.empty() ? report::rule_ids() : std::vector{rule}) {
    const report::RulePage page = BELAY_TRY(report::find_rule(id));
    fmt::print("{}", rule.empty() ? fmt::format("{:25}{}\n", page.id, page.summary) : to_text(page));
  }
  return kExitPassed;
}

}  // namespace

Action add_socs(CLI::App& command) {
  const CLI::Option* json = command.add_flag("--json")->description("Print one JSON object");
  return [json](const std::string&) { return list_socs(json->count() != 0); };
}

Action add_explain(CLI::App& command) {
  const auto rule = std::make_shared<std::string>();
  command.add_option("RULE", *rule, "Default: list the rules");
  return [rule](const std::string&) { return explain(*rule); };
}

}  // namespace belay::app
