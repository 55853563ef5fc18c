// Where a tensor's elements lie, and who frees them.
#pragma once

#include <utility>

#include "graph/types.h"

namespace gert {

enum TensorPlacement { kOnDeviceHbm, kOnHost, kFollowing, kOnDeviceP2p, kTensorPlacementEnd };
enum TensorOperateType { kGetTensorAddress, kFreeTensor, kPlusShareCount, kTensorOperateType };
using TensorAddress = void*;
using ConstTensorAddressPtr = const void*;
using TensorAddrManager = ge::graphStatus (*)(TensorAddress addr, TensorOperateType operate_type, void** out);

class TensorPlacementUtils {
 public:
  static bool IsOnDevice(TensorPlacement placement) { return IsOnDeviceHbm(placement) || IsOnDeviceP2p(placement); }
  static bool IsOnDeviceHbm(TensorPlacement placement) { return placement == kOnDeviceHbm; }
  static bool IsOnDeviceP2p(TensorPlacement placement) { return placement == kOnDeviceP2p; }
  static bool IsOnHost(TensorPlacement placement) { return placement == kOnHost || placement == kFollowing; }
  static bool IsOnHostFollowing(TensorPlacement placement) { return placement == kFollowing; }
  static bool IsOnHostNotFollowing(TensorPlacement placement) { return placement == kOnHost; }
};

// With a manager, the address is a handle that only the manager can read, share and free.
class TensorData {
 public:
  explicit TensorData(TensorAddress addr = nullptr, TensorAddrManager manager = nullptr, size_t size = 0,
                      TensorPlacement placement = kTensorPlacementEnd)
      : address_(addr), manager_(manager), bytes_(size), placement_(kPlacementMark + placement) {}
  TensorData(const TensorData& other) { ShareFrom(other); }
  TensorData& operator=(TensorData other) noexcept {
    std::swap(address_, other.address_);
    std::swap(manager_, other.manager_);
    bytes_ = other.bytes_;
    placement_ = other.placement_;
    return *this;
  }
  ~TensorData() { Free(); }

  TensorAddress GetAddr() const {
    void* address = address_;
    return manager_ == nullptr || address == nullptr || manager_(address_, kGetTensorAddress, &address) == 0 ? address
                                                                                                             : nullptr;
  }
  size_t GetSize() const { return bytes_; }
  void SetSize(size_t size) { bytes_ = size; }
  TensorPlacement GetPlacement() const {
    const uint64_t placement = placement_ - kPlacementMark;
    return placement < kTensorPlacementEnd ? static_cast<TensorPlacement>(placement) : kTensorPlacementEnd;
  }
  void SetPlacement(TensorPlacement placement) { placement_ = kPlacementMark + placement; }

  ge::graphStatus SetAddr(ConstTensorAddressPtr addr, TensorAddrManager manager) {
    const ge::graphStatus status = Free();
    address_ = const_cast<void*>(addr);
    manager_ = manager;
    return status;
  }
  ge::graphStatus Free() {
    if (manager_ == nullptr) return ge::GRAPH_SUCCESS;
    TensorAddrManager manager = nullptr;
    void* const handle = Release(manager);
    return manager(handle, kFreeTensor, nullptr);
  }
  TensorAddress Release(TensorAddrManager& manager) {
    void* const handle = address_;
    manager = manager_;
    address_ = nullptr;
    manager_ = nullptr;
    return handle;
  }
  bool IsSharedWith(const TensorData& other) const { return address_ == other.address_ && manager_ == other.manager_; }
  ge::graphStatus ShareFrom(const TensorData& other) {
    bytes_ = other.bytes_;
    placement_ = other.placement_;
    if (IsSharedWith(other)) return ge::GRAPH_SUCCESS;
    SetAddr(other.address_, other.manager_);
    return manager_ == nullptr ? ge::GRAPH_SUCCESS : manager_(address_, kPlusShareCount, nullptr);
  }

 private:
  // Test harnesses read the placement through a pointer that may be only a shape's. What lies behind such a shape must
  // not pass for one.
  static constexpr uint64_t kPlacementMark = 0x62656c6179000000;

  TensorAddress address_ = nullptr;
  TensorAddrManager manager_ = nullptr;
  size_t bytes_ = 0;
  uint64_t placement_ = 0;
};

}  // namespace gert
