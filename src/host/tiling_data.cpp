// The tiling buffer, and saving a tiling struct into it.
#include "exe_graph/runtime/tiling_data.h"

#include <fmt/format.h>

#include "host/trace.h"
#include "register/tilingdata_base.h"

namespace belay::host {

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
  const size_t bytes = GetDataSize();
  if (pdata == nullptr || capacity < bytes) {
    host::report(
        belay::Finding::at(where, belay::rule::kTilingResultInvalid, belay::Severity::kError,
                           fmt::format("SaveToBuffer needs {} bytes, and its buffer has {}; nothing was written", bytes,
                                       pdata == nullptr ? 0 : capacity)));
    return ge::GRAPH_FAILED;
  }
  auto* out = static_cast<uint8_t*>(pdata);
  std::memset(out, 0, bytes);
  host::Trace* trace = host::active_trace();
  belay_serialize(out,
                  trace == nullptr ? nullptr : &trace->saves.emplace_back(host::Trace::Save{{}, out, where}).layout);
  return ge::GRAPH_SUCCESS;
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
