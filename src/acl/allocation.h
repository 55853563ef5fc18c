// One piece of a program's device memory.
#pragma once

#include <unistd.h>

#include <memory>

#include "belay/abi/source_location.h"
#include "check/contents.h"
#include "machine/device_buffer.h"

namespace belay::acl {

class Allocation {
 public:
  // Whether the host may follow pointers into it. Where it may not, the memory is locked except during an Access.
  // A tensor is mapped a second time, for PyTorch's own operators.
  enum class Reach : uint8_t { kDeviceOnly, kHostToo, kTensor };
  // Of a tensor. It is taken if PyTorch's allocator might have given it to another tensor since it was freed.
  enum class Life : uint8_t { kLive, kFreed, kTaken };

  // The last kernel that wrote to a tensor, or else the first that was given it.
  struct LastKernel {
    const char* name = nullptr;
    SourceLocation where;
    bool has_failed = false;  // an error has stopped it
  };

  Allocation(std::shared_ptr<machine::DeviceBuffer> buffer, SourceLocation where, Reach reach);

  machine::DeviceBuffer& buffer() const { return *buffer_; }
  const std::string& name() const { return buffer_->name(); }
  uint8_t* first() const { return buffer_->device(); }
  uint64_t bytes() const { return buffer_->host().size(); }
  SourceLocation where() const { return where_; }
  pid_t process() const { return process_; }
  bool is_locked() const { return reach_ != Reach::kHostToo; }
  bool is_tensor() const { return reach_ == Reach::kTensor; }

  // For another tensor.
  void start_again();
  void note_kernel(const LastKernel& kernel, bool has_written) {
    if (has_written || last_kernel.name == nullptr) last_kernel = kernel;
  }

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
  Life life = Life::kLive;
  LastKernel last_kernel;

 private:
  std::shared_ptr<machine::DeviceBuffer> buffer_;
  SourceLocation where_;
  Reach reach_;
  pid_t process_ = getpid();
};

// Whether the fault that left a value undefined has been reported, so that a use of it needs no warning.
bool has_had_its_error(const check::Origin& origin);

}  // namespace belay::acl
