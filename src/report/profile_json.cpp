#include "report/profile_json.h"

namespace belay::report {
namespace {

Json by_pipe(const timing::CoreTime& core, double scale) {
  Json json = Json::object();
  for (size_t pipe = 0; pipe < timing::kPipeNames.size(); ++pipe) {
    if (core.busy_us[pipe] > 0) json[std::string(timing::kPipeNames[pipe])] = scale * core.busy_us[pipe];
  }
  return json;
}

}  // namespace

Json estimate_json(const timing::Profile& profile) {
  const double running_us = profile.total_us - profile.launch_us;
  Json json{{"total_us", profile.total_us},
            {"low_us", profile.low_us},
            {"high_us", profile.high_us},
            {"calibrated", profile.caveat.empty()},
            {"caveat", profile.caveat},
            {"launch_us", profile.launch_us},
            {"bottleneck", profile.bottleneck},
            {"balance", profile.balance},
            {"global_bytes", profile.global_bytes},
            {"hbm_bytes", std::round(profile.hbm_bytes)},
            {"hbm_share", profile.hbm_busy_us / running_us},
            {"bank_conflict_us", profile.bank_conflict_us},
            {"pipes", Json::object()},
            {"lines", Json::array()},
            {"advice", Json::array()},
            {"slowest_core", profile.slowest_core}};
  for (const bool is_cube : {true, false}) {
    if (const timing::CoreTime* core = profile.slowest_of(is_cube))
      json["pipes"][is_cube ? "cube_core" : "vector_core"] = by_pipe(*core, 1 / running_us);
  }
  for (const auto& [file, line, api, pipe, busy_us, executions] : profile.lines) {
    json["lines"].push_back({{"file", file},
                             {"line", line},
                             {"api", api},
                             {"pipe", pipe},
                             {"busy_us", busy_us},
                             {"executions", executions}});
  }
  for (const auto& [kind, message, file, line, total_us] : profile.advice)
    json["advice"].push_back(
        {{"kind", kind}, {"message", message}, {"file", file}, {"line", line}, {"total_us", total_us}});
  for (const timing::CoreTime& core : profile.cores)
    json["cores"].push_back({{"name", core.name}, {"time_us", core.end_us}, {"busy_us", by_pipe(core, 1)}});
  return json;
}

}  // namespace belay::report
