// The bytes that a tiling function hands to its kernel.
#pragma once

#include <cstring>
#include <memory>

#include "belay/abi/source_location.h"
#include "graph/types.h"

namespace gert {

class [[gnu::visibility("default")]] TilingData {
 public:
  TilingData() = default;
  TilingData(const TilingData&) = delete;
  TilingData& operator=(const TilingData&) = delete;

  // Zeroed. Cast the bytes to a TilingData.
  static std::unique_ptr<uint8_t[]> CreateCap(size_t cap_size);
  static ge::graphStatus CalcTotalSize(size_t cap_size, size_t & total_size);
  void Init(size_t cap_size, void* data);

  size_t GetCapacity() const { return capacity_; }
  size_t GetDataSize() const { return size_; }
  void* GetData() { return data_; }
  const void* GetData() const { return data_; }

  void SetDataSize(size_t size, BELAY_CALLER) {
    size_ = size;
    size_where_ = where;
  }

  // Room for `size` more bytes, or null.
  void* Expand(size_t size, BELAY_CALLER);

  template <typename T>
  ge::graphStatus Append(const T* data, size_t append_num, BELAY_CALLER) {
    void* room = append_num > capacity_ / sizeof(T) ? nullptr : Expand(append_num * sizeof(T), where);
    if (room == nullptr) return ge::GRAPH_FAILED;
    std::memcpy(room, data, append_num * sizeof(T));
    return ge::GRAPH_SUCCESS;
  }

  template <typename T>
  ge::graphStatus Append(const T& data, BELAY_CALLER) {
    return Append(&data, 1, where);
  }

  // Line 0 if no size was ever given.
  belay::SourceLocation size_where() const { return size_where_; }

 private:
  size_t capacity_ = 0;
  size_t size_ = 0;
  void* data_ = nullptr;
  belay::SourceLocation size_where_;
};

template <typename T>
TilingData& operator<<(TilingData& out, const T& data) {
  out.Append(data);
  return out;
}

}  // namespace gert
