#include "tiler_front/tiler_report.h"

#include <algorithm>

#include "findings/finding.h"
#include "report/json.h"

namespace belay::tiler_front {
namespace {

using report::Json;
using tiling::BufferBytes;
using tiling::Estimate;

constexpr std::pair<const char*, int64_t BufferBytes::*> kBuffers[] = {{"l1", &BufferBytes::l1},
                                                                       {"l0a", &BufferBytes::l0a},
                                                                       {"l0b", &BufferBytes::l0b},
                                                                       {"l0c", &BufferBytes::l0c},
                                                                       {"bias_table", &BufferBytes::bias_table},
                                                                       {"ub", &BufferBytes::ub}};

struct Stage {
  const char* name;
  const char* key;
  double Estimate::*us;
};

constexpr Stage kStages[] = {{"cube", "cube_us", &Estimate::cube_us},
                             {"l1-to-l0", "l1_to_l0_us", &Estimate::l1_to_l0_us},
                             {"memory-to-l1", "memory_to_l1_us", &Estimate::memory_to_l1_us},
                             {"write-out", "write_out_us", &Estimate::write_out_us},
                             {"scalar", "scalar_us", &Estimate::scalar_us},
                             {"start-up", "start_up_us", &Estimate::start_up_us}};

std::string why_it_lost(const RunnerUp& other, const Estimate& chosen) {
  if (other.estimate.total_us < chosen.total_us)
    return "it gains little, and its blocks are less even or ranked lower before L1 was planned";
  const auto extra_us = [&](const Stage& stage) { return other.estimate.*stage.us - chosen.*stage.us; };
  const Stage worst = std::ranges::max(kStages, {}, extra_us);
  if (extra_us(worst) < 0.005)
    return other.estimate.total_us > chosen.total_us ? "its stages overlap less" : "it is no quicker";
  return fmt::format("{} takes {:.2f} us more", worst.name, extra_us(worst));
}

Json to_json(const Estimate& estimate) {
  Json json{{"total_us", estimate.total_us}, {"bottleneck", estimate.bottleneck}};
  for (const Stage& stage : kStages) json[stage.key] = estimate.*stage.us;
  return json;
}

Json to_json(const NamedNumbers& numbers) {
  Json json = Json::object();
  for (const auto& [name, value] : numbers) json[name] = value;
  return json;
}

}  // namespace

std::string to_text(const Tiler& tiler, const tiling::Chip& chip, const TilerReport& report) {
  std::string text = fmt::format("{} on {}\n", tiler.name, chip.name);
  if (!report.refusal.empty())
    return text + fmt::format("error: {} [{}]\nFAILED\n", report.refusal, name_of(rule::kTilingRefused));

  constexpr size_t kFieldsPerLine = 3;
  text += tiler.struct_name + ":";
  for (size_t i = 0; i < report.fields.size(); ++i)
    text += fmt::format("{}  {:<16} {:>10}", i % kFieldsPerLine == 0 ? "\n" : "  ", report.fields[i].first,
                        report.fields[i].second);
  text += fmt::format("\nblocks: {}", report.block_dim);
  for (const auto& [axis, shares] : report.split) text += fmt::format(", {} along {}", shares, axis);
  text += "\nbuffers:\n";
  for (const auto& [name, bytes] : kBuffers) {
    if (report.used.*bytes == 0 || chip.capacity.*bytes == 0) continue;
    text += fmt::format("  {:<12} {:>8} of {:>8} bytes {:>4}%\n", name, report.used.*bytes, chip.capacity.*bytes,
                        100 * report.used.*bytes / chip.capacity.*bytes);
  }
  text += fmt::format("estimate, not measured on a chip: {:.1f} us; the bottleneck is {}\n", report.estimate.total_us,
                      report.estimate.bottleneck);
  for (const Stage& stage : kStages)
    text += fmt::format("  {:<12} {:>10.1f} us\n", stage.name, report.estimate.*stage.us);
  if (!report.runners_up.empty()) text += "runners-up:\n";
  for (const RunnerUp& other : report.runners_up)
    text += fmt::format("  {}: {:.1f} us; {}\n", other.description, other.estimate.total_us,
                        why_it_lost(other, report.estimate));
  return text;
}

Json to_json(const Tiler& tiler, const tiling::Chip& chip, const TilerReport& report) {
  Json json{{"format", report::kFormatVersion},
            {"status", report.refusal.empty() ? "passed" : "failed"},
            {"soc", chip.name},
            {"findings", Json::array()}};
  if (!report.refusal.empty()) {
    json["findings"].push_back({{"rule", rule::kTilingRefused},
                                {"severity", "error"},
                                {"file", ""},
                                {"line", 0},
                                {"message", report.refusal}});
    json["estimate"] = {{"total_us", nullptr}};
    return json;
  }
  json["tiling"] = {{"block_dim", report.block_dim}, {"struct", tiler.struct_name}, {"fields", to_json(report.fields)}};
  json["split"] = to_json(report.split);
  const auto& [names, whole, share, base, a_in_l1, b_in_l1] = report.picture;
  json["product"] = {{"names", names}, {"whole", whole},     {"share", share},
                     {"base", base},   {"a_in_l1", a_in_l1}, {"b_in_l1", b_in_l1}};
  for (const auto& [name, bytes] : kBuffers)
    json["buffers"][name] = {{"used_bytes", report.used.*bytes}, {"capacity_bytes", chip.capacity.*bytes}};
  json["estimate"] = to_json(report.estimate);
  json["runners_up"] = Json::array();
  for (const RunnerUp& other : report.runners_up)
    json["runners_up"].push_back({{"description", other.description},
                                  {"estimate", to_json(other.estimate)},
                                  {"lost_because", why_it_lost(other, report.estimate)}});
  return json;
}

}  // namespace belay::tiler_front
