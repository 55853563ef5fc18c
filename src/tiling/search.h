// What the searches of all tilers share: the ranking of candidates, and the way from a problem to an answer.
//
// A tiler supplies a Search, which is its view of one problem on one chip:
//
//   static optional<Reason> fault_of(problem, chip)   why no Search can be made
//   Search(problem, chip)
//   optional<Reason> obstacle()                       why the next two must not be called
//   Answer<Tiling> best()
//   void offer_others(chosen, Others<Tiling>&)        the other tilings that it met, scored by their cycles
//   Plan plan_of(tiling)
#pragma once

#include <array>
#include <cmath>
#include <optional>

#include "belay/tiling/chip.h"

namespace belay::tiling {

// The few items of lowest score, lowest first. Of equals, the earlier stays ahead.
template <typename T, size_t kCapacity>
class Shortlist {
 public:
  struct Entry {
    double score;
    T item;
  };

  bool would_take(double score) const { return size_ < kCapacity || score < entries_[kCapacity - 1].score; }

  // The highest score that would be taken and be within this factor of the best.
  double limit_within(double factor) const {
    return size_ < kCapacity ? best_score() * factor : std::min(best().score * factor, entries_[kCapacity - 1].score);
  }

  void offer(double score, const T& item) {
    if (would_take(score)) settle(size_ < kCapacity ? size_++ : kCapacity - 1, score, item);
  }

  // Of items that are alike, only the best stays.
  void offer(double score, const T& item, auto are_alike) {
    for (size_t place = 0; place + 1 < kCapacity && place < size_; ++place) {
      if (!are_alike(entries_[place].item, item)) continue;
      if (score < entries_[place].score) settle(place, score, item);
      return;
    }
    offer(score, item);
  }

  bool empty() const { return size_ == 0; }
  const Entry& best() const { return entries_[0]; }
  double best_score() const { return empty() ? INFINITY : best().score; }
  const Entry* begin() const { return entries_.data(); }
  const Entry* end() const { return entries_.data() + size_; }

 private:
  // The item takes `place`, or a better one.
  void settle(size_t place, double score, const T& item) {
    for (; place > 0 && score < entries_[place - 1].score; --place) entries_[place] = entries_[place - 1];
    entries_[place] = {score, item};
  }

  std::array<Entry, kCapacity> entries_;
  size_t size_ = 0;
};

template <typename Tiling>
using Others = Shortlist<Tiling, kMaxRunnersUp>;

template <typename Search, typename Plan = typename Search::Plan>
Answer<Plan> plan_by(const auto& problem, const Chip& chip) {
  if (const auto fault = Search::fault_of(problem, chip)) return *fault;
  const Search search(problem, chip);
  if (const auto& obstacle = search.obstacle()) return *obstacle;
  const auto best = search.best();
  if (!best) return best.reason();
  return search.plan_of(*best);
}

template <typename Search, typename Tiling, typename Plan = typename Search::Plan>
RunnersUp<Plan> runners_up_by(const Tiling& chosen, const auto& problem, const Chip& chip) {
  if (Search::fault_of(problem, chip)) return {};
  const Search search(problem, chip);
  if (search.obstacle()) return {};
  Others<Tiling> others;
  search.offer_others(chosen, others);
  RunnersUp<Plan> plans;
  for (const auto& other : others) plans.push_back(search.plan_of(other.item));
  return plans;
}

}  // namespace belay::tiling
