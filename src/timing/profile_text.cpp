#include <fmt/format.h>

#include <cmath>
#include <span>

#include "timing/profile.h"

namespace belay::timing {
namespace {

constexpr size_t kLinesShown = 6;
constexpr size_t kBarWidth = 20;

std::string place_of(const std::string& file, int line) {
  return file.empty() ? "" : fmt::format("{}:{}: ", file, line);
}

void add_pipes(std::string& text, const CoreTime& core, double running_us) {
  text += fmt::format("  busy on {}, the slowest:\n", core.name);
  for (size_t pipe = 0; pipe < kPipeNames.size(); ++pipe) {
    if (core.busy_us[pipe] == 0) continue;
    const double share = std::min(1.0, core.busy_us[pipe] / running_us);
    text += fmt::format("    {:8}{:{}} {:3.0f}% {:>10}\n", kPipeNames[pipe],
                        std::string(std::lround(share * kBarWidth), '#'), kBarWidth, 100 * share,
                        time_text(core.busy_us[pipe]));
  }
}

std::string describe_bottleneck(const Profile& profile) {
  if (profile.bottleneck == "launch") return "the launch, which takes longer than the kernel";
  if (profile.bottleneck == "hbm") return "HBM's bandwidth, which all cores share";
  if (profile.bottleneck != "waiting") return "pipe " + profile.bottleneck;
  if (profile.stalls.empty()) return "waiting for the cores to start, and for their first loads and last stores";
  std::string text = "waiting; no pipe is kept busy, because";
  for (const Stall& stall : profile.stalls)
    text += fmt::format("\n    {:>10}  {}{}", time_text(stall.us), place_of(stall.file, stall.line), describe(stall));
  return text;
}

}  // namespace

std::string time_text(double us) { return fmt::format("{:.{}f} us", us, us < 10 ? 2 : us < 1000 ? 1 : 0); }

std::string describe(const Stall& stall) {
  return fmt::format("pipe {} waits in {} for {}", stall.pipe, stall.api,
                     stall.awaited == "all"     ? "all the other pipes"
                     : stall.awaited == "cores" ? "other cores"
                                                : "pipe " + stall.awaited);
}

std::string to_text(const Profile& profile) {
  const double running_us = profile.total_us - profile.launch_us;
  std::string text = fmt::format("estimate: {} on the chip, likely {} to {}; modelled, not measured\n",
                                 time_text(profile.total_us), time_text(profile.low_us), time_text(profile.high_us));
  if (!profile.caveat.empty()) text += fmt::format("  uncalibrated: {}\n", profile.caveat);
  text += fmt::format("  bottleneck: {}\n", describe_bottleneck(profile));
  text += fmt::format("  launch {}; {} block{} where {} run at once; balance {:.0f}%\n", time_text(profile.launch_us),
                      profile.blocks, profile.blocks == 1 ? "" : "s", profile.resident_blocks, 100 * profile.balance);
  text += fmt::format("  {:.3f} MB moved, {:.3f} MB of it through HBM, which is {:.0f}% busy\n",
                      profile.global_bytes / 1e6, profile.hbm_bytes / 1e6, 100 * profile.hbm_busy_us / running_us);
  if (profile.bank_conflict_us > 0)
    text += fmt::format("  bank conflicts cost each core {}\n", time_text(profile.bank_conflict_us));
  for (const bool is_cube : {true, false}) {
    if (const CoreTime* core = profile.slowest_of(is_cube)) add_pipes(text, *core, running_us);
  }
  if (!profile.lines.empty()) text += "  costliest lines, on an average core:\n";
  for (const LineTime& line : std::span(profile.lines).first(std::min(kLinesShown, profile.lines.size())))
    text += fmt::format("    {:>10}  {:8}{}{}\n", time_text(line.busy_us), line.pipe, place_of(line.file, line.line),
                        line.api);
  for (const Advice& advice : profile.advice) {
    text +=
        fmt::format("{}advice: {}; about {}, {:.0f}% less [{}]\n", place_of(advice.file, advice.line), advice.message,
                    time_text(advice.total_us), 100 * (1 - advice.total_us / profile.total_us), advice.kind);
  }
  return text;
}

}  // namespace belay::timing
