#include "report/profile_comparison.h"

#include <map>

#include "timing/profile.h"

namespace belay::report {
namespace {

constexpr size_t kCallsShown = 6;
constexpr double kLeastShownShare = 0.005;  // of the total time

using Times = std::map<std::string, std::array<double, 2>>;

// An edit moves lines, so calls are matched by their names.
void add_times(const Json& estimate, size_t side, Times& pipes, Times& calls) {
  const double running_us = estimate.at("total_us").get<double>() - estimate.at("launch_us").get<double>();
  for (const auto& core : estimate.at("pipes").items()) {
    for (const auto& pipe : core.value().items()) {
      const std::string kind = core.key().substr(0, core.key().find('_'));
      pipes[fmt::format("{} of a {} core", pipe.key(), kind)][side] = running_us * pipe.value().get<double>();
    }
  }
  for (const Json& line : estimate.at("lines")) {
    const std::string name =
        fmt::format("{} on {}", line.at("api").get<std::string>(), line.at("pipe").get<std::string>());
    calls[name][side] += line.at("busy_us").get<double>();
  }
}

// The largest change first.
Json changes_json(const Times& times) {
  std::vector<std::pair<std::string, std::array<double, 2>>> rows(times.begin(), times.end());
  std::ranges::stable_sort(rows, std::greater(),
                           [](const auto& row) { return std::fabs(row.second[1] - row.second[0]); });
  Json list = Json::array();
  for (const auto& [name, us] : rows) list.push_back({{"name", name}, {"before_us", us[0]}, {"after_us", us[1]}});
  return list;
}

std::string row_text(std::string_view name, double before_us, double after_us) {
  return fmt::format("  {:32} {:>10} {:>10} {:>6}\n", name, timing::time_text(before_us), timing::time_text(after_us),
                     before_us == 0 ? "new" : fmt::format("{:+.0f}%", 100 * (after_us / before_us - 1)));
}

}  // namespace

Result<Json> compare_profiles(const Json& before, const Json& after) try {
  Times pipes;
  Times calls;
  Json comparison;
  for (const size_t side : {0, 1}) {
    const Json& report = side == 0 ? before : after;
    const char* name = side == 0 ? "before" : "after";
    if (!report.contains("estimate"))
      return error("the {} version has no estimate: it is no profile, or its kernel did not reach its end",
                   side == 0 ? "other" : "new");
    const Json& estimate = report["estimate"];
    add_times(estimate, side, pipes, calls);
    comparison[name] = {{"status", report.at("status").get<std::string>()},
                        {"soc", report.at("soc").get<std::string>()},
                        {"total_us", estimate.at("total_us").get<double>()},
                        {"bottleneck", estimate.at("bottleneck").get<std::string>()},
                        {"outputs", Json::array()}};
    for (const Json& output : report.at("outputs"))
      comparison[name]["outputs"].push_back({output.at("dtype"), output.at("shape")});
  }
  comparison.update({{"pipes", changes_json(pipes)}, {"calls", changes_json(calls)}});
  return comparison;
} catch (const Json::exception& failure) {
  return error("the other version is not a report of `belay profile`: {}", failure.what());
}

std::string comparison_text(const Json& comparison) {
  const Json& before = comparison["before"];
  const Json& after = comparison["after"];
  std::string text = fmt::format("{:34} {:>10} {:>10}\n", "estimates, against the other version", "before", "after");
  text += row_text("total", before["total_us"], after["total_us"]);
  text += fmt::format("  {:32} {:>10} {:>10}\n", "limited by", before["bottleneck"].get<std::string>(),
                      after["bottleneck"].get<std::string>());
  for (const Json& pipe : comparison["pipes"])
    text += row_text(pipe["name"].get<std::string>(), pipe["before_us"], pipe["after_us"]);
  for (size_t shown = 0; const Json& call : comparison["calls"]) {
    const double change_us = call["after_us"].get<double>() - call["before_us"].get<double>();
    if (shown++ < kCallsShown && std::fabs(change_us) >= kLeastShownShare * before["total_us"].get<double>())
      text += row_text(call["name"].get<std::string>(), call["before_us"], call["after_us"]);
  }
  if (before["status"] != "passed") text += "the other version does not pass\n";
  if (before["soc"] != after["soc"])
    text += fmt::format("the other version ran on {}\n", before["soc"].get<std::string>());
  if (before["outputs"] != after["outputs"] && !before["outputs"].empty() && !after["outputs"].empty())
    text += "the other version has outputs of other dtypes or shapes\n";
  return text;
}

}  // namespace belay::report
