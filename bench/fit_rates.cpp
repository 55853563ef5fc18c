// Fits the rates to published times, and says how well the timing reader predicts a series that it has not seen.
// Arguments: the folder of measurements, a file for the plot, and maybe a folder of traces of generated kernels.
#include <fmt/format.h>

#include <future>

#include "fit.h"
#include "process/wire.h"
#include "timing/profile.h"

namespace belay::test {
namespace {

const std::string kGenerated = "generated ";

struct Outcome {
  const Sample* sample;
  double unseen_us;
  cost::KernelClass kind;

  bool is_generated() const { return sample->series.starts_with(kGenerated); }
};

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values[std::lround(share * static_cast<double>(values.size() - 1))];
}

cost::ErrorBand band_of(const std::vector<Outcome>& outcomes, auto counts) {
  std::vector<double> factors;
  for (const Outcome& outcome : outcomes) {
    if (counts(outcome)) factors.push_back(outcome.sample->us / outcome.unseen_us);
  }
  return factors.empty() ? cost::kUncalibratedBand : cost::ErrorBand{quantile(factors, 0.1), quantile(factors, 0.9)};
}

void print_errors(const char* title, const std::vector<Outcome>& outcomes, auto counts) {
  std::vector<double> errors;
  int in_band_in_use = 0;
  int in_others_band = 0;
  for (const Outcome& outcome : outcomes) {
    if (!counts(outcome)) continue;
    errors.push_back(100 * std::abs(outcome.unseen_us / outcome.sample->us - 1));
    const auto holds = [factor = outcome.sample->us / outcome.unseen_us](cost::ErrorBand band) {
      return factor >= band.low && factor <= band.high ? 1 : 0;
    };
    in_band_in_use += holds(cost::error_band(outcome.sample->trace.layout.soc->arch(), outcome.kind));
    in_others_band += holds(band_of(outcomes, [&](const Outcome& other) {
      return other.kind == outcome.kind && other.sample->series != outcome.sample->series;
    }));
  }
  if (errors.empty()) return;
  const cost::ErrorBand band = band_of(outcomes, counts);
  fmt::print(
      "  {:10}{:4} times: median error {:.1f}%, worst {:.0f}%; four in five are {:.2f} to {:.2f} of the estimate; "
      "{} are in the band in use, and {} in that of the other series\n",
      title, errors.size(), quantile(errors, 0.5), quantile(errors, 1), band.low, band.high, in_band_in_use,
      in_others_band);
}

// Among the variants of one kernel. A tie is wrong.
void print_order(const std::vector<Outcome>& outcomes) {
  int pairs = 0;
  std::vector<std::string> wrong;
  for (const Outcome& quick : outcomes) {
    for (const Outcome& slow : outcomes) {
      if (quick.is_generated() || quick.sample->series != slow.sample->series ||
          slow.sample->us <= 1.05 * quick.sample->us)
        continue;
      ++pairs;
      if (slow.unseen_us <= quick.unseen_us)
        wrong.push_back(fmt::format("{} {}<{}", quick.sample->series, quick.sample->name, slow.sample->name));
    }
  }
  fmt::print("  {} of {} pairs over 5% apart are in order; not: {}\n", pairs - std::ssize(wrong), pairs,
             list_or_none(wrong));
}

// On two threads.
std::map<std::string, cost::Rates> fit_without_each(const Fit& fit, const std::vector<Sample>& samples) {
  std::map<std::string, cost::Rates> unseen;
  for (const Sample& sample : samples) unseen[sample.series];
  const auto fit_every_other = [&](bool takes_next) {
    for (auto& [series, rates] : unseen) {
      if (std::exchange(takes_next, !takes_next)) rates = fit.without(series);
    }
  };
  std::future<void> others = std::async(std::launch::async, fit_every_other, false);
  fit_every_other(true);
  others.get();
  return unseen;
}

std::vector<Outcome> report(const char* family, const std::vector<Sample>& samples, const cost::Rates& start) {
  const Fit fit(samples, start);
  const cost::Rates fitted = fit.without("");
  const cost::Rates& in_use = cost::rates_of(samples[0].trace.layout.soc->arch());
  fmt::print("{}\n", family);
  for (const auto& [name, rate] : kFitted)
    fmt::print("  .{} = {:.3g},  // in use: {:.3g}\n", name, fitted.*rate, in_use.*rate);

  const std::map<std::string, cost::Rates> unseen = fit_without_each(fit, samples);
  std::vector<Outcome> outcomes;
  fmt::print("  {:64}{:>13}{:>13}{:>13}\n", "us", "published", "in use", "left out");
  for (const Sample& sample : samples) {
    const cost::Rates& rates = unseen.at(sample.series);
    const double us = predict(sample, rates).us;
    outcomes.push_back({&sample, us, class_of(sample.trace, simulate(sample.trace, rates), us)});
    fmt::print("  {:64.64}{:13.1f}{:13.1f}{:13.1f}\n", sample.series + " " + sample.name, sample.us,
               predict(sample, in_use).us, outcomes.back().unseen_us);
  }
  fmt::print("  With each of {} series left out in turn:\n", unseen.size());
  print_errors("all", outcomes, [](const Outcome& /*outcome*/) { return true; });
  print_errors("generated", outcomes, [](const Outcome& outcome) { return outcome.is_generated(); });
  for (const auto& [title, kind] : {std::pair("short", cost::KernelClass::kShort),
                                    {"long", cost::KernelClass::kLong},
                                    {"scalar", cost::KernelClass::kScalar}})
    print_errors(title, outcomes, [kind = kind](const Outcome& outcome) { return outcome.kind == kind; });
  print_order(outcomes);
  return outcomes;
}

std::string plot(const std::vector<Outcome>& of_910b, const std::vector<Outcome>& of_950) {
  constexpr double kDecade = 47;
  const auto x = [](double us) { return 60 + kDecade * std::log10(us); };
  const auto y = [](double us) { return 410 - kDecade * std::log10(us); };
  std::string svg =
      R"svg(<svg xmlns="http://www.w3.org/2000/svg" width="470" height="455" font-family="sans-serif" font-size="12">
<rect width="470" height="455" fill="white"/><text x="255" y="447" text-anchor="middle">published time</text>
<text transform="translate(13 215) rotate(-90)" text-anchor="middle">estimate, with its series left out of the fit</text>
<text x="80" y="36" fill="#1765c1">&#9679; A2 and A3</text><text x="80" y="54" fill="#d9730d">&#9679; 950</text>
<text x="80" y="72" fill="#666">the band is 20% either way</text>
)svg";
  double us = 1;
  for (const char* label : {"1 &#181;s", "10", "100", "1 ms", "10", "100", "1 s", "10", "100"}) {
    svg += fmt::format(
        R"(<path d="M{0} 20V410M60 {1}H450" stroke="#eee"/><text x="{0}" y="426" text-anchor="middle">{2}</text>)"
        R"(<text x="54" y="{1}" dy="4" text-anchor="end">{2}</text>)"
        "\n",
        x(us), y(us), label);
    us *= 10;
  }
  svg += fmt::format(R"(<path d="M{} {:.1f}L{:.1f} {:.1f}V{:.1f}L{} {:.1f}Z" fill="#0002"/>)"
                     "\n",
                     x(1), y(0.8), x(1.5e8), y(1.2e8), y(1.8e8), x(1), y(1.2));
  for (const auto& [outcomes, colour] : {std::pair(&of_950, "#d9730d"), std::pair(&of_910b, "#1765c1")}) {
    for (const auto& [sample, unseen_us, kind] : *outcomes)
      svg += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3" fill="{}b0"/>)"
                         "\n",
                         x(sample->us), y(unseen_us), colour);
  }
  return svg + "</svg>\n";
}

