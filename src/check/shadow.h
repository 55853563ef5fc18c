// One small value for each byte of a large buffer. A page is only as fine as the ranges that have cut it, so memory and
// time follow the number of distinct pieces.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "check/footprints.h"

namespace belay::check {

template <typename Cell>
class Shadow {
 public:
  bool empty() const { return pages_.empty(); }

  // Calls visit(bytes, cell) for each longest run of one value.
  template <typename Visitor>
  void scan(Range bytes, Visitor visit) const {
    if (bytes.empty()) return;
    uint64_t start = bytes.begin;
    Cell current = at(start);
    const auto meet = [&](uint64_t offset, const Cell& cell) {
      if (cell == current) return;
      visit(Range{std::exchange(start, offset), offset}, std::exchange(current, cell));
    };
    for (uint64_t index = bytes.begin / kPageBytes; index * kPageBytes < bytes.end; ++index) {
      const uint64_t base = index * kPageBytes;
      if (index >= pages_.size()) {
        meet(base, Cell{});
        break;
      }
      const Page& page = pages_[index];
      const Range part = bytes.within({base, base + kPageBytes});
      const Cell* cells = page.cells();
      for (uint64_t i = (part.begin - base) >> page.shift; i <= (part.end - 1 - base) >> page.shift; ++i)
        meet(base + (i << page.shift), cells[i]);
    }
    visit(Range{start, bytes.end}, current);
  }

  Cell at(uint64_t offset) const {
    if (offset / kPageBytes >= pages_.size()) return {};
    const Page& page = pages_[offset / kPageBytes];
    return page.cells()[offset % kPageBytes >> page.shift];
  }

  void assign(Range bytes, Cell cell) {
    for_each_part(bytes, [&](Cell* first, Cell* last) { std::fill(first, last, cell); });
  }

  // Replaces each cell by change(cell), which is asked once for a run.
  template <typename Change>
  void update(Range bytes, Change change) {
    std::optional<std::pair<Cell, Cell>> known;
    for_each_part(bytes, [&](Cell* first, Cell* last) {
      for (; first != last; ++first) {
        if (!known || known->first != *first) known.emplace(*first, change(*first));
        *first = known->second;
      }
    });
  }

  // Calls visit(cell) for every cell that is stored, and lets it change the cell.
  template <typename Visitor>
  void for_each_cell(Visitor visit) {
    for (Page& page : pages_) std::for_each_n(page.cells(), kPageBytes >> page.shift, visit);
  }

 private:
  static constexpr int kPageShift = 12;
  static constexpr uint64_t kPageBytes = uint64_t{1} << kPageShift;

  struct Page {
    Cell whole{};
    int shift = kPageShift;  // a cell stands for 2^shift bytes
    std::unique_ptr<Cell[]> parts;

    Cell* cells() { return parts ? parts.get() : &whole; }
    const Cell* cells() const { return parts ? parts.get() : &whole; }

    void refine(int finer) {
      auto finer_parts = std::make_unique_for_overwrite<Cell[]>(kPageBytes >> finer);
      const uint64_t ratio = uint64_t{1} << (shift - finer);
      for (uint64_t i = 0; i < kPageBytes >> shift; ++i) std::fill_n(&finer_parts[i * ratio], ratio, cells()[i]);
      parts = std::move(finer_parts);
      shift = finer;
    }
  };

  template <typename Visitor>
  void for_each_part(Range bytes, Visitor visit) {
    if (bytes.empty()) return;
    if (pages_.size() * kPageBytes < bytes.end) pages_.resize((bytes.end - 1) / kPageBytes + 1);
    for (uint64_t base = bytes.begin / kPageBytes * kPageBytes; base < bytes.end; base += kPageBytes) {
      Page& page = pages_[base / kPageBytes];
      const Range part = bytes.within({base, base + kPageBytes});
      const int needed = std::countr_zero(part.begin | part.end | kPageBytes);
      if (needed < page.shift) page.refine(needed);
      visit(page.cells() + ((part.begin - base) >> page.shift), page.cells() + ((part.end - base) >> page.shift));
    }
  }

  std::vector<Page> pages_;
};

}  // namespace belay::check
