#include "timing/pictures.h"

#include <cmath>
#include <map>

#include "base/arithmetic.h"
#include "base/text.h"
#include "isa/memory.h"
#include "timing/transfer_cursor.h"

namespace belay::timing {
namespace {

// Enough to see any pattern, and few enough for a browser.
constexpr size_t kSpansOfSlowestTrack = 4000;
constexpr size_t kSpansOfAllOthers = 40000;
constexpr size_t kBusySteps = 240;
constexpr uint64_t kGridSide = 128;

// Gives each operation's index among `sites`.
std::vector<uint32_t> add_sites(const Trace& trace, std::vector<Site>& sites) {
  std::map<std::tuple<std::string_view, std::string_view, int>, uint32_t> known;
  return mapped(trace.operations, [&](const Operation& operation) {
    const auto [found, is_new] =
        known.try_emplace({operation.api, operation.where.file, operation.where.line}, known.size());
    if (is_new) sites.push_back({operation.api, operation.where.file, operation.where.line});
    return found->second;
  });
}

std::vector<Track> tracks_of(const Trace& trace, const Profile& profile, const std::vector<uint32_t>& sites) {
  std::vector<Track> tracks(trace.places.size() * isa::kPipes.size());
  std::vector<std::vector<double>> busy_us(tracks.size());
  simulate(trace, cost::rates_of(trace.layout.soc->arch()), Change::kNone, [&](const Span& span) {
    const size_t index = span.place * isa::kPipes.size() + isa::index_of(span.pipe);
    const double begin_us = profile.launch_us + span.begin / trace.layout.soc->cube_mhz;
    const double end_us = profile.launch_us + span.end / trace.layout.soc->cube_mhz;
    const double step_us = profile.total_us / kBusySteps;
    busy_us[index].resize(kBusySteps);
    for (auto step = static_cast<size_t>(begin_us / step_us); step < kBusySteps; ++step) {
      const double from_us = static_cast<double>(step) * step_us;
      if (from_us >= end_us) break;
      busy_us[index][step] += std::min(end_us, from_us + step_us) - std::max(begin_us, from_us);
    }

    Track& track = tracks[index];
    const size_t per_block = trace.layout.cores_per_block();
    const bool is_slowest = span.place / per_block == profile.slowest_core / per_block;
    track.is_cut_short =
        track.sites.size() == (is_slowest ? kSpansOfSlowestTrack : kSpansOfAllOthers / 3 / trace.places.size());
    if (track.is_cut_short) return;
    track.begin_us.push_back(begin_us);
    track.length_us.push_back(end_us - begin_us);
    track.sites.push_back(sites[span.operation]);
  });
  for (size_t index = 0; index < tracks.size(); ++index) {
    tracks[index].core = index / isa::kPipes.size();
    tracks[index].pipe = index % isa::kPipes.size();
    tracks[index].busy_percent = mapped(busy_us[index], [&](double us) {
      return static_cast<uint8_t>(std::min(100.0, std::ceil(100 * us * kBusySteps / profile.total_us)));
    });
  }
  std::erase_if(tracks, [](const Track& track) { return track.sites.empty(); });
  return tracks;
}

// The address of each cell's middle element, in ascending order.
std::vector<uint64_t> sample(const Output& output, const Grid& grid) {
  const auto middle = [](uint64_t cell, uint64_t cells, uint64_t length) {
    return (2 * cell + 1) * length / (2 * cells);
  };
  std::vector<uint64_t> addresses;
  for (uint64_t cell = 0; cell < grid.grid_rows * grid.grid_columns; ++cell) {
    const uint64_t element = middle(cell / grid.grid_columns, grid.grid_rows, grid.rows) * grid.columns +
                             middle(cell % grid.grid_columns, grid.grid_columns, grid.columns);
    if (element < output.elements) addresses.push_back(output.address + element * output.element_bits / 8);
  }
  return addresses;
}

Split split_of(const Trace& trace, const Output& output) {
  Split split{output.name, Grid::of(output.elements, output.row_elements)};
  const std::vector<uint64_t> addresses = sample(output, split.grid);
  split.tiles.resize(addresses.size());
  split.writers.assign(addresses.size(), Split::kNobody);
  for (size_t place = 0; place < trace.places.size(); ++place) {
    const auto core = static_cast<int>(place);
    uint32_t tile = 0;
    for (TransferCursor cursor(trace, place); cursor.advance();) {
      const uint64_t offset_bits = 8 * (cursor.access().address - output.address);
      if (is_load(cursor.operation().action) || offset_bits >= output.elements * output.element_bits) continue;
      ++tile;
      const Rows& rows = cursor.operation().rows;
      auto cell = addresses.begin();
      for (uint64_t row = 0, begin = cursor.access().address; row < rows.count; ++row, begin += rows.pitch_bytes) {
        for (cell = std::lower_bound(cell, addresses.end(), begin);
             cell != addresses.end() && *cell < begin + rows.bytes; ++cell) {
          int& writer = split.writers[cell - addresses.begin()];
          writer = writer == Split::kNobody || writer == core ? core : Split::kSeveral;
          split.tiles[cell - addresses.begin()] = tile;
        }
      }
    }
  }
  return split;
}

}  // namespace

Grid Grid::of(uint64_t elements, uint64_t row_elements) {
  const uint64_t columns = row_elements != elements
                               ? row_elements
                               : std::max(divide_up(elements, kGridSide / 2), std::min(elements, kGridSide));
  const uint64_t rows = divide_up(elements, columns);
  return {rows, columns, std::min(rows, kGridSide), std::min(columns, kGridSide)};
}

Pictures pictures_of(const Trace& trace, const Profile& profile, std::span<const Output> outputs) {
  Pictures pictures{.cores = mapped(profile.cores, &CoreTime::name)};
  pictures.tracks = tracks_of(trace, profile, add_sites(trace, pictures.sites));
  for (const LocalBuffer& buffer : trace.buffers) {
    pictures.buffers.push_back({std::string(isa::name_of(buffer.space)),
                                isa::capacity_bytes(buffer.space, trace.layout.soc->core()), buffer.address,
                                buffer.bytes, buffer.used_bytes, buffer.where.file, buffer.where.line});
  }
  for (const Output& output : outputs) {
    if (output.elements != 0) pictures.splits.push_back(split_of(trace, output));
  }
  return pictures;
}

}  // namespace belay::timing
