// Finds the rates under which the traces take their published times.
//
// The errors are those of logarithms, and their cost flattens as they grow, because sources disagree threefold on some
// short kernels. There is a pull towards the starting values. A replay is costly, so slopes are measured once, at the
// start, and corrected from each step taken.
#pragma once

#include <cmath>
#include <numeric>

#include "support/published/samples.h"

namespace belay::test {

#define BELAY_RATE(name) std::pair(#name, &cost::Rates::name)
constexpr std::array kFitted{BELAY_RATE(issue_cycles),
                             BELAY_RATE(scalar_access_cycles),
                             BELAY_RATE(scalar_miss_cycles),
                             BELAY_RATE(code_block_cycles),
                             BELAY_RATE(mixed_start_cycles),
                             BELAY_RATE(message_cycles),
                             BELAY_RATE(matmul_setup_cycles),
                             BELAY_RATE(mdl_scalar_cycles),
                             BELAY_RATE(norm_scalar_cycles),
                             BELAY_RATE(copy_scalar_cycles),
                             BELAY_RATE(constant_tiling_share),
                             BELAY_RATE(vector_repeat_cycles),
                             BELAY_RATE(mmad_cycles),
                             BELAY_RATE(l0_load_cycles),
                             BELAY_RATE(l1_load_cycles),
                             BELAY_RATE(l1_latency_cycles),
                             BELAY_RATE(l1_row_cycles),
                             BELAY_RATE(l1_bytes_per_cycle),
                             BELAY_RATE(l1_misaligned_cycles),
                             BELAY_RATE(ub_copy_cycles),
                             BELAY_RATE(ub_latency_cycles),
                             BELAY_RATE(store_latency_cycles),
                             BELAY_RATE(ub_row_cycles),
                             BELAY_RATE(ub_bytes_per_cycle),
                             BELAY_RATE(ub_misaligned_cycles),
                             BELAY_RATE(write_out_cycles),
                             BELAY_RATE(write_out_bytes_per_cycle),
                             BELAY_RATE(misaligned_write_factor),
                             BELAY_RATE(crowding_penalty),
                             BELAY_RATE(hbm_share),
                             BELAY_RATE(l2_miss_bytes_per_cycle),
                             BELAY_RATE(hbm_turn_bytes),
                             BELAY_RATE(write_back_factor),
                             BELAY_RATE(sustained_write_factor)};
#undef BELAY_RATE

class Fit {
 public:
  Fit(const std::vector<Sample>& samples, const cost::Rates& start) : samples_(samples), start_(start) {
    for (size_t sample = 0; sample < samples.size(); ++sample) {
      residuals_.push_back({sample, kWhole, 1});
      for (size_t pipe = 0; pipe < isa::kPipes.size(); ++pipe) {
        if (samples[sample].pipe_us[pipe] > kLeastPipeShare * samples[sample].us)
          residuals_.push_back({sample, pipe, kPipeWeight});
      }
    }
    measure(residuals_, {});
    for (size_t rate = 0; rate < kFitted.size(); ++rate) {
      Logs logs{};
      logs[rate] = kProbe;
      std::vector<Residual> moved = residuals_;
      measure(moved, logs);
      for (size_t i = 0; i < moved.size(); ++i)
        residuals_[i].slopes[rate] = (moved[i].error - residuals_[i].error) / kProbe;
    }
  }

  cost::Rates without(const std::string& series) const {
    std::vector<Residual> best = residuals_;
    std::erase_if(best, [&](const Residual& residual) { return samples_[residual.sample].series == series; });
    Logs at{};
    double damping = kPull;
    for (int round = 0; round < kRounds; ++round) {
      const Logs step = best_step(best, at, damping);
      Logs next{};
      std::ranges::transform(at, step, next.begin(), std::plus{});
      std::vector<Residual> tried = best;
      measure(tried, next);
      const double length = dot(step, step) + 1e-12;
      for (size_t i = 0; i < best.size(); ++i) {
        const double surprise = tried[i].error - best[i].error - dot(best[i].slopes, step);
        // A rate that a time has not depended on is left out of the correction.
        const double moved =
            std::inner_product(step.begin(), step.end(), best[i].slopes.begin(), 1e-3 * length, std::plus{},
                               [](double change, double slope) { return std::abs(slope) * change * change; });
        for (size_t rate = 0; rate < step.size(); ++rate)
          tried[i].slopes[rate] = best[i].slopes[rate] +=
              surprise * std::abs(best[i].slopes[rate]) * step[rate] / moved;
      }
      if (loss(tried, next) >= loss(best, at)) {
        damping *= 4;
        continue;
      }
      best = std::move(tried);
      at = next;
    }
    return rates_at(at);
  }

 private:
  // Of each rate over its starting value.
  using Logs = std::array<double, kFitted.size()>;

  static constexpr size_t kWhole = isa::kPipes.size();
  static constexpr double kPipeWeight = 0.2;
  static constexpr double kLeastPipeShare = 0.01;
  static constexpr double kPull = 0.15;
  static constexpr double kProbe = 0.15;
  static constexpr double kNoise = 0.02;  // errors below this count as squares
  static constexpr double kGross = 0.15;  // and above this they count for less and less
  static constexpr int kRounds = 5;

  struct Residual {
    size_t sample;
    size_t pipe;
    double weight;
    double error = 0;
    Logs slopes{};
  };

  static double dot(const Logs& a, const Logs& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

  static double loss(const std::vector<Residual>& residuals, const Logs& logs) {
    double sum = kPull * dot(logs, logs);
    for (const Residual& residual : residuals)
      sum += residual.weight * kGross * std::log1p(std::hypot(residual.error, kNoise) / kGross);
    return sum;
  }

  // Of the linear model, by reweighted least squares, one rate at a time.
  static Logs best_step(std::vector<Residual> linear, const Logs& at, double damping) {
    Logs step{};
    for (int sweep = 0; sweep < 300; ++sweep) {
      for (size_t rate = 0; rate < step.size(); ++rate) {
        double gradient = 2 * kPull * (at[rate] + step[rate]) + 2 * damping * step[rate];
        double curvature = 2 * (kPull + damping);
        for (const Residual& residual : linear) {
          const double size = std::hypot(residual.error, kNoise);
          const double weight = residual.weight / (size * (1 + size / kGross)) * residual.slopes[rate];
          gradient += weight * residual.error;
          curvature += weight * residual.slopes[rate];
        }
        step[rate] -= gradient / curvature;
        for (Residual& residual : linear) residual.error -= residual.slopes[rate] * gradient / curvature;
      }
    }
    return step;
  }

  cost::Rates rates_at(const Logs& logs) const {
    cost::Rates rates = start_;
    for (size_t rate = 0; rate < logs.size(); ++rate) rates.*kFitted[rate].second *= std::exp(logs[rate]);
    return rates;
  }

  void measure(std::vector<Residual>& residuals, const Logs& logs) const {
    const cost::Rates rates = rates_at(logs);
    Prediction prediction;
    for (Residual& residual : residuals) {
      const Sample& sample = samples_[residual.sample];
      if (residual.pipe == kWhole) prediction = predict(sample, rates);
      residual.error =
          std::log(residual.pipe == kWhole ? prediction.us / sample.us
                                           : prediction.pipe_us[residual.pipe] / sample.pipe_us[residual.pipe]);
    }
  }

  const std::vector<Sample>& samples_;
  cost::Rates start_;
  std::vector<Residual> residuals_;
};

}  // namespace belay::test
