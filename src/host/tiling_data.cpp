// The tiling buffer, and saving a tiling struct into it.
#include "exe_graph/runtime/tiling_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/trace.h"
#include "register/tilingdata_base.h"

namespace belay::host {
namespace {

// The object whose fields live at an address. The last to claim the address, or to be saved there, has it.
struct Resident {
  const optiling::TilingDef* object;
  uint8_t* start;
  SourceLocation where;
};

thread_local std::vector<Resident> residents;

struct Share {
  const optiling::TilingDef* copy;
  const optiling::TilingDef* source;
  std::vector<uint8_t> as_assigned;
};

thread_local std::vector<Share> shares;

uint8_t* bytes_of(const optiling::TilingDef* object) {
  return reinterpret_cast<uint8_t*>(const_cast<optiling::TilingDef*>(object));
}

void end_shares_of(const optiling::TilingDef* object) {
  for (const Share& share : shares) {
    for (size_t i = sizeof(void*) + sizeof(bool); share.copy == object && i < share.as_assigned.size(); ++i) {
      if (bytes_of(object)[i] != share.as_assigned[i]) bytes_of(share.source)[i] = bytes_of(object)[i];
    }
  }
  std::erase_if(shares, [&](const Share& share) { return share.copy == object || share.source == object; });
}

void save(const optiling::TilingDef& object, uint8_t* out, SourceLocation where) {
  std::memset(out, 0, object.belay_serialize(nullptr, nullptr));
  Trace* trace = active_trace();
  object.belay_serialize(out,
                         trace == nullptr ? nullptr : &trace->saves.emplace_back(Trace::Save{{}, out, where}).layout);
}

}  // namespace

void save_resident_tilings() {
  for (const Resident& resident : std::exchange(residents, {})) save(*resident.object, resident.start, resident.where);
}

void Serializer::add_numbers(const char* name, size_t offset_bytes, size_t bytes, DataType type, bool is_array) {
  Field& field = add(name, offset_bytes);
  field.type = type;
  field.is_array = is_array;
  field.bytes = bytes;
}

Field& Serializer::add(const char* name, size_t offset_bytes) {
  return description_->members.emplace_back(Field{.name = name, .offset_bytes = offset_bytes});
}

}  // namespace belay::host

namespace optiling {

ge::graphStatus TilingDef::SaveToBuffer(void* pdata, size_t capacity, belay::SourceLocation where) const {
  namespace host = belay::host;
  const size_t bytes = belay_serialize(nullptr, nullptr);
  if (pdata == nullptr || capacity < bytes) {
    if (host::Trace* trace = host::active_trace()) trace->is_unusable = true;
    host::report(
        belay::Finding::at(where, belay::rule::kTilingResultInvalid, belay::Severity::kError,
                           fmt::format("SaveToBuffer needs {} bytes, and its buffer has {}; nothing was written", bytes,
                                       pdata == nullptr ? 0 : capacity)));
    return ge::GRAPH_FAILED;
  }
  std::erase_if(host::residents,
                [&](const host::Resident& other) { return other.start == pdata && other.object != this; });
  host::save(*this, static_cast<uint8_t*>(pdata), where);
  return ge::GRAPH_SUCCESS;
}

void TilingDef::SetDataPtr(void* dataPtr, belay::SourceLocation where) {
  namespace host = belay::host;
  std::erase_if(host::residents,
                [&](const host::Resident& other) { return other.start == dataPtr || other.object == this; });
  is_linked_ = true;
  if (dataPtr != nullptr) host::residents.push_back({this, static_cast<uint8_t*>(dataPtr), where});
}

void TilingDef::belay_share_fields_of(const TilingDef& source) {
  namespace host = belay::host;
  std::erase_if(host::shares, [&](const host::Share& share) { return share.copy == this; });
  is_linked_ = source.is_linked_ = true;
  host::shares.push_back({this, &source, {host::bytes_of(&source), host::bytes_of(&source) + belay_object_bytes()}});
}

void TilingDef::write_to_data_pointer(bool is_last) const {
  namespace host = belay::host;
  if (is_last) host::end_shares_of(this);
  const auto resident = std::ranges::find(host::residents, this, &host::Resident::object);
  if (resident == host::residents.end()) return;
  // Outside a tiling call that Belay makes, the buffer may be gone before the object.
  if (!is_last || host::active_trace() != nullptr) host::save(*this, resident->start, resident->where);
  if (is_last) host::residents.erase(resident);
}

}  // namespace optiling

namespace gert {

ge::graphStatus TilingData::CalcTotalSize(size_t cap_size, size_t& total_size) {
  return __builtin_add_overflow(cap_size, sizeof(TilingData), &total_size) ? ge::GRAPH_FAILED : ge::GRAPH_SUCCESS;
}

std::unique_ptr<uint8_t[]> TilingData::CreateCap(size_t cap_size) {
  size_t total_size = 0;
  if (CalcTotalSize(cap_size, total_size) != ge::GRAPH_SUCCESS) return nullptr;
  auto bytes = std::make_unique<uint8_t[]>(total_size);
  (new (bytes.get()) TilingData)->Init(cap_size, bytes.get() + sizeof(TilingData));
  return bytes;
}

void TilingData::Init(size_t cap_size, void* data) {
  capacity_ = cap_size;
  data_ = data;
  SetDataSize(0, {});
}

void* TilingData::Expand(size_t size, belay::SourceLocation where) {
  if (size_ > capacity_ || size > capacity_ - size_) return nullptr;
  SetDataSize(size_ + size, where);
  return static_cast<uint8_t*>(data_) + size_ - size;
}

}  // namespace gert
