// Drops the records that no byte and no core refers to any more, so that memory does not grow with a kernel's time.
#include "check/global_memory.h"

namespace belay::check {

template <typename Visitor>
void GlobalMemory::for_each_record_id(Visitor visit) {
  const auto visit_both = [&](Sharers& sharers) {
    visit(sharers.latest);
    visit(sharers.other);
  };
  for (Buffer& buffer : buffers_) {
    buffer.writes.for_each_cell(visit);
    buffer.reads.for_each_cell(visit_both);
    buffer.atomics.for_each_cell(visit_both);
    buffer.sums.for_each_cell([&](Sum& sum) { visit_both(sum.adders); });
  }
  for (const std::unique_ptr<Core>& core : cores_) {
    if (core == nullptr) continue;
    visit(core->access_id);
    visit(core->last_small_atomic);
    std::ranges::for_each(core->recent_scalar, visit);
    for (auto& [number, page] : core->cache) std::ranges::for_each(page.loaders, visit);
  }
}

void GlobalMemory::drop_unused_records() {
  std::vector<RecordId> new_ids(records_.size());
  int64_t references = 0;
  for_each_record_id([&](RecordId& id) {
    new_ids[id] = id;
    ++references;
  });
  RecordId count = 1;
  for (size_t id = 1; id < records_.size(); ++id) {
    if (new_ids[id] == 0) continue;
    if (count != id) records_[count] = std::move(records_[id]);
    new_ids[id] = count++;
  }
  records_.resize(count);
  for_each_record_id([&](RecordId& id) { id = new_ids[id]; });
  // The wait grows with what was just looked at, which keeps this a small share of the time.
  bytes_until_drop_ = kMinBytesBetweenDrops + static_cast<int64_t>(2 * sizeof(Record)) * count +
                      static_cast<int64_t>(sizeof(RecordId)) * references;
}

}  // namespace belay::check
