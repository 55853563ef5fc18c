// The argument of a DYNAMIC input or output. In 64-bit words: the byte offset of the pointers; for each tensor, its
// rank with its index in the high half, then its dimensions (one word for a scalar); then the pointers.
#pragma once

#include "basic_api/tensor.h"

namespace AscendC {

class ListTensorDesc;

template <typename T>
class TensorDesc {
 public:
  void SetShapeAddr(uint64_t* shapePtr) { shape_ = shapePtr; }
  uint64_t GetDim() const { return rank_; }
  uint64_t GetIndex() const { return index_; }
  uint64_t GetShape(uint32_t offset) const { return shape_[offset]; }
  T* GetDataPtr() const { return data_; }

  GlobalTensor<T> GetDataObj() const {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data_, elements_);
    return tensor;
  }

 private:
  friend ListTensorDesc;
  uint64_t* shape_ = nullptr;
  uint64_t rank_ = 0;
  uint64_t index_ = 0;
  uint64_t elements_ = 0;
  T* data_ = nullptr;
};

class ListTensorDesc {
 public:
  ListTensorDesc() = default;
  ListTensorDesc(void* data, uint32_t length = UINT32_MAX, uint32_t shapeSize = UINT32_MAX) {
    Init(data, length, shapeSize);
  }

  void Init(void* data, uint32_t /*length*/ = UINT32_MAX, uint32_t /*shapeSize*/ = UINT32_MAX) {
    words_.SetGlobalBuffer(static_cast<uint64_t*>(data));
  }

  uint32_t GetSize(BELAY_CALLER) const {
    uint32_t count = 0;
    for (uint64_t at = 1, end = first_pointer_word(where); at < end; at = next(at, where)) ++count;
    return count;
  }

  template <typename T>
  T* GetDataPtr(uint32_t index, BELAY_CALLER) const {
    return reinterpret_cast<T*>(words_.GetValue(first_pointer_word(where) + index, where));
  }

  template <typename T>
  void GetDesc(TensorDesc<T>& desc, uint32_t index, BELAY_CALLER) const {
    uint64_t at = 1;
    for (uint32_t skipped = 0; skipped < index; ++skipped) at = next(at, where);
    desc.rank_ = words_.GetValue(at, where) & UINT32_MAX;
    desc.index_ = index;
    desc.elements_ = 1;
    for (uint64_t axis = 0; axis < desc.rank_; ++axis) {
      const uint64_t dimension = words_.GetValue(at + 1 + axis, where);
      desc.elements_ *= dimension;
      if (desc.shape_ != nullptr) desc.shape_[axis] = dimension;
    }
    desc.data_ = GetDataPtr<T>(index, where);
  }

 private:
  uint64_t first_pointer_word(belay::SourceLocation where) const {
    return words_.GetValue(0, where) / sizeof(uint64_t);
  }

  uint64_t next(uint64_t at, belay::SourceLocation where) const {
    const uint64_t rank = words_.GetValue(at, where) & UINT32_MAX;
    return at + 1 + (rank == 0 ? 1 : rank);
  }

  GlobalTensor<uint64_t> words_;
};

}  // namespace AscendC
