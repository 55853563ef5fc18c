#include "report/drawings.h"

#include "base/installation.h"
#include "findings/finding_text.h"

namespace belay::timing {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Site, api, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Track, core, pipe, begin_us, length_us, sites, is_cut_short, busy_percent)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BufferUse, memory, capacity_bytes, address, bytes, used_bytes, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Grid, rows, columns, grid_rows, grid_columns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Split, tensor, grid, writers, tiles)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Pictures, sites, tracks, buffers, splits, cores)
}  // namespace belay::timing

namespace belay::report {
namespace {

double round_to_nanosecond(double us) { return std::round(us * 1000) / 1000; }

Json naming(const char* what, size_t process, size_t thread, std::string_view name) {
  return {{"ph", "M"}, {"name", what}, {"pid", process}, {"tid", thread}, {"args", {{"name", name}}}};
}

void add_events(std::vector<std::string>& events, const OperatorReport& op, double start_us, size_t first_process) {
  for (size_t core = 0; core < op.profile->cores.size(); ++core)
    events.push_back(
        compact(naming("process_name", first_process + core, 0, op.type + ": " + op.profile->cores[core].name)));
  for (const timing::Track& track : op.pictures->tracks) {
    const size_t process = first_process + track.core;
    const size_t thread = process * 10 + track.pipe + 1;
    events.push_back(compact(naming("thread_name", process, thread, timing::kPipeNames[track.pipe])));
    const auto add = [&](std::string_view name, double begin_us, double end_us, const std::string& source) {
      // Both ends are rounded, so that neighbours never overlap.
      const double begin = round_to_nanosecond(start_us + begin_us);
      const double length = round_to_nanosecond(round_to_nanosecond(start_us + end_us) - begin);
      events.push_back(compact({{"ph", "X"},
                                {"name", name},
                                {"pid", process},
                                {"tid", thread},
                                {"ts", begin},
                                {"dur", length},
                                {"args", {{"source", source}}}}));
    };
    for (size_t i = 0; i < track.sites.size(); ++i) {
      const timing::Site& site = op.pictures->sites[track.sites[i]];
      add(site.api, track.begin_us[i], track.begin_us[i] + track.length_us[i],
          fmt::format("{}:{}", site.file, site.line));
    }
    if (track.is_cut_short) {
      add("(more, left out)", track.begin_us.back() + track.length_us.back(),
          op.profile->launch_us + op.profile->cores[track.core].end_us, "");
    }
  }
}

// The text of each line that the page points at.
void add_sources(Json& json, SourceLines& sources) {
  if (json.is_object() && json.contains("file") && json["file"].is_string() && json.value("line", Json()).is_number())
    json["source"] = sources.line(json["file"], json["line"]);
  if (!json.is_structured()) return;
  for (Json& inner : json) add_sources(inner, sources);
}

}  // namespace

std::string to_trace_events(const Report& report) {
  std::vector<std::string> events;
  double start_us = 0;
  size_t first_process = 1;
  for (const OperatorReport& op : report.operators) {
    if (!op.pictures) continue;
    add_events(events, op, start_us, first_process);
    start_us += op.profile->total_us;
    first_process += op.profile->cores.size();
  }
  return fmt::format(
      R"({{"displayTimeUnit":"ns","otherData":{{"note":"Belay's estimate, not a measurement"}},"traceEvents":[{}{}]}}{})",
      "\n", fmt::join(events, ",\n"), "\n");
}

Result<std::string> html_page(std::initializer_list<const char*> scripts, const Json& data) {
  const fs::path folder = installation_prefix() / "share/belay/report";
  std::string code;
  for (const char* script : scripts) code += BELAY_TRY(read_file(folder / script));
  // Inside a script element only '<' can end the text, and in JSON it occurs only within strings.
  std::string inert;
  for (const char c : compact(data)) c == '<' ? inert += "\\u003c" : inert += c;
  return fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>Belay</title>
<style>
{}</style>
<body>
<noscript>This report is drawn by a script.</noscript>
<script id="data" type="application/json">{}</script>
<script>
{}
{}</script>
</html>
)",
                     BELAY_TRY(read_file(folder / "style.css")), inert, BELAY_TRY(read_file(folder / "parts.js")),
                     code);
}

Result<std::string> to_html(const Report& report, const std::string& command) {
  Json data = json_of(report, command);
  if (!report.operators.empty() && report.operators.back().pictures) {
    timing::Pictures pictures = *report.operators.back().pictures;
    for (timing::Track& track : pictures.tracks) {
      for (auto* times : {&track.begin_us, &track.length_us})
        std::ranges::transform(*times, times->begin(), round_to_nanosecond);
    }
    data["pictures"] = Json::parse(nlohmann::json(pictures).dump(-1, ' ', false, Json::error_handler_t::replace));
    data["pipe_names"] = timing::kPipeNames;
  }
  for (const TensorReport& output : report.outputs) {
    if (const auto& map = output.comparison; map && map->mismatches != 0) {
      data["mismatch_maps"].push_back({{"tensor", output.name},
                                       {"grid", Json::parse(nlohmann::json(map->grid).dump())},
                                       {"wrong", map->wrong_by_cell}});
    }
  }
  SourceLines sources(report.project_root);
  add_sources(data, sources);
  return html_page({"mismatch.js", "profile.js"}, data);
}

}  // namespace belay::report
