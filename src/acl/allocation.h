// One piece of a program's device memory.
#pragma once

#include <memory>

#include "belay/abi/source_location.h"
#include "check/contents.h"
#include "machine/device_buffer.h"

namespace belay::acl {

class Allocation {
 public:
  // Whether the host may follow pointers into it. Where it may not, the memory is locked except during an Access.
  enum class Reach : uint8_t { kDeviceOnly, kHostToo };

  Allocation(std::shared_ptr<machine::DeviceBuffer> buffer, SourceLocation where, Reach reach);

  const machine::DeviceBuffer& buffer() const { return *buffer_; }
  const std::string& name() const { return buffer_->name(); }
  uint8_t* first() const { return buffer_->device(); }
  uint64_t bytes() const { return buffer_->host().size(); }
  SourceLocation where() const { return where_; }
  bool is_locked() const { return reach_ == Reach::kDeviceOnly; }

  // Lets a copy or a kernel at the memory and its contents. The caller has the runtime's lock.
  class Access {
   public:
    explicit Access(const Allocation& allocation) : Access(allocation, {0, UINT64_MAX}) {}
    Access(const Allocation& allocation, check::Range offsets);
    Access(const Access&) = delete;
    ~Access();

   private:
    void protect(int protection) const;

    const Allocation& allocation_;
    check::Range offsets_;
  };

  check::Contents contents;

 private:
  std::shared_ptr<machine::DeviceBuffer> buffer_;
  SourceLocation where_;
  Reach reach_;
};

}  // namespace belay::acl
