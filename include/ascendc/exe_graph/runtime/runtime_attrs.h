// An operator's attributes, by index.
#pragma once

#include <vector>

#include "belay/abi/host/operator_definition.h"
#include "exe_graph/runtime/continuous_vector.h"

namespace gert {

class RuntimeAttrs {
 public:
  size_t GetAttrNum() const { return values_.size(); }

  // No type is checked: operators read 64-bit attributes through int*, and get the low half as they do under CANN.
  template <typename T>
  const T* GetAttrPointer(size_t index) const {
    return index < values_.size() ? reinterpret_cast<const T*>(values_[index].data()) : nullptr;
  }

  const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
  const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
  const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
  const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
  const TypedContinuousVector<int64_t>* GetListInt(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
  }
  const TypedContinuousVector<float>* GetListFloat(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<float>>(index);
  }
  const ContinuousVectorVector* GetListListInt(size_t index) const {
    return GetAttrPointer<ContinuousVectorVector>(index);
  }

  [[gnu::visibility("default")]] void append(const belay::host::AttrValue& value);

 private:
  std::vector<std::vector<uint64_t>> values_;
};

}  // namespace gert