// `traces` has KERNEL.trace, from `belay profile --save-for-fit`, for each row of its kernels.csv. That gives the
// kernel's kind, and how many times longer the real case is than the traced one.
void add_generated(std::vector<Sample>& samples, const fs::path& times_file, const fs::path& traces) {
  std::map<std::string, double> times_us;
  for (const Row& row : read_table(times_file)) times_us[row.at("kernel")] = 1000 * decimal(row, "mean_ms");
  for (const Row& row : read_table(traces / "kernels.csv")) {
    const std::string& kernel = row.at("kernel");
    const Result<std::string> bytes = read_file(traces / (kernel + ".trace"));
    if (!bytes) throw std::runtime_error(bytes.failure().message);
    auto [soc, trace] = *process::decode<std::pair<std::string, timing::Trace>>(*bytes);
    trace.layout.soc = *arch::find_soc(soc);
    samples.push_back({.series = kGenerated + row.at("kind"),
                       .name = kernel,
                       .trace = std::move(trace),
                       .repetitions = decimal(row, "scale"),
                       .us = times_us.at(kernel)});
  }
}

void fit_both_families(const fs::path& folder, const fs::path& plot_file, const fs::path& traces) {
  std::vector<Sample> of_910b;
  std::vector<Sample> of_950;
  for (const auto& [file, sample_of] :
       {std::pair("matmul_times.csv", &matmul_sample), std::pair("kernel_times.csv", &kernel_sample)}) {
    const std::vector<Row> rows = read_table(folder / file);
    if (rows.empty()) throw std::runtime_error(fmt::format("{} has no {}", folder.string(), file));
    for (const Row& row : rows) {
      if (auto sample = sample_of(row))
        (row.at("chip").starts_with("950") ? of_950 : of_910b).push_back(std::move(*sample));
    }
  }
  if (!traces.empty()) add_generated(of_910b, folder / "generated_kernel_times.csv", traces);
  const std::vector<Outcome> first = report("A2 and A3", of_910b, cost::Rates{});
  const Status written = write_file(plot_file, {plot(first, report("950", of_950, cost::k950Start))});
  if (!written) throw std::runtime_error(written.failure().message);
}

}  // namespace
}  // namespace belay::test

int main(int argc, char** argv) try {
  if (argc != 3 && argc != 4) throw std::runtime_error("usage: fit_rates MEASUREMENTS-FOLDER PLOT.svg [TRACES-FOLDER]");
  belay::test::fit_both_families(argv[1], argv[2], argc == 4 ? argv[3] : "");
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 2;
}
