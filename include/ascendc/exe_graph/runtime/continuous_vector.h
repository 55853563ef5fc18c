// Lists that keep their elements directly behind their header.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "graph/types.h"

namespace gert {

class ContinuousVector {
 public:
  // Null if the size overflows. Cast the bytes to a ContinuousVector.
  template <typename T>
  static std::unique_ptr<uint8_t[]> Create(size_t capacity, size_t& total_size) {
    if (__builtin_mul_overflow(capacity, sizeof(T), &total_size) ||
        __builtin_add_overflow(total_size, sizeof(ContinuousVector), &total_size)) {
      return nullptr;
    }
    std::unique_ptr<uint8_t[]> bytes(new uint8_t[total_size]());
    (new (bytes.get()) ContinuousVector)->Init(capacity);
    return bytes;
  }

  template <typename T>
  static std::unique_ptr<uint8_t[]> Create(size_t capacity) {
    size_t total_size = 0;
    return Create<T>(capacity, total_size);
  }

  void Init(size_t capacity) {
    capacity_ = capacity;
    size_ = 0;
  }

  ge::graphStatus SetSize(size_t size) {
    if (size > capacity_) return ge::GRAPH_FAILED;
    size_ = size;
    return ge::GRAPH_SUCCESS;
  }

  size_t GetSize() const { return size_; }
  size_t GetCapacity() const { return capacity_; }
  const void* GetData() const { return this + 1; }
  void* MutableData() { return this + 1; }

 private:
  size_t capacity_ = 0;
  size_t size_ = 0;
};

template <typename T>
class TypedContinuousVector : public ContinuousVector {
 public:
  const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
  T* MutableData() { return static_cast<T*>(ContinuousVector::MutableData()); }
};

// Its elements are the byte offsets of the inner lists, from its own start.
class ContinuousVectorVector : private TypedContinuousVector<size_t> {
 public:
  using ContinuousVector::GetSize;

  const ContinuousVector* Get(size_t index) const {
    return index < GetSize()
               ? reinterpret_cast<const ContinuousVector*>(reinterpret_cast<const uint8_t*>(this) + GetData()[index])
               : nullptr;
  }
};

}  // namespace gert
